// A simulated specimen: grains of all sizes lying on each other. It is drawn from its geometry at
// any shift or turn, so a frame's true position owes nothing to interpolation.
import { clamp } from '../../main/common/numbers.js';
import { seededRandom } from '../../main/common/random.js';
import { poissonSampler } from '../diffraction/poisson.js';
import { IDENTITY, inverse, mapPoint, type Matrix } from './fit/matrix.js';
import type { Size } from './levels.js';

const PIXELS_PER_GRAIN = 90;
const RADII = { least: 2.5, most: 40 };
/** The width of a grain's edge, in pixels. */
const EDGE = 2.4;
/** How far the scene goes on outside its nominal size. */
const MARGIN = 0.15;
const GROUND = 0.5;

interface Grain {
  readonly x: number;
  readonly y: number;
  readonly length: number;
  readonly breadth: number;
  readonly angle: number;
  readonly isAngular: boolean;
  readonly brightness: number;
}

export type Scene = readonly Grain[];

export function makeScene({ width, height }: Size, seed: number): Scene {
  const random = seededRandom(seed);
  const span = 1 + 2 * MARGIN;
  const grains = Math.ceil((span * span * width * height) / PIXELS_PER_GRAIN);
  return Array.from({ length: grains }, (): Grain => {
    // Each octave of sizes covers the same area.
    const length = Math.min(RADII.least / Math.sqrt(1 - random()), RADII.most);
    return {
      x: (span * random() - MARGIN) * width,
      y: (span * random() - MARGIN) * height,
      length,
      breadth: length * (0.5 + 0.5 * random()),
      angle: Math.PI * random(),
      isAngular: random() < 0.5,
      brightness: 0.15 + 0.85 * random(),
    };
  });
}

/** How far a point, given along and across a grain, is inside it. */
function depthIn({ length, breadth, isAngular }: Grain, along: number, across: number): number {
  if (isAngular) return Math.min(length - Math.abs(along), breadth - Math.abs(across));
  return breadth * (1 - Math.sqrt((along / length) ** 2 + (across / breadth) ** 2));
}

/** Brightness from 0 to 1. `move` takes a point of the scene to the frame, and must be affine. */
export function drawScene(scene: Scene, size: Size, move: Matrix = IDENTITY): Float32Array {
  const { width, height } = size;
  const pixels = new Float32Array(width * height).fill(GROUND);
  const [xx, xy, , yx, yy] = inverse(move);
  const stretch = Math.max(Math.hypot(move[0], move[1]), Math.hypot(move[3], move[4]));
  for (const grain of scene) {
    const [centreX, centreY] = mapPoint(move, grain.x, grain.y);
    const reach = stretch * (Math.hypot(grain.length, grain.breadth) + EDGE);
    const [cos, sin] = [Math.cos(grain.angle), Math.sin(grain.angle)];
    const [left, top] = [centreX, centreY].map((middle) => Math.max(Math.ceil(middle - reach), 0));
    for (let y = top; y < Math.min(centreY + reach, height); y++) {
      for (let x = left; x < Math.min(centreX + reach, width); x++) {
        const offsetX = xx * (x - centreX) + xy * (y - centreY);
        const offsetY = yx * (x - centreX) + yy * (y - centreY);
        const depth = depthIn(grain, offsetX * cos + offsetY * sin, offsetY * cos - offsetX * sin);
        const within = clamp(0.5 + depth / EDGE, 0, 1);
        const cover = within * within * (3 - 2 * within);
        pixels[y * width + x] += cover * (grain.brightness - pixels[y * width + x]);
      }
    }
  }
  return pixels;
}

export interface Exposure {
  /** The mean count of a white pixel, which sets the noise. */
  readonly flux: number;
  readonly seed: number;
  readonly move?: Matrix;
}

/** The counts that a 16-bit camera gives. */
export function exposeScene(scene: Scene, size: Size, { flux, seed, move }: Exposure): Uint16Array {
  const draw = poissonSampler(seededRandom(seed));
  return Uint16Array.from(drawScene(scene, size, move), (brightness) =>
    Math.min(draw(flux * brightness), 0xffff),
  );
}
