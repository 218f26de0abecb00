// Plans a scan whose arrangement is given.
import { angleCoverage } from '../../../../gpu/tomo/angle-weights.js';
import { inOrder, overlapOf } from '../../../../gpu/tomo/center/views.js';
import { InputError } from '../../../common/errors.js';
import { DEGREE, sumOf } from '../../../common/numbers.js';
import { checkShifts } from '../angles.js';
import type { ScanParams } from '../fields.js';
import { accountFor, frameEntries } from './account.js';
import { coveredEnds, coveredSides } from './air.js';
import { arrange } from './arrange.js';
import { LEAST_JITTER, locateAxis, profileColumn, type AxisSeries } from './axis.js';
import { leaveOutUnwritten, rejectBlank, rejectJumps } from './bad-projections.js';
import { checkReferences, type Levels } from './bad-references.js';
import { planGains } from './beam.js';
import { Findings, rounded } from './findings.js';
import { FrameRoles } from './frame-roles.js';
import { endsMirror, inferAngles, looksLikeFullTurn } from './full-turn.js';
import { measureDrift } from './mass-checks.js';
import { seriesOf, type CorrectedPlanning, type Planning, type Series } from './planning.js';
import { levelOf } from './profiles.js';
import { locateRayAxis } from './ray-axis.js';
import { checkParallel } from './ray-checks.js';
import { statedRays } from './rays.js';
import type { Arrangement, FoundAxis, FrameRole, Rays, ScanPlan } from './scan-plan.js';
import { ScanSurvey } from './scan-survey.js';
import { listFor, scattered, statedAngles, type AngleQuery, type Angles } from './stated-angles.js';
import type { StoredScan } from './stored-scan.js';
import type { Reading } from './survey.js';
import { checkTranslation } from './translation.js';
import { changesBetween, chooseTurn, turnsIn } from './turns.js';
import { findUnlabelled } from './unlabelled.js';
import { guessOpenBeam, needsLogarithm } from './values.js';

function projectionsOf({ roles, params }: Planning): number[] {
  const frames = roles.inUse('projection');
  if (frames.length >= 2) return frames;
  throw new InputError(
    `Only ${frames.length} of the ${roles.counts.projection} projections of ${params.input} would be used. ` +
      'Check --projections, --exclude and --keep.',
  );
}

/** Settles the darks and flats, what the values are, and which projections have a beam. */
async function correct(
  planning: Planning,
  counts: Record<FrameRole, Float32Array[]>,
  levels: Levels,
): Promise<CorrectedPlanning> {
  const { scan, roles, params, survey, stored } = planning;
  const strangers =
    stored.parts.series?.names.length === roles.counts.projection
      ? stored.parts.series.strangers
      : [];
  roles.takeAnglesFrom(roles.reject('projection', strangers, 'named unlike the rest'));
  projectionsOf(planning);
  const takeLog = needsLogarithm(planning, counts);
  if (takeLog) findUnlabelled(planning, counts.projection);
  checkReferences(planning, levels);

  const correction = { roles: roles.roles(), flatMode: params.flatMode, takeLog, openBeam: 1 };
  const hasFlats =
    typeof scan.flats === 'number' ||
    roles.inUse('flat').length + correction.roles.asFlats.length > 0;
  const frames = projectionsOf(planning);
  if (hasFlats) {
    const profiles = await survey.levelTransmission(correction, frames);
    rejectBlank(
      planning,
      scattered(profiles.map(levelOf), frames, roles.counts.projection),
      takeLog,
    );
  } else {
    rejectBlank(planning, levels.projection, takeLog);
  }
  if (hasFlats || !takeLog) return { ...planning, correction };
  return { ...planning, correction: { ...correction, openBeam: await guessOpenBeam(planning) } };
}

async function planAngles(
  planning: CorrectedPlanning,
  query: AngleQuery,
): Promise<Angles & { doubt?: string }> {
  const { params, findings } = planning;
  const angles = statedAngles(query) ?? (await inferAngles(planning, query));
  const own = seriesOf(query.scanned, angles.radians).angles;
  if (params.halfAcquisition && angleCoverage(own, 2 * Math.PI).missing > Math.PI / 2) {
    throw new InputError(
      `--half-acquisition needs a full turn, and ${params.input} covers much less.`,
    );
  }
  const isHalfTurn = Math.abs(overlapOf(inOrder(own))) < 5 * DEGREE;
  if (angles.origin === 'assumed' || !isHalfTurn || !(await looksLikeFullTurn(planning, query)))
    return angles;
  findings.notice(
    'angles',
    `The angles of ${params.input} cover half a turn, but its projections show a full one. Check --angles.`,
  );
  return { ...angles, doubt: 'the projections do not fit their angles' };
}

