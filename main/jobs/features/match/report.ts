import { counted, table } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import type { MatchResult } from './schema.js';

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

export function report(result: MatchResult, facts: Facts): string[] {
  return [
    `${result.matches} of A's ${counted(result.features[0], 'feature')} matched among B's ${result.features[1]}`,
    ...transformLines(result),
    ...wrote(facts),
    took(facts),
  ];
}
