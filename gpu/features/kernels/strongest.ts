// From scored candidates to sorted points, and from their orientations to keypoints.
import { clamp, indicesOf, sumOf, upTo } from '../../../main/common/numbers.js';
import type { Samples } from '../../../main/common/samples.js';
import { ITEM_THREADS, onlyVariant, threadPerItem, type Inputs } from '../../core/kernel.js';
import { mayHaveGaps, type Detection } from '../detection.js';
import { cellOf, type Cell } from '../levels.js';
import { isGap } from './grey.js';
import {
  candidateCount,
  candidateList,
  candidatePlace,
  COUNTS,
  KEYPOINT,
  levelTables,
  NO_ANGLE,
  overList,
  POINT,
  workOf,
  type Stage,
} from './stage.js';

/** As in strongest.wgsl. */
const COUNTERS = 4097;
const GAP_PROBES = [-6, -3, 0, 3, 6];
const MOST_GAP_PROBES = 2;

export const SCORE_FLOATS = { sift: 4, orb: 1 };
export const ANGLES_EACH = { sift: 4, orb: 1 };

function touchesGap({ levels, grey: size }: Detection, grey: Samples, cell: Cell): boolean {
  const { width, height } = levels[cell.level];
  const isGapAt = (x: number, y: number): boolean => {
    const column = Math.floor(((clamp(x, 0, width - 1) + 0.5) * size.width) / width);
    const row = Math.floor(((clamp(y, 0, height - 1) + 0.5) * size.height) / height);
    return isGap(grey[row * size.width + column]);
  };
  const gaps = GAP_PROBES.flatMap((y) => GAP_PROBES.filter((x) => isGapAt(cell.x + x, cell.y + y)));
  return gaps.length > MOST_GAP_PROBES || isGapAt(cell.x, cell.y);
}

function strongestPoints(detection: Detection, { list, scores, grey }: Inputs): number[] {
  const { method, levels, quotas } = detection;
  const floats = SCORE_FLOATS[method];
  const accepted = indicesOf(upTo(candidateCount(detection, list)))
    .map((index) => ({
      cell: cellOf(levels, candidatePlace(list, index)),
      score: scores.subarray(index * floats, (index + 1) * floats),
    }))
    .filter(({ cell, score }) => score[0] > 0 && !touchesGap(detection, grey, cell))
    .sort((a, b) => b.score[0] - a.score[0]);
  let kept: typeof accepted = [];
  for (let group = quotas.length - 1; group >= 0; group--) {
    const room = sumOf(quotas.slice(group)) - kept.length;
    const own = accepted.filter(({ cell }) => method === 'sift' || cell.level === group);
    kept = own.slice(0, room).concat(kept);
  }
  const points = kept.flatMap(({ cell, score }) => {
    const [strength, x = 0, y = 0, level = 0] = score;
    return [cell.x + x, cell.y + y, cell.level + level, strength];
  });
  return [kept.length, accepted.length, list[0], 0].concat(points);
}

export const strongestStage: Stage = {
  name: 'strongest',
  unit: 'candidates',
  checkedOutputs: Infinity,

  variants: onlyVariant('bucket-and-rank', 1e-7, (detection) => {
    const { method, grey, quotas, candidates } = detection;
    const groups = quotas.length;
    const common = {
      shader: 'features/strongest.wgsl' as const,
      constants: {
        BY_LEVEL: Number(method === 'orb'),
        HAS_GAPS: Number(mayHaveGaps(detection)),
        SCORE_FLOATS: SCORE_FLOATS[method],
      },
      bind: { starts: 'counters' },
      params: { groups, greySize: [grey.width, grey.height] },
    };
    const eachCandidate = (operationsEach: number): ReturnType<typeof overList> =>
      overList(
        candidateList(detection),
        { threads: ITEM_THREADS, entries: ITEM_THREADS, operationsEach },
        common.params,
      );
    return {
      cleared: ['points'],
      tables: { ...levelTables(detection), quotas: Uint32Array.from(quotas) },
      scratch: { counters: 4 * groups * COUNTERS, tickets: 8 * candidates, dealt: 8 * candidates },
      passes: [
        { ...common, entry: 'clear', ...threadPerItem(groups * COUNTERS, 1) },
        { ...common, entry: 'count', ...eachCandidate(100) },
        { ...common, entry: 'addUp', workgroups: groups, operations: 16 * groups * COUNTERS },
        { ...common, entry: 'deal', ...eachCandidate(30) },
        { ...common, entry: 'place', ...eachCandidate(400) },
      ],
    };
  }),

  output: ({ maxFeatures }) => ({
    name: 'points',
    type: 'float32',
    length: COUNTS + POINT * maxFeatures,
  }),
  inputTypes: () => ({ list: 'uint32', scores: 'float32', grey: 'float32' }),
  work: ({ candidates }) => workOf(candidates, 24, 20),

  twin(detection, inputs) {
    const floats = strongestPoints(detection, inputs);
    return (index) => floats.at(index) ?? 0;
  },
};

export const keypointStage: Stage = {
  name: 'list-keypoints',
  unit: 'keypoints',
  checkedOutputs: Infinity,

  variants: onlyVariant('scan', 0, ({ method, maxFeatures }) => ({
    cleared: ['keypoints'],
    passes: [
      {
        shader: 'features/expand.wgsl',
        constants: { ANGLES_EACH: ANGLES_EACH[method] },
        params: { workgroups: 1, capacity: maxFeatures },
        workgroups: 1,
        operations: 8 * maxFeatures,
      },
    ],
  })),

  output: ({ maxFeatures }) => ({
    name: 'keypoints',
    type: 'float32',
    length: COUNTS + KEYPOINT * maxFeatures,
  }),
  inputTypes: () => ({ points: 'float32', angles: 'float32' }),
  work: ({ maxFeatures }) => workOf(maxFeatures, 4 * (POINT + KEYPOINT), 8),

  twin({ method, maxFeatures }, { points, angles }) {
    const each = ANGLES_EACH[method];
    const slots = indicesOf(upTo(points[0] * each))
      .filter((slot) => angles[slot] !== NO_ANGLE)
      .slice(0, maxFeatures);
    const keypoints = slots.flatMap((slot) => {
      const first = COUNTS + POINT * Math.floor(slot / each);
      return [...points.subarray(first, first + POINT), angles[slot]];
    });
    const floats = [slots.length, ...points.subarray(1, COUNTS)].concat(keypoints);
    return (index) => floats.at(index) ?? 0;
  },
};
