// All seeds of the 2^48 that give a solid rectangle at one place.
import { modulo, roundDown, roundUp } from '../../main/common/numbers.js';
import { chooseVariant, type Variant } from '../core/kernel.js';
import { perAxis, type Box, type Triple } from './box.js';
import type { Finder, Search } from './finder.js';
import { operationsOf } from './kernels/hits.js';
import {
  seedAt,
  seedsKernel,
  seedsPass,
  siteAt,
  wholeBox,
  type SeedsProblem,
  type Site,
} from './kernels/seeds.js';
import { redrawnSums } from './redraws.js';
import { PARITY_PERIOD, rollOf, SEED_PERIOD, type Shape } from './rule.js';

/** The seeds that make a site solid thanks to a chunk that is drawn again, ascending. */
function redrawnSeeds({ terms }: Site): number[] {
  const seeds = new Set<number>();
  for (const term of terms) {
    for (const sum of redrawnSums()) {
      const isSolid = terms.every((other) => rollOf(sum - term + other) === 0);
      if (isSolid) seeds.add(modulo(sum - term, SEED_PERIOD));
    }
  }
  return [...seeds].sort((a, b) => a - b);
}

/** The kernel finds the seeds that need only first draws, and the host adds the few others. */
export class SeedSieve {
  readonly search: Search<SeedsProblem>;
  private readonly site: Site;
  private readonly redrawn: readonly number[];

  constructor(x: number, z: number, shape: Shape) {
    const site = (this.site = siteAt(x, z, shape));
    this.redrawn = redrawnSeeds(site);
    this.search = {
      kernel: seedsKernel,
      box: wholeBox(site),
      density: 0.2 ** site.terms.length,
      problemOf: (base): SeedsProblem => ({ ...base, site }),
      operations: (problem): number => operationsOf([seedsPass(problem)]),
      variantFor: (problem, device): Variant<SeedsProblem> =>
        chooseVariant(seedsKernel, device, problem),
    };
  }

  /** The seeds of a part of the search, ascending. A part has whole tops or whole middles. */
  async *seedsIn(part: Box, finder: Finder): AsyncGenerator<Iterable<number>> {
    const { site } = this;
    const lastPlace = perAxis((axis) => part.start[axis] + part.extent[axis] - 1);
    const from = roundDown(seedAt(site, part.start), PARITY_PERIOD);
    const to = roundUp(seedAt(site, lastPlace) + 1, PARITY_PERIOD);
    const waiting = this.redrawn.filter((seed) => from <= seed && seed < to);
    function* withRedrawn(places: Iterable<Triple>): Generator<number> {
      for (const place of places) {
        const seed = seedAt(site, place);
        while (waiting[0] < seed) yield waiting.shift() as number;
        yield seed;
      }
    }
    for await (const places of finder.find(part)) yield withRedrawn(places);
    yield waiting;
  }
}
