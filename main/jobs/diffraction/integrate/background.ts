// Opens the background, and takes it off the frames' profiles and off their sum.
import { subtractBackground, type Profile } from '../../../../gpu/diffraction/profiles.js';
import { meanOf } from '../../../common/numbers.js';
import { parsePattern, PATTERN_NAME, type Pattern } from '../../../formats/text/pattern.js';
import { readText } from '../../../io/read-text.js';
import type { JobContext } from '../../context.js';
import { openChecked, SAME_EXPOSURE } from '../detector.js';
import type { Measurement } from '../open-measurement.js';
import { rough } from '../plan/account.js';
import type { SweepPlan } from '../plan/make-plan.js';
import { counterFor, headerDivisors, type Normalised } from './divisors.js';
import type { IntegrateParams } from './schema.js';

export type Background = {
  /** What it is multiplied by for each frame, besides `--background-scale`. Undefined if by nothing. */
  readonly factors?: readonly number[];
} & ({ readonly frames: Normalised } | { readonly pattern: Pattern });

/** The exposure of each frame over the background's, if nothing else makes up for a difference. */
function exposureFactors(
  { measurement, account }: SweepPlan,
  blank: Measurement,
  params: IntegrateParams,
): number[] | undefined {
  const { normalize, monitor, backgroundScale, background } = params;
  if (normalize !== undefined || monitor !== undefined || backgroundScale !== 1) return undefined;
  const own = meanOf(blank.exposures);
  const factors = measurement.exposures.map((exposure) => exposure / own);
  const areKnown = factors.every((factor) => factor > 0 && Number.isFinite(factor));
  if (!areKnown || factors.every((factor) => Math.abs(factor - 1) <= SAME_EXPOSURE))
    return undefined;
  const isOne = factors.every((factor) => factor === factors[0]);
  const scale = isOne ? `by ${rough(factors[0], 4)}` : "to each frame's exposure";
  account.fact('background', `scaled ${scale}`, 'inferred', 'the exposure times');
  account.correction(
    `The background ${background} was exposed for ${rough(own, 4)} s, unlike the frames, so it is scaled ${scale}. ` +
      '--background-scale or --normalize none overrides this.',
  );
  return factors;
}

export async function openBackground(
  context: JobContext,
  params: IntegrateParams,
  plan: SweepPlan,
): Promise<Background | undefined> {
  const { background, monitor, channel, saturation, lowest, dark, flat, mask } = params;
  if (background === undefined) return undefined;
  if (PATTERN_NAME.test(background)) {
    context.addInputs([background]);
    // Images are told by their contents, whatever their name.
    const text = await readText(background).catch(() => undefined);
    if (text !== undefined && (counterFor(params) ?? monitor) !== undefined) {
      context.notice(
        `The pattern ${background} is subtracted from normalised profiles as it is. ` +
          'If it was not normalised in the same way, give the factor as --background-scale.',
      );
    }
    if (text !== undefined) return { pattern: parsePattern(text, background) };
  }
  const counter = counterFor(params);
  const selection = { channel, saturation, lowest, counter, apart: [dark, flat, mask] };
  const measurement = await openChecked(
    context,
    'background',
    background,
    plan.measurement.sweep,
    selection,
  );
  if (monitor !== undefined) {
    context.notice(
      '--monitor does not cover the background: give 1 / its monitor as --background-scale.',
    );
  }
  const frames = { measurement, divisors: headerDivisors(measurement, counter) };
  return { frames, factors: exposureFactors(plan, measurement, params) };
}

/** Adds up what has been taken off the frames. It is the same background each time, so its errors add linearly. */
export class Subtraction {
  private readonly taken: Profile;
  private readonly times: Float64Array;

  /** `profiles` has the background by each of the sweep's maps. */
  constructor(private readonly profiles: readonly Profile[]) {
    const zeros = (): Float64Array => new Float64Array(profiles[0].count.length);
    this.taken = { intensity: zeros(), sigma: zeros(), count: zeros() };
    this.times = zeros();
  }

  apply(profile: Profile, map: number, factor: number): void {
    const background = this.profiles[map];
    subtractBackground(profile, background, this.times.fill(factor));
    const { intensity, sigma, count } = this.taken;
    for (let bin = 0; bin < count.length; bin++) {
      if (profile.count[bin] === 0) continue;
      intensity[bin] += factor * background.intensity[bin];
      sigma[bin] += factor * background.sigma[bin];
      count[bin]++;
    }
  }

  /** Gives what has been taken off, and begins again from zero. */
  take(): number[][] {
    return this.arrays().map((array) => {
      const values = Array.from(array);
      array.fill(0);
      return values;
    });
  }

  add(state: readonly ArrayLike<number>[]): void {
    this.arrays().forEach((array, field) =>
      array.forEach((_, bin) => (array[bin] += state[field][bin])),
    );
  }

  fromSum(total: Profile): void {
    subtractBackground(total, this.taken);
  }

  private arrays(): Float64Array[] {
    return [this.taken.intensity, this.taken.sigma, this.taken.count];
  }
}
