// The mean of a full turn's projections mirrors itself about the axis, however the rays run.
import { indicesOf, meanOf, sumOf, upTo } from '../../../main/common/numbers.js';
import { angleCoverage } from '../angle-weights.js';
import { derivativeOf, weightedSum, withoutSpecks } from './filters.js';
import { fitLine, type FittedLine, type Point } from './fit-line.js';
import type { Sinograms } from './sinograms.js';

/** This share of a band's detail counts against every centre, so that a narrow overlap cannot win. */
const RESERVE = 0.05;
/** A band counts if it mirrors itself so well, and the best line must score so many times any other. */
const LEAST = { match: 0.3, lead: 1.25 };
/** In columns: the deviation of a band's centre, at the least and with a match of 0.7. */
const DEVIATION = { least: 0.02, usual: 0.3 };
/** In half columns: how far from the line a band's own centre may be. */
const REACH = 4;

export interface MirrorLine extends FittedLine {
  readonly match: number;
  readonly isClear: boolean;
}

/** For each half column as the centre, from -1 to 1. */
function matchesOf(mean: Float32Array): Float32Array {
  const slopes = derivativeOf(withoutSpecks(mean), 1);
  const reserve = RESERVE * sumOf(slopes.map((slope) => slope ** 2));
  return new Float32Array(2 * mean.length - 1).map((_, twice) => {
    let [product, squares] = [0, 0];
    const last = Math.min(twice, mean.length - 1);
    for (let column = twice - last; column <= last; column++) {
      product -= slopes[column] * slopes[twice - column];
      squares += slopes[column] ** 2;
    }
    return ((1 + RESERVE) * product) / (squares + reserve) || 0;
  });
}

function peakNear(
  matches: Float32Array,
  twice: number,
  height: number,
): (Point & { match: number })[] {
  const near = indicesOf({ start: twice - REACH, end: twice + REACH + 1 });
  const peak = near.reduce((best, at) => (matches[at] > matches[best] ? at : best), twice);
  const [before, match, after] = [matches[peak - 1], matches[peak], matches[peak + 1]];
  if (!(match > LEAST.match && match >= before && match >= after)) return [];
  const center = (peak + ((before - after) / (before - 2 * match + after) || 0) / 2) / 2;
  const variance = DEVIATION.least ** 2 + DEVIATION.usual ** 2 * Math.max(match ** -2 - 1, 0);
  return [{ center, variance, height, match }];
}

/** The bands run square to an axis of that slope. Undefined if none mirrors itself. */
export function mirrorLineOfMean(
  { width, angles, bands }: Sinograms,
  slope: number,
  [first, last]: readonly number[] = [0, width - 1],
): MirrorLine | undefined {
  const weights = [...angleCoverage(angles, 2 * Math.PI).weights];
  const matches = bands.map(({ profiles }) => matchesOf(weightedSum(profiles, weights)));
  const placeIn = (band: number, twice: number): number =>
    Math.round(twice + 2 * slope * bands[band].height);
  const lines = indicesOf({ start: Math.ceil(2 * first), end: Math.floor(2 * last) + 1 }).map(
    (twice) => ({
      twice,
      score: sumOf(matches.map((own, band) => own[placeIn(band, twice)] ?? 0)),
    }),
  );
  const isPeak = ({ score }: { score: number }, at: number): boolean =>
    indicesOf(upTo(2 * REACH + 1)).every((near) => !(lines[at + near - REACH]?.score > score));
  const peaks = lines.filter(isPeak).sort((a, b) => b.score - a.score);
  const best = peaks.at(0);
  if (!best) return undefined;
  const points = bands.flatMap(({ height }, band) =>
    peakNear(matches[band], placeIn(band, best.twice), height),
  );
  if (points.length === 0) return undefined;
  const rival = peaks.find(({ twice }) => Math.abs(twice - best.twice) > REACH);
  return {
    ...fitLine(points, slope),
    match: Math.min(meanOf(points.map(({ match }) => match)), 1),
    isClear: best.score > LEAST.lead * (rival?.score ?? 0),
  };
}
