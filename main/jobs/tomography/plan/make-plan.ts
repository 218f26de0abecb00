// Plans a scan as it is said to be arranged, or else as its projections show that it is.
import { InputError } from '../../../common/errors.js';
import { cut, divideUp, indicesOf, median, upTo, spreadOver } from '../../../common/numbers.js';
import { meanProfile } from '../../../../gpu/tomo/center/filters.js';
import type { ScanParams } from '../fields.js';
import { statedArrangement } from './arrange.js';
import { Findings } from './findings.js';
import { interpret } from './interpret.js';
import { blocksOf, distance, levelOf } from './profiles.js';
import type { Arrangement, ScanPlan } from './scan-plan.js';
import { toAttenuation } from './scan-survey.js';
import type { StoredScan } from './stored-scan.js';
import { levelStripOf, Survey, type Reading } from './survey.js';

/** What moves in opposite views must correlate so well, and be such evidence, to be believed. */
const CONVINCING = { match: 0.7, evidence: 20 };
/** A stack of sinograms must have this many times the evidence of the same as projections. */
const LEAST_ADVANTAGE = 3;
/** In pixels: a lesser side cannot hold a sinogram's angles, or a projection's width. */
const LEAST_SIDE = 16;
/** The direction of movement is taken from so many frames, each as so many blocks each way. */
const PROBE = { frames: 8, blocks: 16 };
/** How much more must move down than across to try a horizontal axis: at all, and against one that convinces. */
const SIDEWAYS = { least: 1.5, plain: 5 };

function convinces({ axis }: ScanPlan): boolean {
  return axis.movingMatch >= CONVINCING.match && axis.evidence >= CONVINCING.evidence;
}

/** Turning moves the sample across its axis, and not along it. Gives the movement down over that across. */
async function downOverAcross(reading: Reading, { projections }: StoredScan): Promise<number> {
  const { height, width, frames } = projections;
  const strips = cut(upTo(height), divideUp(height, PROBE.blocks)).map((rows) =>
    levelStripOf(rows, width),
  );
  const chosen = spreadOver(indicesOf(upTo(frames)), PROBE.frames);
  const read = await new Survey(reading, projections).profiles(strips, chosen);
  const images = chosen.map((_, frame) =>
    read.map((profiles) => toAttenuation(blocksOf(profiles[frame], PROBE.blocks), true)),
  );
  const changeOf = (profiles: Float32Array[]): number => {
    const mean = meanProfile(profiles);
    return median(profiles.map((profile) => distance(profile, mean)));
  };
  return (
    changeOf(images.map((rows) => Float32Array.from(rows, levelOf))) /
    changeOf(images.map(meanProfile))
  );
}

/** Whether the angles or the flats fit the images only as sinograms. */
function isShapedAsSinograms({ parts, projections, lists, flats }: StoredScan): boolean {
  const { frames, height, width } = projections;
  const listed = (lists.angles ?? parts.angles)?.values.length;
  const counts = [frames, parts.frames?.stored, parts.series?.allFiles];
  const flat = typeof flats === 'number' ? undefined : flats.at(0)?.stack;
  const fitsAcross = flat?.frames === frames && flat.width === width;
  if (flat) return fitsAcross && flat.height !== height;
  return listed === height && !counts.includes(listed);
}

/** The plan, beginning with what there is to say of its arrangement. */
function withArrangement(
  plan: ScanPlan,
  stated: Arrangement,
  { input, flip }: ScanParams,
): ScanPlan {
  const { layout, axis, flips } = plan.arrangement;
  const findings = new Findings();
  const evidence = 'opposite views mirror each other only so';
  if (layout !== stated.layout) {
    findings.fact(
      'layout',
      'one sinogram an image',
      'inferred',
      'the angles, the flats or opposite views fit only so',
    );
    findings.correction(
      'layout',
      `${input} is a stack of sinograms, and is read as one. --layout projections overrides this.`,
    );
  }
  if (axis !== stated.axis) {
    findings.fact('axis', 'horizontal', 'inferred', evidence);
    findings.correction(
      'layout',
      `The rotation axis of ${input} is horizontal, so its columns are read as rows. --axis vertical overrides this.`,
    );
  }
  const ways = [flips.x && 'left to right', flips.y && 'top to bottom']
    .filter(Boolean)
    .join(' and ');
  if (ways && flip === undefined) {
    findings.fact('flipped', ways, 'read', input);
    findings.correction(
      'layout',
      `${input} says that its images are flipped ${ways}, which is undone. --flip none overrides this.`,
    );
  }
  return {
    ...plan,
    corrects: plan.corrects || findings.corrects,
    facts: [...findings.facts, ...plan.facts],
    notices: [...findings.notices, ...plan.notices],
  };
}

export async function makePlan(
  reading: Reading,
  stored: StoredScan,
  params: ScanParams,
): Promise<ScanPlan> {
  const { parts, projections, lists } = stored;
  const stated = statedArrangement(stored, params);
  const planAs = async (change: Partial<Arrangement>): Promise<ScanPlan> =>
    withArrangement(
      await interpret(reading, stored, params, { ...stated, ...change }),
      stated,
      params,
    );
  const attempt = (change: Partial<Arrangement>): Promise<ScanPlan | undefined> =>
    planAs(change).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      return undefined;
    });
  const isLaminography = params.laminoAngle !== undefined;
  if (stated.layout === 'sinograms' || projections.height < LEAST_SIDE) return planAs({});
  if (params.layout === undefined && isShapedAsSinograms(stored))
    return planAs({ layout: 'sinograms' });

  const first = await planAs({});
  // Its opposite views mirror each other in no arrangement.
  if (isLaminography) return first;
  const listed = (lists.angles ?? parts.angles)?.values.length;
  const mayBeSinograms = listed ? listed === projections.height : !parts.series?.angles;
  if (params.layout === undefined && mayBeSinograms && (first.axis.doubt || !convinces(first))) {
    const other = await attempt({ layout: 'sinograms' });
    if (other && convinces(other) && other.axis.evidence > LEAST_ADVANTAGE * first.axis.evidence)
      return other;
  }
  const least = convinces(first) && !first.axis.doubt ? SIDEWAYS.plain : SIDEWAYS.least;
  if (params.axis === undefined && (await downOverAcross(reading, stored)) > least) {
    const other = await attempt({ axis: 'horizontal' });
    if (other && convinces(other) && other.axis.evidence > first.axis.evidence) return other;
  }
  return first;
}
