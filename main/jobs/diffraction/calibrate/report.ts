import { FIGURES, type Figure } from '../../../../gpu/diffraction/calibrate/figures.js';
import { counted, table, withError } from '../../../common/text.js';
import { took, wrote, type Facts } from '../../report.js';
import type { CalibrateResult, RingReport } from './schema.js';

const MILLIMETRES = [1000, 'mm'] as const;
const DEGREES = [180 / Math.PI, '°'] as const;
const UNITS: Record<Figure, readonly [number, string]> = {
  distance: MILLIMETRES,
  poni1: MILLIMETRES,
  poni2: MILLIMETRES,
  rot1: DEGREES,
  rot2: DEGREES,
  wavelength: [1e10, 'Å'],
};

export const RING_HEADINGS = [
  'Ring',
  'hkl',
  'd (Å)',
  '2θ (°)',
  'Points',
  'Residual (px)',
  'Offset (px)',
];

/** Each figure's name, and its value in words. */
export function figureRows({
  geometry,
  errors,
  fixed,
  unsettled,
  beam,
  tilt,
}: CalibrateResult): string[][] {
  const rows = FIGURES.map((figure) => {
    const [factor, unit] = UNITS[figure];
    const remark = unsettled.includes(figure)
      ? ', held: the rings do not settle it'
      : fixed.includes(figure)
        ? ', fixed'
        : '';
    return [
      figure,
      `${withError(factor * geometry[figure], factor * (errors[figure] ?? NaN))} ${unit}${remark}`,
    ];
  });
  return [
    ...rows,
    ['beam', `column ${beam[0].toFixed(2)}, row ${beam[1].toFixed(2)}`],
    ['tilt', `${tilt.toFixed(3)} °`],
  ];
}

export function ringRow({
  ring,
  indices,
  spacing,
  twoTheta,
  points,
  residual,
  offset,
}: RingReport): string[] {
  const pixels = [residual, offset].map((value) => Number(value.toFixed(3)).toFixed(3));
  return [
    String(ring),
    indices?.join(' ') ?? '',
    spacing.toFixed(4),
    twoTheta.toFixed(3),
    String(points),
    ...pixels,
  ];
}

export function summaryOf({ rings, residual, precision }: CalibrateResult): string {
  return (
    `${counted(rings.length, 'ring')}, with a residual of ${residual.toPrecision(2)} px. ` +
    `2θ has a standard error of at most ${precision.toPrecision(2)} px on the detector.`
  );
}

export function report(result: CalibrateResult, facts: Facts): string[] {
  return [
    table(figureRows(result)),
    '',
    table([RING_HEADINGS, ...result.rings.map(ringRow)]),
    '',
    summaryOf(result),
    ...wrote(facts),
    took(facts),
  ];
}
