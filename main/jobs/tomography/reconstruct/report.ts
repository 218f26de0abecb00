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
  }: ReconstructResult,
  facts: Facts,
): string[] {
  return [
    `Centre ${centers.join(', ')}${centerConfidence === undefined ? '' : ', found automatically'}`,
    `Volume ${shape.join(' x ')}, ${type}${voxelMicrons ? `, voxels of ${voxelMicrons} µm` : ''}`,
    ...(window ? [`Window ${window.low.toPrecision(4)} to ${window.high.toPrecision(4)}`] : []),
    ...wrote(facts),
    took(facts),
  ];
}
