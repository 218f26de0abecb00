// What the projections say of how the rays run, and of which way the stage turns.
import { fanMismatch, type Mismatch } from '../../../../gpu/tomo/center/fan.js';
import { leanCorrelation } from '../../../../gpu/tomo/center/lean.js';
import type { Sinograms } from '../../../../gpu/tomo/center/sinograms.js';
import { hasOpposites, inOrder } from '../../../../gpu/tomo/center/views.js';
import { cut, divideUp, indicesOf, spreadOver, upTo } from '../../../common/numbers.js';
import { levelAttenuation, type CorrectedPlanning, type Series } from './planning.js';
import type { Rays } from './scan-plan.js';

/** As the angles are listed, and against them. */
export const SENSES = [1, -1];
/** A sense fits if the other's mismatch is so many times its own, and by so many errors; or else if the other's mass varies so many times as much. */
const BETTER_SENSE = { mismatch: 1.1, errors: 4, mass: 4 };
/** Another divergence is worth a notice if it has this share of the mismatch, and is so many times off. */
const OTHER_SOURCE = { mismatch: 0.4, factor: 1.2 };
/** The detector's width over the source's distance: what is tried for a scan that is said to be parallel. */
const FANS = [0.04, 0.06, 0.09, 0.13, 0.2, 0.3, 0.45, 0.65, 0.9];
const FAN_FRAMES = { least: 32, most: 180 };
const LEAN = { pairs: 8, strips: 64, leastRows: 12, correlation: 0.4 };

/** `found` is undefined if the data do not tell, and `matters` says whether that is worth a notice. */
function chooseSense(
  { params, findings }: CorrectedPlanning,
  found: number | undefined,
  evidence: string,
  matters: boolean,
): number {
  const { sense: typed, input } = params;
  const words = (sense: number): string => (sense > 0 ? 'listed' : 'reversed');
  if (typed !== undefined) {
    findings.fact('sense', typed, 'typed', '--sense');
    if (found && words(found) !== typed)
      findings.notice('angles', `The projections of ${input} fit --sense ${words(found)} better.`);
    return typed === 'listed' ? 1 : -1;
  }
  if (found) findings.fact('sense', words(found), 'inferred', evidence);
  else findings.fact('sense', 'listed', 'assumed', 'both fit alike');
  if (found === -1) {
    findings.correction(
      'angles',
      `The stage of ${input} turns against its angles, so they are reversed. --sense listed overrides this.`,
    );
  } else if (!found && matters) {
    findings.notice(
      'angles',
      `The projections of ${input} do not show which way its stage turns. If the slices are blurred, try --sense reversed.`,
    );
  }
  return found ?? 1;
}

/** What speaks against one sense. */
export interface Misfit extends Mismatch {
  readonly massVariance: number;
}

function senseThatFits([listed, reversed]: readonly Misfit[]): number | undefined {
  const error = Math.sqrt(2 / listed.rays + 2 / reversed.rays);
  const least = Math.max(BETTER_SENSE.mismatch, Math.exp(BETTER_SENSE.errors * error));
  const tests = [
    [reversed.squares / listed.squares, least],
    [reversed.massVariance / listed.massVariance, BETTER_SENSE.mass],
  ];
  const [ratio] = tests.find(([own, needed]) => Math.max(own, 1 / own) > needed) ?? [];
  return ratio === undefined ? undefined : Math.sign(ratio - 1);
}

/** If both senses fit all of a full turn alike, they give the same slices. */
export function coneSense(
  planning: CorrectedPlanning,
  misfits: readonly Misfit[],
  isFullTurn: boolean,
): number {
  const matters =
    !isFullTurn || planning.params.halfAcquisition || Number.isNaN(misfits[0].squares);
  return chooseSense(
    planning,
    senseThatFits(misfits),
    'the projections agree with each other only so',
    matters,
  );
}

