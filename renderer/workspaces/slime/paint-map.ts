// Draws the chunks on the screen from the rule itself, so that the map has no edge to load.
// North is up: x runs to the right and z downwards.
import { RING_BLOCKS } from '../../../gpu/slime/ring.js';
import { CHUNK_BLOCKS, isSlime, lowBitsOf, WORLD_EDGE } from '../../../gpu/slime/rule.js';
import { clamp } from '../../../main/common/numbers.js';
import type { Area, Hit } from '../../../main/jobs/slime/fields.js';
import { roundBelow } from '../../format.js';
import { themeColour } from '../../state.js';
import type { Size } from '../../widgets/hooks.js';
import { drawScaleBar, toImage, toScreen, type Viewport } from '../../widgets/paint-image.js';
import { isSame, type Found, type View } from './state.js';

/** With fewer pixels a chunk, chunks are not drawn. */
export const CHUNKS_FROM_SCALE = 1;
const OUTLINES_FROM_SCALE = 8;
const LONGEST_GRID_PIXELS = 200;
/** A hit is drawn at least this large, so that it can be seen and picked from afar. */
const LEAST_MARK_PIXELS = 7;
const WORLD: Area = {
  x0: -WORLD_EDGE,
  z0: -WORLD_EDGE,
  width: 2 * WORLD_EDGE,
  height: 2 * WORLD_EDGE,
};

export interface Scene {
  readonly seed: string;
  readonly found: Found | undefined;
  readonly selected: Hit | undefined;
}

type Rectangle = [left: number, top: number, width: number, height: number];

export function viewportOf({ x, z, scale }: View, { width, height }: Size): Viewport {
  return {
    scale: { x: scale, y: scale },
    offset: { x: width / 2 - scale * x, y: height / 2 - scale * z },
  };
}

/** The world's chunks that are on the screen. */
export function visibleArea(viewport: Viewport, { width, height }: Size): Area {
  const inWorld = (chunk: number): number => clamp(Math.floor(chunk), -WORLD_EDGE, WORLD_EDGE - 1);
  const [first, last] = [
    toImage(viewport, { x: 0, y: 0 }),
    toImage(viewport, { x: width, y: height }),
  ];
  const [x0, z0] = [inWorld(first.x), inWorld(first.y)];
  return { x0, z0, width: inWorld(last.x) - x0 + 1, height: inWorld(last.y) - z0 + 1 };
}

function rectangleOf(viewport: Viewport, { x0, z0, width, height }: Area): Rectangle {
  const { x: scale } = viewport.scale;
  return [...toScreen(viewport, { x: x0, y: z0 }), scale * width, scale * height];
}

/** Where a hit is drawn, and can be picked. */
export function markOf(viewport: Viewport, { shape }: Found, { x, z }: Hit): Rectangle {
  const [left, top, width, height] = rectangleOf(viewport, { x0: x, z0: z, ...shape });
  const growth = Math.max(LEAST_MARK_PIXELS - Math.min(width, height), 0);
  return [left - growth / 2, top - growth / 2, width + growth, height + growth];
}

/** A canvas has single precision, so an edge far outside it is brought near. */
function nearScreen([left, top, width, height]: Rectangle, screen: Size): Rectangle {
  const across = (value: number): number => clamp(value, -9, screen.width + 9);
  const down = (value: number): number => clamp(value, -9, screen.height + 9);
  return [
    across(left),
    down(top),
    across(left + width) - across(left),
    down(top + height) - down(top),
  ];
}

function drawChunks(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  area: Area,
  seed: string,
): void {
  const lowBits = lowBitsOf(BigInt(seed));
  const { x0, z0, width, height } = area;
  const image = new ImageData(width, height);
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      if (isSlime(lowBits, x0 + column, z0 + row)) image.data[4 * (row * width + column) + 3] = 255;
    }
  }
  const stencil = new OffscreenCanvas(width, height);
  const ink = stencil.getContext('2d') as OffscreenCanvasRenderingContext2D;
  ink.putImageData(image, 0, 0);
  ink.globalCompositeOperation = 'source-in';
  ink.fillStyle = themeColour('slime');
  ink.fillRect(0, 0, width, height);
  context.imageSmoothingEnabled = false;
  context.drawImage(stencil, ...rectangleOf(viewport, area));
}