/** The gains, by frame. Frames that stand out even with them are left out. */
async function planBeam(
  planning: CorrectedPlanning,
  series: Series,
): Promise<number[] | undefined> {
  const { survey, correction, roles } = planning;
  const profiles = await survey.levelTransmission(correction, series.frames);
  const gains = planGains(planning, series, profiles);
  rejectJumps(
    planning,
    series,
    profiles.map((profile, at) => levelOf(profile) * (gains?.[at] ?? 1)),
  );
  return gains && scattered(gains, series.frames, roles.counts.projection);
}

/** Where the axis crosses the rows that are read of every frame, among the profiles' columns. */
function levelCenter(planning: CorrectedPlanning, { center, tilt }: FoundAxis): number {
  const { survey, scan } = planning;
  const row = (survey.levelStrip.start + survey.levelStrip.end - scan.projections.height) / 2;
  return profileColumn(planning, center + row * Math.tan(tilt * DEGREE));
}

async function checkHalfTurn(
  planning: CorrectedPlanning,
  { frames }: Series,
  axis: FoundAxis,
): Promise<void> {
  const { params, findings, roles } = planning;
  const isWhole = frames.length > 0.98 * roles.scanned().length;
  if (params.halfAcquisition || !isWhole || axis.doubt || axis.jitter > 0) return;
  if (await endsMirror(planning, frames, levelCenter(planning, axis))) return;
  findings.refuse(
    'angles',
    `${params.input} has no angles, and its ends show neither half a turn nor a full one. Give them with --angles.`,
  );
}

/** A slow movement is taken out only on request, since a sample that changes its shape looks the same. */
async function planDrift(
  planning: CorrectedPlanning,
  series: AxisSeries,
): Promise<{ series: AxisSeries; doubt?: string }> {
  const { params, findings } = planning;
  const drift =
    params.jitter === 'ignore' || findings.refusal
      ? undefined
      : await measureDrift(planning, series);
  if (!drift) return { series };
  const size = `${rounded(drift.size, 1)} pixels`;
  findings.fact('drift', size, 'inferred', 'the centre of mass strays from its path');
  if (params.jitter !== undefined) return { series: { ...series, shifts: drift.shifts } };
  findings.notice(
    'axis',
    `The sample of ${params.input} strays sideways by ${size} from the path that its angles give. ` +
      'If it has moved, --jitter correct takes that out. Otherwise check --angles.',
  );
  return { series, doubt: 'the sample moves during the scan' };
}

/** The axis, from the first turn alone if the sample changes. */
async function planAxis(
  planning: CorrectedPlanning,
  series: AxisSeries,
  turns: readonly AxisSeries[],
  changes: boolean,
): Promise<{ axis: FoundAxis; rays?: Rays; sense: number }> {
  const { params, findings, rays } = planning;
  const remedy =
    '--turn N makes one turn, --turn each a volume of each, and --turn all one of them all.';
  if (changes) {
    if (params.turn === undefined) {
      findings.refuse(
        'turns',
        `${params.input} holds ${turns.length} turns of a sample that changes. ${remedy}`,
      );
    }
    if (rays) return locateRayAxis(planning, turns[0], rays);
    return { axis: { ...(await locateAxis(planning, turns[0])), shifts: undefined }, sense: 1 };
  }
  if (rays) return locateRayAxis(planning, series, rays);
  const axis = await locateAxis(planning, series);
  const center = levelCenter(planning, axis);
  const fansOut = await checkParallel(planning, series, center);
  const isComparable =
    !fansOut && axis.tilt === 0 && axis.jitter === 0 && !series.shifts && !params.halfAcquisition;
  if (
    params.turn === undefined &&
    isComparable &&
    (await changesBetween(planning, turns, center))
  ) {
    findings.notice(
      'turns',
      `The sample of ${params.input} seems to change from one half turn to the next. ${remedy} If its axis leans towards the beam, give --lamino-angle.`,
    );
  }
  return { axis, sense: 1 };
}

