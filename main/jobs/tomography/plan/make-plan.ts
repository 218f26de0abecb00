// Plans a scan as it is said to be arranged, or else as its projections show that it is.
import { InputError } from '../../../common/errors.js';
import { cut, divideUp, indicesOf, meanOf, upTo } from '../../../common/numbers.js';
import { meanProfile } from '../../../../gpu/tomo/center/filters.js';
import type { ScanParams } from '../fields.js';
import { statedArrangement } from './arrange.js';
import { Findings } from './findings.js';
import { interpret } from './interpret.js';
import { blocksOf, distance, levelOf, spreadOver } from './profiles.js';
import type { Arrangement, ScanPlan } from './scan-plan.js';
import { toAttenuation } from './scan-survey.js';
import type { StoredScan } from './stored-scan.js';
import { Survey, type Reading } from './survey.js';

/** The correlation of what moves in opposite views, from which an arrangement is believed. */
const CONVINCING = 0.7;
/** Another arrangement must have this many times the evidence of the stated one. */
const LEAST_ADVANTAGE = 3;
/** In pixels: a lesser side cannot hold a sinogram's angles, or a projection's width. */
const LEAST_SIDE = 16;
const SIDEWAYS = { frames: 8, blocks: 16, ratio: 1.5 };

function convinces({ axis }: ScanPlan): boolean {
  return axis.doubt === undefined && axis.movingMatch >= CONVINCING;
}

/** Turning moves the sample across its axis, and not along it. */
async function movesUpAndDown(reading: Reading, { projections }: StoredScan): Promise<boolean> {
  const { height, frames } = projections;
  const strips = cut(upTo(height), divideUp(height, SIDEWAYS.blocks));
  const chosen = spreadOver(indicesOf(upTo(frames)), SIDEWAYS.frames);
  const read = await new Survey(reading, projections).profiles(strips, chosen);
  const images = chosen.map((_, frame) =>
    read.map((profiles) => toAttenuation(blocksOf(profiles[frame], SIDEWAYS.blocks), true)),
  );
  const changeOf = (profiles: Float32Array[]): number => {
    const mean = meanProfile(profiles);
    return meanOf(profiles.map((profile) => distance(profile, mean)));
  };
  const down = changeOf(images.map((rows) => Float32Array.from(rows, levelOf)));
  return down > SIDEWAYS.ratio * changeOf(images.map(meanProfile));
}

/** The other ways in which the images might be meant, unless the options say. */
async function* alternatives(
  reading: Reading,
  stored: StoredScan,
  params: ScanParams,
  stated: Arrangement,
): AsyncGenerator<Arrangement> {
  const { parts, projections } = stored;
  if (stated.layout === 'sinograms' || projections.height < LEAST_SIDE) return;
  const listed = (stored.lists.angles ?? parts.angles)?.values.length;
  const mayBeSinograms = listed ? listed === projections.height : !parts.series?.angles;
  if (params.layout === undefined && mayBeSinograms) yield { ...stated, layout: 'sinograms' };
  if (params.axis === undefined && (await movesUpAndDown(reading, stored))) {
    yield { ...stated, axis: 'horizontal' };
  }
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
    findings.fact('layout', 'one sinogram an image', 'inferred', evidence);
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
  const attempt = (arrangement: Arrangement): Promise<ScanPlan | InputError> =>
    interpret(reading, stored, params, arrangement).catch((error: unknown) => {
      if (error instanceof InputError) return error;
      throw error;
    });
  const stated = statedArrangement(stored, params);
  const first = await attempt(stated);
  const isPlan = !(first instanceof InputError);
  if (isPlan && convinces(first)) return withArrangement(first, stated, params);

  const least = isPlan ? LEAST_ADVANTAGE * first.axis.evidence : 0;
  for await (const arrangement of alternatives(reading, stored, params, stated)) {
    const other = await attempt(arrangement);
    if (other instanceof InputError || !convinces(other) || other.axis.evidence <= least) continue;
    return withArrangement(other, stated, params);
  }
  if (!isPlan) throw first;
  return withArrangement(first, stated, params);
}
