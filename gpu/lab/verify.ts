// Checks both sides' answers before any time is taken.
import { relativeError } from '../../main/common/numbers.js';
import { viewBytes, type Samples } from '../../main/common/samples.js';
import type { Variant } from '../core/kernel.js';
import { CHECKED_OUTPUTS, POISONS, sampleIndices, type Trial } from '../core/trial.js';
import { differenceImage, type DifferenceImage } from './difference.js';
import { inputsChangedBy } from './input-guard.js';
import type { Side } from './statistics.js';

/** How many of the outputs where the sides differ most are put to the reference. */
const SUSPECTS = 16;
/** A tolerance is for the L2 norm; a single output may be off by this many times as much. */
const SINGLE_OUTPUT_FACTOR = 50;

export interface SideCheck {
  /** Why it is wrong, in words; null if it is right. */
  readonly fault: string | null;
  readonly tolerance: number;
  /** Relative L2 differences: from the reference, and between two runs. Null for one that is NaN. */
  readonly error: number | null;
  readonly rerun: number | null;
}

export interface Verification {
  readonly reference: 'twin' | 'A';
  readonly outputs: number;
  /** How many of them were compared with the reference. The other checks take all. */
  readonly checked: number;
  /** The relative L2 difference of B from A. */
  readonly between: number | null;
  readonly sides: Readonly<Record<Side, SideCheck>>;
  readonly difference: DifferenceImage;
}

/** Runs the device part of a check, for a caller that watches it or names its errors. */
export type Supervise = <Result>(side: Side, work: () => Promise<Result>) => Promise<Result>;

interface Runs {
  readonly output: Samples;
  readonly rerun: number;
  readonly fault: string | undefined;
  readonly changedInputs: readonly string[];
}

function finiteOrNull(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}

function short(value: number): string {
  return String(Number(value.toPrecision(3)));
}

/** The two runs begin from different poisons, so an output that keeps both was never written. */
function findUnusable(runs: readonly Samples[]): string | undefined {
  const [first, second] = runs;
  const size = first.BYTES_PER_ELEMENT;
  const bytes = runs.map(viewBytes);
  const keepsPoison = (index: number): boolean =>
    bytes.every((run, turn) =>
      run.subarray(index * size, (index + 1) * size).every((byte) => byte === POISONS[turn][0]),
    );
  for (let index = 0; index < first.length; index++) {
    if (first[index] === second[index] && Number.isFinite(first[index])) continue;
    if (keepsPoison(index)) return `it never writes output ${index}`;
    if (!Number.isFinite(first[index] + second[index]))
      return `output ${index} is not a finite number`;
  }
  return undefined;
}

async function runTwice<Problem>(
  trial: Trial<Problem>,
  variant: Variant<Problem>,
  length: number,
): Promise<Runs> {
  trial.executor.arena.forgetScratch();
  const runs: Samples[] = [];
  const changedInputs = await inputsChangedBy(trial, variant, async () => {
    for (const poison of POISONS)
      runs.push((await trial.output(variant, poison)).subarray(0, length));
  });
  const rerun = relativeError(runs[1], runs[0]);
  return { output: runs[0], rerun, fault: findUnusable(runs), changedInputs };
}

/** Where two outputs differ most, relative to the value there or to `scale`. */
function mostDifferent(one: Samples, other: Samples, scale: number): number[] {
  let worst: { index: number; difference: number }[] = [];
  let floor = 0;
  for (let index = 0; index < one.length; index++) {
    const difference = Math.abs(one[index] - other[index]) / Math.max(Math.abs(one[index]), scale);
    if (!(difference > floor)) continue;
    worst = [...worst, { index, difference }]
      .sort((a, b) => b.difference - a.difference)
      .slice(0, SUSPECTS);
    if (worst.length === SUSPECTS) floor = worst[SUSPECTS - 1].difference;
  }
  return worst.map(({ index }) => index).sort((a, b) => a - b);
}

interface Reference {
  readonly indices: readonly number[];
  readonly values: readonly number[];
}

function judge(
  runs: Runs,
  tolerance: number,
  sample: Reference,
  suspects: Reference,
  scale: number,
): SideCheck {
  const { output, rerun, changedInputs } = runs;
  const error = relativeError(
    sample.indices.map((index) => output[index]),
    sample.values,
  );
  const stray = suspects.indices.findIndex((index, place) => {
    const expected = suspects.values[place];
    const allowed = SINGLE_OUTPUT_FACTOR * tolerance * Math.max(Math.abs(expected), scale);
    return Math.abs(output[index] - expected) > allowed;
  });
  const deviations = [
    !(error <= tolerance) &&
      `it is ${short(error)} from the reference, and ${tolerance} is allowed`,
    stray >= 0 &&
      `output ${suspects.indices[stray]} is ${output[suspects.indices[stray]]}, ` +
        `and should be ${suspects.values[stray]}`,
  ].filter((text) => text !== false);
  const cause =
    changedInputs.length > 0
      ? `and it changes its input ${changedInputs.join(' and ')}`
      : 'which points to a race';
  const race = rerun <= 2 * tolerance ? undefined : `two runs differ by ${short(rerun)}, ${cause}`;
  const fault = runs.fault ?? race ?? (deviations.join('; ') || null);
  return { fault, tolerance, error: finiteOrNull(error), rerun: finiteOrNull(rerun) };
}

/**
 * A reference is too slow for every output, so it is asked about a sample, and about the outputs in
 * which the sides differ most. A fault of one side alone is then found wherever it is.
 */
export async function verify<Problem>(
  trial: Trial<Problem>,
  variants: Readonly<Record<Side, Variant<Problem>>>,
  reference: Verification['reference'],
  supervise: Supervise,
  onInputChanged?: (side: Side, input: string) => void,
): Promise<Verification> {
  const { kernel, example } = trial;
  const { problem, inputs } = example;
  const outputs = kernel.definedOutputs?.(problem, inputs) ?? kernel.output(problem).length;
  const A = await supervise('A', () => runTwice(trial, variants.A, outputs));
  const B = await supervise('B', () => runTwice(trial, variants.B, outputs));
  for (const input of A.changedInputs) onInputChanged?.('A', input);
  for (const input of B.changedInputs) onInputChanged?.('B', input);

  const expected =
    reference === 'twin'
      ? kernel.twin(problem, inputs)
      : (index: number): number => A.output[index];
  const ask = (indices: readonly number[]): Reference => ({
    indices,
    values: indices.map((index) => expected(index)),
  });
  const sample = ask(sampleIndices(outputs, kernel.checkedOutputs ?? CHECKED_OUTPUTS));
  const meanSquare =
    sample.values.reduce((sum, value) => sum + value * value, 0) / sample.values.length;
  const scale = Math.sqrt(meanSquare) || Number.MIN_VALUE;
  const suspects = ask(mostDifferent(A.output, B.output, scale));
  return {
    difference: differenceImage(
      A.output,
      B.output,
      kernel.output(problem),
      suspects.indices.at(0) ?? 0,
    ),
    reference,
    outputs,
    checked: sample.indices.length,
    between: finiteOrNull(relativeError(B.output, A.output)),
    sides: {
      A: judge(A, variants.A.tolerance, sample, suspects, scale),
      B: judge(B, variants.B.tolerance, sample, suspects, scale),
    },
  };
}
