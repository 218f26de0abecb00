// Brute-force matching of two lists of descriptors.
import { clamp, divideUp } from '../../../main/common/numbers.js';
import { mixBits, noise } from '../../../main/common/random.js';
import type { Samples } from '../../../main/common/samples.js';
import {
  ITEM_THREADS,
  keepingLatest,
  onlyVariant,
  threadPerItem,
  type Kernel,
  type Pass,
} from '../../core/kernel.js';
import { descriptorBytes, type Method } from '../detection.js';
import { COUNTS, KEYPOINT, overList } from './stage.js';

/** Short lists are cut into slices, so that about this many threads have work. */
const WANTED_THREADS = 2 ** 18;
const SHORTEST_SLICE = 64;
const NEIGHBOUR_BYTES = 12;

export interface MatchRule {
  /** The nearest must be nearer than this share of the second nearest. 1 turns the test off. */
  readonly ratio: number;
  /** Whether the query must in turn be its partner's nearest. */
  readonly crossCheck: boolean;
}

export interface Matching extends MatchRule {
  /** SIFT's descriptors are compared by L2, and ORB's by the bits that differ. */
  readonly method: Method;
  /** The room in the two lists. */
  readonly queries: number;
  readonly others: number;
}

interface List {
  readonly keypoints: string;
  readonly descriptors: string;
  readonly length: number;
}

/** The keypoints of a list of which only the length matters. */
export function countOnly(count: number): Float32Array {
  return new Float32Array(COUNTS + KEYPOINT).fill(count, 0, 1);
}

/** In terms of the kernel's distances, which for L2 are squares. */
function ratioOf({ method, ratio }: Matching): number {
  return Math.fround(method === 'sift' ? ratio * ratio : ratio);
}

function slicesOf({ queries, others }: Matching): number {
  const wanted = Math.floor(WANTED_THREADS / Math.max(queries, others));
  return clamp(wanted, 1, divideUp(Math.min(queries, others), SHORTEST_SLICE));
}

function searchPasses(matching: Matching, from: List, among: List, neighbours: string): Pass[] {
  const bytes = descriptorBytes(matching.method);
  const slices = slicesOf(matching);
  const common = {
    shader: 'features/nearest.wgsl' as const,
    constants: { IS_HAMMING: Number(matching.method === 'orb') },
    bind: {
      queryKeypoints: from.keypoints,
      queries: from.descriptors,
      otherKeypoints: among.keypoints,
      others: among.descriptors,
      neighbours,
    },
  };
  const team = { threads: ITEM_THREADS, entries: ITEM_THREADS, operationsEach: bytes };
  const square = overList({ capacity: among.length, expected: among.length }, team);
  const search = {
    params: { slices, ratio: ratioOf(matching) },
    workgroups: divideUp(from.length, ITEM_THREADS) * slices,
    operations: (from.length * among.length * bytes) / 2,
  };
  return [
    ...(matching.method === 'sift' ? [{ ...common, entry: 'square', ...square }] : []),
    { ...common, entry: 'search', ...search },
  ];
}

const BITS_SET = Uint8Array.from({ length: 256 }, (_, byte) =>
  [...byte.toString(2)].reduce((count, digit) => count + Number(digit), 0),
);

/** The nearest's index, its distance, and the second nearest's. */
function nearestOf(method: Method, query: Samples, others: Samples, count: number): number[] {
  let [index, nearest, second] = [-1, Infinity, Infinity];
  for (let other = 0; other < count; other++) {
    let distance = 0;
    for (let byte = 0; byte < query.length; byte++) {
      const theirs = others[other * query.length + byte];
      distance += method === 'orb' ? BITS_SET[query[byte] ^ theirs] : (query[byte] - theirs) ** 2;
    }
    second = Math.min(second, Math.max(nearest, distance));
    if (distance < nearest) [index, nearest] = [other, distance];
  }
  return [index, nearest, second];
}

export const matchKernel: Kernel<Matching> = {
  name: 'match-descriptors',
  unit: 'pairs',

  variants: onlyVariant('slices', 0, (matching) => {
    const { queries, others, crossCheck } = matching;
    const first = { keypoints: 'keypoints', descriptors: 'descriptors', length: queries };
    const second = { keypoints: 'otherKeypoints', descriptors: 'otherDescriptors', length: others };
    const slices = slicesOf(matching);
    return {
      cleared: ['matches'],
      scratch: {
        squares: 4 * Math.max(queries, others),
        forward: NEIGHBOUR_BYTES * slices * queries,
        backward: NEIGHBOUR_BYTES * (crossCheck ? slices * others : 1),
      },
      passes: [
        ...searchPasses(matching, first, second, 'forward'),
        ...(crossCheck ? searchPasses(matching, second, first, 'backward') : []),
        {
          shader: 'features/matches.wgsl',
          constants: { CROSS_CHECK: Number(crossCheck) },
          params: { slices, ratio: ratioOf(matching) },
          ...threadPerItem(queries, 16 * slices),
        },
      ],
    };
  }),

  output: ({ queries }) => ({ name: 'matches', type: 'uint32', length: 2 * queries }),
  inputTypes: () => ({ descriptors: 'uint8', otherDescriptors: 'uint8' }),

  work({ method, queries, others, crossCheck }) {
    const [pairs, bytes] = [queries * others * (crossCheck ? 2 : 1), descriptorBytes(method)];
    return { items: pairs, bytes: (queries + others) * bytes, operations: (pairs * bytes) / 2 };
  },

  example(size) {
    const [queries, others, bytes] = [4 * size + 1, 4 * size + 7, descriptorBytes('sift')];
    const otherDescriptors = Uint8Array.from(noise(others * bytes, 0, 128, size));
    // Each query is one of the others, disturbed by more or less.
    const descriptors = Uint8Array.from(noise(queries * bytes, 0, 1, 1), (chance, index) => {
      const query = Math.floor(index / bytes);
      const original = otherDescriptors[(mixBits(query) % others) * bytes + (index % bytes)];
      return original + chance * 12 * (query % 10);
    });
    return {
      problem: { method: 'sift', queries, others, ratio: 0.8, crossCheck: true },
      inputs: {
        keypoints: countOnly(queries),
        descriptors,
        otherKeypoints: countOnly(others),
        otherDescriptors,
      },
    };
  },

  twin(matching, { keypoints, descriptors, otherKeypoints, otherDescriptors }) {
    const { method, crossCheck } = matching;
    const [bytes, ratio] = [descriptorBytes(method), ratioOf(matching)];
    const rowOf = (list: Samples, row: number): Samples =>
      list.subarray(row * bytes, (row + 1) * bytes);
    const matchOf = keepingLatest((query): number[] => {
      if (query >= keypoints[0]) return [0, 0];
      const own = rowOf(descriptors, query);
      const [index, nearest, second] = nearestOf(method, own, otherDescriptors, otherKeypoints[0]);
      const standsOut = second < Infinity && nearest < Math.fround(ratio * second);
      const choosesBack = (): boolean =>
        nearestOf(method, rowOf(otherDescriptors, index), descriptors, keypoints[0])[0] === query;
      const isKept = index >= 0 && (standsOut || ratio >= 1) && (!crossCheck || choosesBack());
      return isKept ? [index + 1, nearest] : [0, 0];
    });
    return (word) => matchOf(word >> 1)[word & 1];
  },
};
