// Tells what the projections' values are: counts, transmission or attenuation.
import { meanProfile } from '../../../../gpu/tomo/center/filters.js';
import { readSamples, type FrameSource } from '../../../common/frame-source.js';
import { quantileOfSorted, upTo, spreadOver } from '../../../common/numbers.js';
import { thinned } from '../../../formats/pictures/preview.js';
import { pickFrames } from '../../../formats/stack-views.js';
import type { Planning } from './planning.js';
import { blocksOf, fillGaps, levelOf, quantile } from './profiles.js';

/** Images that get no brighter than this are transmission, not counts. */
const BRIGHTEST_TRANSMISSION = 2;
const OPEN_BEAM_QUANTILE = 0.98;
/** No sample lets through so little of the beam that its attenuation is above this. */
const MOST_ATTENUATION = 20;
/** As shares of the peak: air in attenuation is below the first, and the sample above the second. */
const RIM = { outer: 0.15, inner: 0.6 };
/** A rise from the one to the other within this share of the width may be the edge of the beam. */
const SLIT_EDGE = 0.02;
const SAMPLED_FRAMES = 32;

function isNearOne(value: number): boolean {
  return value > 0.9 && value < 1.15;
}

/** Whether a profile rises from its first column as suddenly as the beam does behind a slit. */
function risesSuddenly(profile: Float32Array, peak: number): boolean {
  const inner = profile.findIndex((value) => value > RIM.inner * peak);
  const outer = profile.subarray(0, inner).findLastIndex((value) => value < RIM.outer * peak);
  return inner - outer <= Math.max(SLIT_EDGE * profile.length, 1);
}

/** How far the values look like attenuation, in which air is 0 and the sample above. */
function looksLogged(profiles: readonly Float32Array[], isFloat: boolean): 'yes' | 'maybe' | 'no' {
  const mean = meanProfile(profiles.map((profile) => fillGaps(profile.slice())));
  const blocks = blocksOf(mean, 32);
  const peak = quantile(mean, OPEN_BEAM_QUANTILE);
  const edges = [blocks[0], blocks[blocks.length - 1]];
  const middle = blocksOf(mean, 3)[1];
  if (!(peak > 0)) return 'no';
  if (Math.max(...edges) < RIM.outer * peak) {
    const hasSlits = risesSuddenly(mean, peak) && risesSuddenly(mean.toReversed(), peak);
    const hasAir = isNearOne(peak) && middle < RIM.inner * peak;
    return isFloat && peak < MOST_ATTENUATION && !hasSlits && !hasAir ? 'yes' : 'maybe';
  }
  if (!isFloat || peak >= MOST_ATTENUATION) return 'no';
  const isBrighterInside = middle > 1.1 * Math.max(...edges);
  const hasDarkEdge = Math.min(...edges) < RIM.outer * peak && !isNearOne(peak);
  return isBrighterInside || hasDarkEdge ? 'maybe' : 'no';
}

/** Whether the logarithm is still to be taken. `counts` has a profile for every stored frame. */
export function needsLogarithm(
  { params, scan, roles, findings }: Planning,
  counts: Record<'projection' | 'flat', readonly Float32Array[]>,
): boolean {
  const areFlatsOnes = counts.flat.every((profile) => isNearOne(levelOf(profile)));
  if (!params.log || (params.flats ?? params.asFlats) !== undefined || !areFlatsOnes)
    return params.log;
  const frames = spreadOver(roles.inUse('projection'), SAMPLED_FRAMES);
  const profiles = frames.map((frame) => counts.projection[frame]);
  const verdict = looksLogged(profiles, scan.projections.type === 'float32');
  if (verdict === 'maybe') {
    findings.notice(
      'values',
      `${params.input} is darker at its edge than inside. If it is attenuation already, add --no-log.`,
    );
  }
  if (verdict !== 'yes') return true;
  findings.fact('values', 'attenuation', 'inferred', 'air is near 0, and the sample above');
  findings.correction(
    'values',
    `${params.input} is attenuation already, with air near 0, so it is read as with --no-log. ` +
      '--flats 1 takes it as transmission.',
  );
  return false;
}

/** The level of the open beam in a scan without flats, from its first frame or its only sinogram. */
export async function openBeamOf(projections: FrameSource): Promise<number> {
  const frames = upTo(projections.height === 1 ? projections.frames : 1);
  const samples = thinned(await readSamples(projections, frames, upTo(projections.height)));
  const level = quantileOfSorted(samples.filter(Number.isFinite).sort(), OPEN_BEAM_QUANTILE);
  return level > BRIGHTEST_TRANSMISSION ? level : 1;
}

export function noFlatsNotice(input: string, openBeam: number): string {
  return (
    `${input} has no flats: taking its brightest parts, ${Math.round(openBeam)} counts, as the open ` +
    'beam. Give --flats to set it.'
  );
}

export async function guessOpenBeam({ scan, roles, params, findings }: Planning): Promise<number> {
  const level = await openBeamOf(pickFrames(scan.projections, roles.inUse('projection')));
  if (level === 1) {
    findings.fact(
      'values',
      'transmission',
      'inferred',
      'there are no flats, and no value is far above 1',
    );
  } else {
    findings.fact('open beam', `${Math.round(level)} counts`, 'assumed', 'there are no flats');
    findings.notice('references', noFlatsNotice(params.input, level));
  }
  return level;
}
