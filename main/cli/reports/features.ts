import type { AlignResult } from '../../jobs/align/schema.js';
import type { MatchResult } from '../../jobs/match/schema.js';
import { counted, table } from '../../text.js';
import { took, wrote, type Reports } from './lines.js';

function transformLines({ model, inliers, residual, homography, motion }: MatchResult): string[] {
  if (!homography || !motion) return [];
  const { dx, dy, rotation, scale } = motion;
  return [
    `${counted(inliers, 'inlier')} of this ${model} transform, ${residual?.toFixed(2)} px from it (RMS):`,
    table(homography.map((row) => ['', ...row.map((entry) => entry.toPrecision(7))])),
    `The middle moves by ${dx.toFixed(2)}, ${dy.toFixed(2)} px, turns by ${rotation.toFixed(2)}° ` +
      `and is scaled by ${scale.toFixed(4)}`,
  ];
}

function largestDrift({ perFrame }: AlignResult): number {
  return perFrame.reduce((most, { dx, dy }) => Math.max(most, Math.hypot(dx ?? 0, dy ?? 0)), 0);
}

export const FEATURE_REPORTS: Reports<'features' | 'match' | 'align'> = {
  features: ({ method, features, width, height, milliseconds }, facts) => [
    `${counted(features, `${method.toUpperCase()} feature`)} in ${width} x ${height} pixels`,
    ...(milliseconds === undefined ? [] : [`Median time ${milliseconds.toFixed(2)} ms`]),
    ...wrote(facts),
    took(facts),
  ],

  match: (result, facts) => [
    `${result.matches} of A's ${counted(result.features[0], 'feature')} matched among B's ${result.features[1]}`,
    ...transformLines(result),
    ...wrote(facts),
    took(facts),
  ],

  align: (result, facts) => [
    `Aligned ${result.shape[0] - result.unaligned.length} of ${counted(result.shape[0], 'frame')} ` +
      `to frame ${result.reference} (${result.model}); the largest drift is ${largestDrift(result).toFixed(2)} px`,
    ...wrote(facts),
    took(facts),
  ],
};
