// What the projections say of how the rays run, and of which way the stage turns.
import { fanMismatch, type Mismatch } from '../../../../gpu/tomo/center/fan.js';
import {
  coneCorrelation,
  leanCorrelation,
  type Neighbours,
} from '../../../../gpu/tomo/center/flow.js';
import type { Sinograms } from '../../../../gpu/tomo/center/sinograms.js';
import { hasOpposites, inOrder, type Taken } from '../../../../gpu/tomo/center/views.js';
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
/** What moves up and down is seen in so many strips, and shows the sense if it correlates so well. Less is a hint, which can bear other evidence out or cast doubt on it. */
const FLOW = { strips: 64, leastRows: 12, correlation: 0.4, hint: 0.2 };
/** So many pairs of projections are compared: neighbours in laminography, and in a cone, where less moves, some way apart. */
const PAIRS = { lamino: 8, cone: 48 };

/** `found` is undefined if the data do not tell. */
function chooseSense(
  { params, findings }: CorrectedPlanning,
  found: number | undefined,
  evidence: string,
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
  else findings.fact('sense', 'listed', 'assumed', 'the projections do not settle it');
  if (found === -1) {
    findings.correction(
      'angles',
      `The stage of ${input} turns against its angles, so they are reversed. --sense listed overrides this.`,
    );
  } else if (!found && params.laminoAngle !== 0) {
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

/** What the rays that are measured twice say, and what the sample's mass says. Undefined is no verdict. */
function sensesThatFit([listed, reversed]: readonly Misfit[]): (number | undefined)[] {
  const error = Math.sqrt(2 / listed.rays + 2 / reversed.rays);
  const least = Math.max(BETTER_SENSE.mismatch, Math.exp(BETTER_SENSE.errors * error));
  return [
    [reversed.squares / listed.squares, least],
    [reversed.massVariance / listed.massVariance, BETTER_SENSE.mass],
  ].map(([ratio, needed]) =>
    Math.max(ratio, 1 / ratio) > needed ? Math.sign(ratio - 1) : undefined,
  );
}

/** Pairs of places in the series as images of a few strips, with the rows in one strip. None if the detector is too low. */
async function readPairs(
  { survey, correction, scan }: CorrectedPlanning,
  { frames }: Series,
  chosen: readonly (readonly Taken[])[],
): Promise<{ pairs: Neighbours[]; rows: number }> {
  const { height } = scan.projections;
  const rows = divideUp(height, FLOW.strips);
  if (height < FLOW.leastRows) return { pairs: [], rows };
  const strips = cut(upTo(height - (height % rows)), rows);
  const wanted = chosen.flat().map(({ projection }) => frames[projection]);
  const read = await survey.attenuation(correction, strips, wanted);
  const pairs = chosen.map(([one, next], pair) => ({
    images: [0, 1].map((side) => read.map((profiles) => profiles[2 * pair + side])),
    turn: next.angle - one.angle,
  }));
  return { pairs, rows };
}

function stepsOf(taken: readonly Taken[]): Taken[][] {
  const steps = taken.slice(1).map((next, at) => [taken[at], next]);
  return steps.filter(([one, next]) => next.angle > one.angle);
}

function signIfClear(correlation: number): number | undefined {
  return Math.abs(correlation) > FLOW.correlation ? Math.sign(correlation) : undefined;
}

/** Every ray is measured twice, which outweighs the mass: that varies if the sample is cut off. */
function senseOfFullTurn(flow: number, misfits: readonly Misfit[]): number | undefined {
  const [byFlow, [byRays, byMass]] = [signIfClear(flow), sensesThatFit(misfits)];
  const byFit = byRays ?? byMass;
  return byFlow && byFit && byFlow !== byFit ? undefined : (byFlow ?? byFit);
}

/** Few rays are measured twice, and a wrong centre or tilt can make the wrong sense fit them. So two signs must agree, and none speak against them. */
function senseOfShortScan(flow: number, misfits: readonly Misfit[]): number | undefined {
  const verdicts = [signIfClear(flow), ...sensesThatFit(misfits)].flatMap((own) => own ?? []);
  const hint = Math.abs(flow) > FLOW.hint ? Math.sign(flow) : 0;
  const isEnough = verdicts.length > 1 || hint !== 0;
  const agree = verdicts.every((own) => own === verdicts[0] && own !== -hint);
  return isEnough && agree ? verdicts.at(0) : undefined;
}

/** `center` is a column of the profiles. The rays at the source's height may meet nothing that moves. */
export async function coneSense(
  planning: CorrectedPlanning,
  series: Series,
  misfits: readonly Misfit[],
  center: number,
  middleRow: number,
  isFullTurn: boolean,
): Promise<number> {
  const chosen = stepsOf(spreadOver(inOrder(series.angles), PAIRS.cone + 1));
  const { pairs, rows } = await readPairs(planning, series, chosen);
  const flow = coneCorrelation(pairs, center, (middleRow + 0.5) / rows - 0.5);
  const found = (isFullTurn ? senseOfFullTurn : senseOfShortScan)(flow, misfits);
  return chooseSense(planning, found, 'the projections agree with each other only so');
}

export async function laminoSense(
  planning: CorrectedPlanning,
  series: Series,
  center: number,
): Promise<number> {
  const chosen = spreadOver(stepsOf(inOrder(series.angles)), PAIRS.lamino);
  const { pairs } = await readPairs(planning, series, chosen);
  const agreement = leanCorrelation(pairs, center) * Math.sign(planning.params.laminoAngle ?? 0);
  return chooseSense(planning, signIfClear(agreement), 'what moves up and down in the projections');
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

/** Whether the rays fan out, of a scan whose beam is taken as parallel. `center` is a column of the profiles. */
export async function checkParallel(
  planning: CorrectedPlanning,
  { frames, angles }: Series,
  center: number,
): Promise<boolean> {
  const { params, findings, survey } = planning;
  const taken = inOrder(angles);
  if (params.sourceDistance || frames.length < FAN_FRAMES.least || !hasOpposites(taken))
    return false;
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
  if (!(least < OTHER_SOURCE.mismatch * mismatch(0).squares)) return false;
  const widths = Number((1 / Math.abs(fan)).toPrecision(2));
  findings.notice(
    'axis',
    `The rays of ${params.input} seem to fan out from a source about ${widths} times the field of view away, and are ` +
      'taken as parallel. --source-distance makes the beam a cone, and --source-distance none overrides this.',
  );
  return true;
}
