// Measures the beam in columns that the sample never covers.
import { meanProfile } from '../../../../gpu/tomo/center/filters.js';
import { InputError } from '../../../common/errors.js';
import { parseSpan, type Span, robustSpread, spreadOver } from '../../../common/numbers.js';
import { levelAttenuation, type CorrectedPlanning, type Planning } from './planning.js';
import { blocksOf, levelOf, quantile } from './profiles.js';

/** The share of the lit columns at each side that is taken for air. */
const EDGE_SHARE = 0.03;
/** How far two stretches of air may differ, beyond their noise. */
const TOLERANCE = 0.01;
const SAMPLED_FRAMES = 64;
/** The sample reaches a side whose attenuation is at times this share of the greatest. */
const COVERED = 0.1;
/** The first and last rows are seen in so many frames, as so many blocks. */
const ENDS = { frames: 12, blocks: 16 };

export interface Air {
  /** The transmission of the air in each projection. */
  readonly levels: readonly number[];
  /** False if the sample seems to reach into the columns. */
  readonly isClear: boolean;
}

function levelIn(profile: Float32Array, { start, end }: Span): number {
  return levelOf(profile.subarray(start, end));
}

function typedAir({ params, scan, survey }: Planning, typed: string): Span {
  const { columns } = scan;
  const { start, end } = parseSpan(typed, columns.end);
  if (start < columns.start || end > columns.end || start >= end) {
    throw new InputError(
      `--air ${typed} is outside the columns ${columns.start}:${columns.end} of ${params.input}.`,
    );
  }
  const first = Math.min(Math.floor((start - columns.start) / survey.bin), survey.width - 1);
  return { start: first, end: Math.max(Math.floor((end - columns.start) / survey.bin), first + 1) };
}

/** Whether the sample reaches past the left side, and past the right. */
export async function coveredSides(
  planning: CorrectedPlanning,
  frames: readonly number[],
): Promise<boolean[]> {
  const profiles = await levelAttenuation(planning, spreadOver(frames, SAMPLED_FRAMES));
  const { width } = planning.survey;
  const length = Math.ceil(width / 100);
  const levels = [0, width - length].map((start) =>
    quantile(
      profiles.map((profile) => levelIn(profile, { start, end: start + length })),
      0.9,
    ),
  );
  return levels.map((level) => level > COVERED * quantile(meanProfile(profiles), 0.98));
}

/** Whether it reaches past the first row, and past the last. */
export async function coveredEnds(
  { survey, scan, correction }: CorrectedPlanning,
  frames: readonly number[],
): Promise<boolean[]> {
  const { height } = scan.projections;
  const ends = [0, height - 1].map((start) => ({ start, end: start + 1 }));
  const read = await survey.attenuation(
    correction,
    [...ends, ...survey.bands],
    spreadOver(frames, ENDS.frames),
  );
  const peaks = read.map((profiles) =>
    quantile(
      profiles.map((profile) => Math.max(...blocksOf(profile, ENDS.blocks))),
      0.9,
    ),
  );
  return ends.map((_, end) => peaks[end] > Math.max(COVERED * Math.max(...peaks), TOLERANCE));
}

/** `profiles` are the transmission of the projections. */
export function measureAir(planning: Planning, profiles: readonly Float32Array[]): Air {
  const sampled = spreadOver(profiles, SAMPLED_FRAMES);
  const mean = meanProfile(sampled);
  const bright = quantile(mean.filter(Number.isFinite), 0.9);
  if (planning.params.air !== undefined) {
    const columns = typedAir(planning, planning.params.air);
    const isClear = levelIn(mean, columns) > (1 - 5 * TOLERANCE) * bright;
    return { levels: profiles.map((profile) => levelIn(profile, columns)), isClear };
  }
  const [first, last] = [mean.findIndex(Number.isFinite), mean.findLastIndex(Number.isFinite)];
  const length = Math.max(Math.round(EDGE_SHARE * (last - first)), 2);
  const from = (start: number): Span => ({ start, end: start + length });
  const [left, right] = [from(first), from(last + 1 - length)];
  const levels = profiles.map((profile) => (levelIn(profile, left) + levelIn(profile, right)) / 2);

  // Air is level, as bright at one side as at the other in every frame, and brighter than the sample.
  const agree = (a: Span, b: Span): boolean => {
    const ratios = sampled.map((profile) => levelIn(profile, a) / levelIn(profile, b) - 1);
    const noise = robustSpread(ratios.slice(1).map((ratio, at) => ratio - ratios[at]));
    const isLevel = Math.abs(quantile(ratios, 0.5)) < 2 * TOLERANCE;
    return (
      isLevel &&
      ratios.every((ratio) => Math.abs(ratio) < 2 * TOLERANCE + 3 * Math.min(noise, TOLERANCE))
    );
  };
  const isBrightest = levelIn(mean, left) > bright - TOLERANCE;
  const isLevel = agree(left, from(left.end)) || agree(right, from(right.start - length));
  return {
    levels,
    isClear: last - first > 8 * length && isBrightest && isLevel && agree(left, right),
  };
}