/** Lines every `step` chunks. `label` is told where each is drawn. */
function drawGrid(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  area: Area,
  step: number,
  label?: (chunk: number, x: number, y: number) => void,
): void {
  const [left, top, width, height] = rectangleOf(viewport, area);
  for (let x = Math.ceil(area.x0 / step) * step; x < area.x0 + area.width; x += step) {
    const at = Math.round(toScreen(viewport, { x, y: 0 })[0]);
    context.fillRect(at, top, 1, height);
    label?.(x, at + 4, Math.max(top, 0) + 12);
  }
  for (let z = Math.ceil(area.z0 / step) * step; z < area.z0 + area.height; z += step) {
    const at = Math.round(toScreen(viewport, { x: 0, y: z })[1]);
    context.fillRect(left, at, width, 1);
    // The top is taken by the labels of x.
    if (at > 14) label?.(z, Math.max(left, 0) + 4, at + 13);
  }
}

function drawCoordinates(context: CanvasRenderingContext2D, viewport: Viewport, area: Area): void {
  const labels: [string, number, number][] = [];
  context.fillStyle = themeColour('map-grid');
  const step = Math.max(roundBelow(LONGEST_GRID_PIXELS / viewport.scale.x), 1);
  drawGrid(context, viewport, area, step, (chunk, x, y) => labels.push([String(chunk), x, y]));
  context.font = '11px system-ui, sans-serif';
  context.lineWidth = 3;
  context.lineJoin = 'round';
  context.strokeStyle = themeColour('surface');
  context.fillStyle = themeColour('text');
  for (const label of labels) {
    context.strokeText(...label);
    context.fillText(...label);
  }
}

function drawRing(context: CanvasRenderingContext2D, viewport: Viewport, { x, z }: Hit): void {
  for (const blocks of Object.values(RING_BLOCKS)) {
    const radius = (viewport.scale.x * blocks) / CHUNK_BLOCKS;
    context.beginPath();
    context.arc(...toScreen(viewport, { x: x + 0.5, y: z + 0.5 }), radius, 0, 2 * Math.PI);
    context.stroke();
  }
}

function drawHits(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  screen: Size,
  scene: Scene,
): void {
  const { found, selected, seed } = scene;
  if (!found) return;
  context.strokeStyle = themeColour('accent');
  context.lineWidth = 1;
  context.setLineDash([5, 4]);
  if (found.area) context.strokeRect(...nearScreen(rectangleOf(viewport, found.area), screen));
  context.setLineDash([]);
  context.lineWidth = 2;
  const own = found.hits.filter((hit) => hit.seed === seed);
  for (const hit of own) context.strokeRect(...markOf(viewport, found, hit));

  const chosen = own.find((hit) => isSame(hit, selected));
  if (!chosen) return;
  context.strokeStyle = themeColour('second');
  context.lineWidth = 3;
  context.strokeRect(...markOf(viewport, found, chosen));
  context.lineWidth = 2;
  if (found.kind === 'slime-afk') drawRing(context, viewport, chosen);
}

export function paintMap(
  context: CanvasRenderingContext2D,
  viewport: Viewport,
  screen: Size,
  scene: Scene,
): void {
  const { x: scale } = viewport.scale;
  const area = visibleArea(viewport, screen);
  context.fillStyle = themeColour('ground');
  context.fillRect(0, 0, screen.width, screen.height);
  context.fillStyle = themeColour('raised');
  context.fillRect(...nearScreen(rectangleOf(viewport, WORLD), screen));
  if (scale >= CHUNKS_FROM_SCALE) drawChunks(context, viewport, area, scene.seed);
  context.fillStyle = themeColour('surface');
  if (scale >= OUTLINES_FROM_SCALE) drawGrid(context, viewport, area, 1);
  drawCoordinates(context, viewport, area);
  drawHits(context, viewport, screen, scene);
  drawScaleBar(context, viewport, screen, { size: CHUNK_BLOCKS, unit: 'blocks' });
}
