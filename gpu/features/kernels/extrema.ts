// The extrema of SIFT's difference of Gaussians: which pixels they are, and where exactly.
import { sumOf } from '../../../main/common/numbers.js';
import type { Samples } from '../../../main/common/samples.js';
import { ITEM_THREADS, keepingLatest, onlyVariant, threadPerItem } from '../../core/kernel.js';
import { SIFT, type Detection } from '../detection.js';
import { solve } from '../fit/linear.js';
import { cellOf, isInside, pixelsOf, placeOf, placesIn, placesOf, type Cell } from '../levels.js';
import {
  candidateCount,
  candidateList,
  candidatePlace,
  levelTables,
  markReference,
  marksOutput,
  overList,
  workOf,
  type Stage,
} from './stage.js';

/** As in refine.wgsl. */
const MOST_STEPS = 5;
const NEAR = 0.6;
const REJECTED = [0, 0, 0, 0];

/** A peak can be higher than its pixel, so pixels need only half the contrast. */
function pixelThreshold({ contrast }: Detection): number {
  return Math.fround((0.5 * contrast) / SIFT.layers);
}

function isSearched({ levels }: Detection, { level, x, y }: Cell): boolean {
  const layer = level % SIFT.levelsPerOctave;
  return layer >= 1 && layer <= SIFT.layers && isInside(levels[level], x, y, SIFT.border);
}

/** The difference of Gaussians, by its offset in x, y and level from a cell. */
function differencesAround(
  { levels }: Detection,
  pyramid: Samples,
  cell: Cell,
): (x: number, y: number, layer: number) => number {
  const level = levels[cell.level];
  return (x, y, layer) => {
    const place = placeOf(level, cell.x + x, cell.y + y) + layer * placesIn(level);
    return Math.fround(pyramid[place + placesIn(level)] - pyramid[place]);
  };
}

export const extremaStage: Stage = {
  name: 'sift-extrema',
  unit: 'pixels',
  checkedOutputs: 2 ** 16,

  variants: onlyVariant('scale-first', 0, (detection) => ({
    cleared: ['marks'],
    tables: levelTables(detection),
    passes: detection.levels
      .map((level, firstLevel) => ({
        shader: 'features/sift/extrema.wgsl' as const,
        params: { firstLevel, threshold: pixelThreshold(detection) },
        ...threadPerItem(placesIn(level), 60),
      }))
      .filter((_, level) => level % SIFT.levelsPerOctave === 0),
  })),

  output: marksOutput,
  inputTypes: () => ({ pyramid: 'float32' }),
  work: ({ levels }) => workOf(sumOf(levels.map(pixelsOf)), 4, 4),

  twin(detection, { pyramid }) {
    const places = placesOf(detection.levels);
    return markReference((place) => {
      const cell = cellOf(detection.levels, place);
      if (place >= places || !isSearched(detection, cell)) return false;
      const at = differencesAround(detection, pyramid, cell);
      const value = at(0, 0, 0);
      if (Math.abs(value) <= pixelThreshold(detection)) return false;
      for (let other = 0; other < 27; other++) {
        const [x, y, layer] = [other % 3, Math.floor(other / 3) % 3, Math.floor(other / 9)];
        const lead = Math.sign(value) * (value - at(x - 1, y - 1, layer - 1));
        if (lead < 0 || (lead === 0 && other < 13)) return false;
      }
      return true;
    });
  },
};

interface Quadratic {
  readonly value: number;
  readonly gradient: number[];
  readonly hessian: number[][];
}

function quadraticOf(at: (x: number, y: number, layer: number) => number): Quadratic {
  const axes = [0, 1, 2];
  const moved = (one: number, by: number, other = 0, otherBy = 0): number => {
    const offset = [0, 0, 0];
    offset[one] += by;
    offset[other] += otherBy;
    return at(offset[0], offset[1], offset[2]);
  };
  const value = at(0, 0, 0);
  const second = (a: number, b: number): number =>
    a === b
      ? moved(a, 1) + moved(a, -1) - 2 * value
      : (moved(a, 1, b, 1) - moved(a, 1, b, -1) - moved(a, -1, b, 1) + moved(a, -1, b, -1)) / 4;
  return {
    value,
    gradient: axes.map((axis) => (moved(axis, 1) - moved(axis, -1)) / 2),
    hessian: axes.map((a) => axes.map((b) => second(a, b))),
  };
}

function scoreOf(detection: Detection, pyramid: Samples, start: Cell): number[] {
  const { contrast, edge } = detection;
  const octaveOf = ({ level }: Cell): number => Math.floor(level / SIFT.levelsPerOctave);
  let cell = start;
  for (let attempt = 0; attempt < MOST_STEPS; attempt++) {
    const { value, gradient, hessian } = quadraticOf(differencesAround(detection, pyramid, cell));
    const offset = solve(hessian, gradient)?.map((part) => -part);
    if (!offset?.every((part) => Math.abs(part) < SIFT.border)) break;
    if (offset.every((part) => Math.abs(part) < NEAR)) {
      const strength = Math.abs(value + sumOf(offset.map((part, at) => part * gradient[at])) / 2);
      const [[xx, xy], [, yy]] = hessian;
      const isBlob = (xx + yy) ** 2 * edge < (edge + 1) ** 2 * (xx * yy - xy * xy);
      if (strength * SIFT.layers < contrast || !isBlob) break;
      const moves = [cell.x - start.x, cell.y - start.y, cell.level - start.level];
      return [strength, ...moves.map((move, axis) => move + offset[axis])];
    }
    const [x, y, level] = offset.map((part) => (Math.abs(part) < NEAR ? 0 : Math.round(part)));
    cell = { x: cell.x + x, y: cell.y + y, level: cell.level + level };
    if (octaveOf(cell) !== octaveOf(start) || !isSearched(detection, cell)) break;
  }
  return REJECTED;
}

export const refineStage: Stage = {
  name: 'sift-refine',
  unit: 'candidates',

  variants: onlyVariant('per-candidate', 1e-5, (detection) => ({
    cleared: ['scores'],
    tables: levelTables(detection),
    passes: [
      {
        shader: 'features/sift/refine.wgsl',
        ...overList(
          candidateList(detection),
          { threads: ITEM_THREADS, entries: ITEM_THREADS, operationsEach: 400 },
          { contrast: detection.contrast, edge: detection.edge },
        ),
      },
    ],
  })),

  output: ({ candidates }) => ({ name: 'scores', type: 'float32', length: 4 * candidates }),
  inputTypes: () => ({ pyramid: 'float32', list: 'uint32' }),
  work: ({ candidates }) => workOf(candidates, 4 * 36 + 24, 150),

  twin(detection, { pyramid, list }) {
    const scoreAt = keepingLatest((candidate) =>
      candidate < candidateCount(detection, list)
        ? scoreOf(detection, pyramid, cellOf(detection.levels, candidatePlace(list, candidate)))
        : REJECTED,
    );
    return (index) => scoreAt(index >> 2)[index & 3];
  },
};