/** The movement of the axis that is taken out: what is known of it, or else the jitter. */
function planShifts(
  { params, findings }: Planning,
  series: AxisSeries,
  axis: FoundAxis,
): readonly number[] | undefined {
  const { input, jitter: wanted } = params;
  const matters = axis.jitter >= LEAST_JITTER;
  if (matters)
    findings.fact(
      'jitter',
      `${axis.jitter} pixels`,
      'inferred',
      'jumps between neighbouring projections',
    );
  if (wanted === 'ignore' || (wanted === undefined && (series.shifts || !matters)))
    return series.shifts;
  const subject = `The sample of ${input} jumps sideways by ${axis.jitter} pixels`;
  if (!axis.shifts) {
    if (matters && wanted !== 'reproject')
      findings.notice(
        'axis',
        `${subject}, which its centre of mass does not show. --jitter reproject measures that, and --axis-shifts takes a list.`,
      );
    return series.shifts;
  }
  if (wanted === undefined)
    findings.correction('axis', `${subject}, which is taken out. --jitter ignore overrides this.`);
  return axis.shifts.map((shift, at) => shift + (series.shifts?.[at] ?? 0));
}

function knownShifts({ params, stored, scan }: Planning, query: AngleQuery): number[] | undefined {
  const list = stored.lists.axisShifts;
  if (!list || params.axisShifts === undefined) return undefined;
  const shifts = listFor(query, list.values, params.axisShifts);
  checkShifts(shifts, scan.projections.width, params.axisShifts);
  return scattered(shifts, query.scanned, query.count);
}

export async function interpret(
  reading: Reading,
  stored: StoredScan,
  params: ScanParams,
  arrangement: Arrangement,
): Promise<ScanPlan> {
  const scan = arrange(stored, arrangement, params);
  const { projections, darks, flats } = scan;
  const findings = new Findings();
  const totals = {
    projection: projections.frames,
    dark: typeof darks === 'object' ? darks.frames : 0,
    flat: typeof flats === 'number' ? 0 : sumOf(flats.map(({ stack }) => stack.frames)),
  };
  const roles = new FrameRoles(totals, params, findings);
  const stated = { params, stored, scan, roles, findings, survey: new ScanSurvey(reading, scan) };
  const begun = { ...stated, rays: statedRays(stated, arrangement) };
  const gap = await leaveOutUnwritten(begun, arrangement.layout === 'sinograms');
  const counts = await begun.survey.levelProfiles();
  const levels = {
    projection: counts.projection.map(levelOf),
    flat: counts.flat.map(levelOf),
    dark: counts.dark.map(levelOf),
  };
  const planning = await correct(begun, counts, levels);

  const query = { params, stored, findings, count: totals.projection, scanned: roles.scanned() };
  const angles = await planAngles(planning, query);
  const known = knownShifts(planning, query);
  const inUse = (frames: readonly number[]): AxisSeries => {
    const own = frames.filter((frame) => roles.useOf('projection', frame).role === 'projection');
    return { ...seriesOf(own, angles.radians), shifts: known && own.map((frame) => known[frame]) };
  };
  const turns = turnsIn(planning, seriesOf(query.scanned, angles.radians));
  chooseTurn(planning, turns);
  checkTranslation(planning);
  const gains = await planBeam(planning, inUse(projectionsOf(planning)));
  const inTurns = turns.map(inUse).filter(({ frames }) => frames.length > 1);
  const changes = await changesBetween(planning, inTurns);
  const whole = inUse(projectionsOf(planning));
  const { series, doubt } =
    changes || planning.rays ? { series: whole } : await planDrift(planning, whole);
  const {
    axis: found,
    rays,
    sense,
  } = await planAxis(planning, series, doubt ? [] : inTurns, changes);
  if (angles.origin === 'assumed') await checkHalfTurn(planning, series, found);
  const shifts = planShifts(planning, series, found);
  accountFor(planning, series, angles);
  const sides = await coveredSides(planning, series.frames);
  return {
    arrangement,
    roles: roles.roles(),
    frames: frameEntries(planning, levels, angles.radians),
    angles: series.angles.map((angle) => sense * angle),
    shifts,
    gains: gains && series.frames.map((frame) => gains[frame]),
    takeLog: planning.correction.takeLog,
    openBeam: planning.correction.openBeam,
    axis: { ...found, shifts: undefined, doubt: angles.doubt ?? doubt ?? found.doubt },
    rays,
    // A half acquisition's sample always covers one side.
    isWide: params.halfAcquisition ? sides.every(Boolean) : sides.some(Boolean),
    covered: rays?.sourcePixels
      ? { sides, ends: await coveredEnds(planning, series.frames) }
      : undefined,
    turns: turns.length,
    gap,
    refusal: findings.refusal,
    corrects: findings.corrects,
    facts: findings.facts,
    notices: findings.notices,
  };
}