export async function laminoSense(
  planning: CorrectedPlanning,
  { frames, angles }: Series,
  center: number,
): Promise<number> {
  const { survey, correction, params, scan } = planning;
  const { height } = scan.projections;
  const taken = inOrder(angles);
  const steps = taken.slice(1).map((next, at) => [taken[at], next]);
  const chosen = spreadOver(
    steps.filter(([one, next]) => next.angle > one.angle),
    LEAN.pairs,
  );
  const rows = divideUp(height, LEAN.strips);
  const strips = cut(upTo(height - (height % rows)), rows);
  const wanted = chosen.flat().map(({ projection }) => frames[projection]);
  const read = height < LEAN.leastRows ? [] : await survey.attenuation(correction, strips, wanted);
  const pairs = (read.length > 0 ? chosen : []).map(([one, next], pair) => ({
    images: [0, 1].map((side) => read.map((profiles) => profiles[2 * pair + side])),
    turn: next.angle - one.angle,
  }));
  const agreement = leanCorrelation(pairs, center) * Math.sign(params.laminoAngle ?? 0);
  const found = Math.abs(agreement) > LEAN.correlation ? Math.sign(agreement) : undefined;
  const evidence = 'what moves up and down in the projections';
  return chooseSense(planning, found, evidence, params.laminoAngle !== 0);
}

function bestOf(trials: readonly number[], mismatch: (trial: number) => number): [number, number] {
  const rated = trials.map((trial): [number, number] => [trial, mismatch(trial)]);
  return rated.reduce((best, own) => (own[1] < best[1] || Number.isNaN(best[1]) ? own : best));
}

/** `divergence` is for the profiles' columns, and has the sense's sign. */
export function checkSourceDistance(
  { params, findings }: CorrectedPlanning,
  { bands: [{ profiles }], angles }: Sinograms,
  center: number,
  divergence: number,
  { sourcePixels = 0, pixelMetres = 0 }: Rays,
): void {
  const mismatch = fanMismatch(profiles, angles, center);
  const factors = indicesOf({ start: -24, end: 25 }).map((step) => 2 ** (step / 6));
  const [factor, least] = bestOf(factors, (own) => mismatch(own * divergence).squares);
  const isFar = Math.max(factor, 1 / factor) > OTHER_SOURCE.factor;
  if (!isFar || !(least < OTHER_SOURCE.mismatch * mismatch(divergence).squares)) return;
  const millimetres = Number(((1000 * sourcePixels * pixelMetres) / factor).toPrecision(2));
  findings.notice(
    'axis',
    `Opposite rays of ${params.input} agree better with a source about ${millimetres} mm from the axis. ` +
      'Check --source-distance, and that --pixel-size is the pixel at the axis.',
  );
}

/** For a scan whose beam is taken as parallel. `center` is a column of the profiles. */
export async function checkParallel(
  planning: CorrectedPlanning,
  { frames, angles }: Series,
  center: number,
): Promise<void> {
  const { params, findings, survey } = planning;
  const taken = inOrder(angles);
  if (params.sourceDistance || frames.length < FAN_FRAMES.least || !hasOpposites(taken)) return;
  const places = spreadOver(taken, FAN_FRAMES.most).map(({ projection }) => projection);
  const profiles = await levelAttenuation(
    planning,
    places.map((at) => frames[at]),
  );
  const mismatch = fanMismatch(
    profiles,
    places.map((at) => angles[at]),
    center,
  );
  const fans = FANS.flatMap((fan) => [fan, -fan]);
  const [fan, least] = bestOf(fans, (own) => mismatch(own / survey.width).squares);
  if (!(least < OTHER_SOURCE.mismatch * mismatch(0).squares)) return;
  const widths = Number((1 / Math.abs(fan)).toPrecision(2));
  findings.notice(
    'axis',
    `The rays of ${params.input} seem to fan out from a source about ${widths} times the field of view away, and are ` +
      'taken as parallel. --source-distance makes the beam a cone, and --source-distance none overrides this.',
  );
}
