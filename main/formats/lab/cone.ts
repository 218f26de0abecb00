import { spacingOf } from '../axes.js';
import type { ScanParts } from '../scan-parts.js';

/** In millimetres. */
export interface Cone {
  readonly sourceToAxis: number;
  readonly axisToDetector?: number;
  readonly pixelAtAxis: number;
}

export function coneRecords({
  sourceToAxis,
  axisToDetector,
  pixelAtAxis,
}: Cone): Partial<ScanParts> {
  const pixel = spacingOf(pixelAtAxis, 'mm', "the scan's pixel size at the axis");
  return {
    isCone: true,
    sourceDistance: { values: [sourceToAxis], units: 'mm' },
    distance: { values: [axisToDetector ?? NaN], units: 'mm' },
    pixelSize: { values: [pixelAtAxis], units: 'mm' },
    axes: () => Promise.resolve([undefined, pixel, pixel]),
  };
}
