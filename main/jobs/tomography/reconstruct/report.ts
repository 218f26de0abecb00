import { counted } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import type { ReconstructResult } from './schema.js';

export function report(
  {
    center,
    centers = [center],
    centerConfidence,
    shape,
    type,
    voxelMicrons,
    window,
    residuals,
  }: ReconstructResult,
  facts: Facts,
): string[] {
  return [
    `Centre ${centers.join(', ')}${centerConfidence === undefined ? '' : ', found automatically'}`,
    `Volume ${shape.join(' x ')}, ${type}${voxelMicrons ? `, voxels of ${voxelMicrons} µm` : ''}`,
    ...(window ? [`Window ${window.low.toPrecision(4)} to ${window.high.toPrecision(4)}`] : []),
    ...(residuals
      ? [
          `Residual ${Number((100 * residuals[residuals.length - 1]).toPrecision(3))}% of the data after ${counted(residuals.length, 'iteration')}`,
        ]
      : []),
    ...wrote(facts),
    took(facts),
  ];
}
