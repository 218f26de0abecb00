import { clamp, divideUp } from '../../../main/common/numbers.js';
import { memoized, onlyVariant, threadPerItem, type Kernel, type Pass } from '../../core/kernel.js';
import { volumeOf, type Box, type Triple } from '../box.js';
import { firstDraw, PARITY_PERIOD, REDRAWN_FROM, termOf, type Shape } from '../rule.js';
import { hitsOutput, searchParams, tallyReference, widen, type BoxProblem } from './hits.js';

/** A seed is a top, a middle, and a low of PARITY_PERIOD. */
const TOPS = 2 ** 13;
const MIDDLES = 2 ** 17;
/** As in seeds.wgsl. */
const MIDDLES_EACH = 32;
/** A thread that tries tops keeps its neighbours waiting. */
const OPERATIONS = { eachMiddle: 120, eachTop: 1000 };

/** A rectangle at a chosen place, as the sieve sees it. */
export interface Site {
  /** Of each chunk, row after row. */
  readonly terms: readonly number[];
  /** The values of a seed's low 18 bits under which all first draws are even, ascending. */
  readonly lows: Uint32Array;
}

/** The box's axes are the top, the middle, and the index into `site.lows`. */
export interface SeedsProblem extends BoxProblem {
  readonly site: Site;
}

export function siteAt(x: number, z: number, shape: Shape): Site {
  const terms = Array.from({ length: shape.width * shape.height }, (_, chunk) =>
    termOf(x + (chunk % shape.width), z + Math.floor(chunk / shape.width)),
  );
  const lows: number[] = [];
  for (let low = 0; low < PARITY_PERIOD; low++) {
    if (terms.every((term) => firstDraw(low + term) % 2 === 0)) lows.push(low);
  }
  // A box cannot be empty, and a low that cannot pass does no harm.
  return { terms, lows: Uint32Array.from(lows.length > 0 ? lows : [0]) };
}

/** All seeds that pass by their low bits. */
export function wholeBox({ lows }: Site): Box {
  return { start: [0, 0, 0], extent: [TOPS, MIDDLES, lows.length] };
}

export function seedAt({ lows }: Site, [top, middle, low]: Triple): number {
  return (top * MIDDLES + middle) * PARITY_PERIOD + lows[low];
}

/** Whether the rectangle is solid by first draws alone, which is what the kernel finds. */
function isPlainlySolid({ terms }: Site, seed: number): boolean {
  return terms.every((term) => {
    const draw = firstDraw(seed + term);
    return draw % 10 === 0 && draw < REDRAWN_FROM;
  });
}

export function seedsPass(problem: SeedsProblem): Pass {
  const { box, site } = problem;
  const chunks = site.terms.length;
  const [tops, middles, lows] = box.extent;
  const passing = chunks / 5 ** (chunks - 1);
  return {
    shader: 'slime/seeds.wgsl',
    constants: { CHUNKS: chunks },
    params: { ...searchParams(problem), firstPlace: box.start },
    ...threadPerItem(
      divideUp(middles, MIDDLES_EACH) * lows,
      MIDDLES_EACH * (OPERATIONS.eachMiddle + passing * tops * OPERATIONS.eachTop),
    ),
  };
}

const tablesFor = memoized(({ lows, terms }: Site) => ({ lows, chunkTerms: widen(terms) }));

/** The seeds that give a solid rectangle at one place. */
export const seedsKernel: Kernel<SeedsProblem> = {
  name: 'slime-seeds',
  unit: 'seeds',
  checkedOutputs: 256,
  output: hitsOutput,

  variants: onlyVariant('differences', 0, (problem) => ({
    passes: [seedsPass(problem)],
    tables: tablesFor(problem.site),
    cleared: ['hits'],
  })),

  work: (problem) => ({
    items: volumeOf(problem.box.extent),
    bytes: 0,
    operations: seedsPass(problem).operations,
  }),

  example(size) {
    const site = siteAt(0, 0, { width: 2, height: 3 });
    const extent: Triple = [
      Math.min(4 * size, TOPS),
      Math.min(64 * size, MIDDLES),
      clamp(Math.round(size / 32), 1, site.lows.length),
    ];
    const wanted = { cell: [TOPS, 32, 1] } as const;
    return { problem: { site, box: { start: [0, 0, 0], extent }, wanted }, inputs: {} };
  },

  twin: (problem) =>
    tallyReference(problem, (...place) =>
      isPlainlySolid(problem.site, seedAt(problem.site, place)),
    ),
};
