// The CrystFEL geometry file that goes with a CXI file of hits.
import type { FrameShape, Geometry, Panel, Vector } from '../../../gpu/diffraction/geometry.js';
import type { ValidRange } from '../../../gpu/diffraction/kernels/batch.js';
import { wavelengthOrEnergy } from '../../../gpu/diffraction/parallax.js';
import { planeOf, scaled, sum, swapAxes } from '../../../gpu/diffraction/placement.js';
import { upTo } from '../../common/numbers.js';

/** Where a CXI file has what CrystFEL reads. */
export const CXI_PLACES = {
  data: '/entry_1/data_1/data',
  peaks: '/entry_1/result_1',
  mask: '/entry_1/instrument_1/detector_1/mask',
  distance: '/entry_1/instrument_1/detector_1/distance',
  wavelength: '/entry_1/instrument_1/source_1/wavelength',
};

export interface GeomFacts extends FrameShape {
  readonly geometry: Geometry;
  readonly gain: number;
  /** Set if invalid pixels keep their values in the data. */
  readonly valid?: ValidRange;
  /** Which figures differ from hit to hit, and so are read from the data file. */
  readonly varies: { readonly distance: boolean; readonly wavelength: boolean };
}

function figure(value: number): string {
  return String(Number(value.toFixed(9)) || 0);
}

function direction(vector: Vector): string {
  const terms = vector.map(
    (part, axis) => `${part < 0 ? '-' : '+'}${Math.abs(part).toFixed(9)}${'xyz'[axis]}`,
  );
  return terms.join(' ');
}

function panelLines(panel: Panel, name: string, { pixel2, distance }: Geometry): string[] {
  const { rows, columns, origin, row, column } = panel;
  const inPixels = (vector: Vector): Vector => scaled(swapAxes(vector), 1 / pixel2);
  const corner = sum(origin, scaled(row, rows.start), scaled(column, columns.start));
  const entries = {
    min_fs: columns.start,
    max_fs: columns.end - 1,
    min_ss: rows.start,
    max_ss: rows.end - 1,
    fs: direction(inPixels(column)),
    ss: direction(inPixels(row)),
    corner_x: figure(inPixels(corner)[0]),
    corner_y: figure(inPixels(corner)[1]),
    coffset: figure(corner[2] - distance),
  };
  return ['', ...Object.entries(entries).map(([key, value]) => `${name}/${key} = ${value}`)];
}

export function formatGeom(facts: GeomFacts): string {
  const { geometry, height, width, gain, valid, varies } = facts;
  const whole = { ...planeOf(geometry, facts), rows: upTo(height), columns: upTo(width) };
  const electronVolts = 1000 * wavelengthOrEnergy(geometry.wavelength ?? NaN);
  const dummy = valid?.dummy;
  const lines = [
    '; Written by beambench. Index with --peaks=cxi.',
    varies.wavelength
      ? `wavelength = ${CXI_PLACES.wavelength} m`
      : `photon_energy = ${electronVolts.toFixed(4)} eV`,
    `clen = ${varies.distance ? CXI_PLACES.distance : figure(geometry.distance)} m`,
    `res = ${figure(1 / geometry.pixel2)}`,
    `adu_per_photon = ${gain}`,
    `data = ${CXI_PLACES.data}`,
    'dim0 = %',
    'dim1 = ss',
    'dim2 = fs',
    `peak_list = ${CXI_PLACES.peaks}`,
    'peak_list_type = cxi',
    `mask0_data = ${CXI_PLACES.mask}`,
    'mask0_goodbits = 0x0',
    'mask0_badbits = 0xffff',
    ...(valid ? [`flag_lessthan = ${valid.lowest}`, `flag_morethan = ${valid.highest}`] : []),
    ...(dummy ? [`flag_equal = ${Math.round((dummy[0] + dummy[1]) / 2)}`] : []),
    ...(geometry.panels ?? [whole]).flatMap((panel, index) =>
      panelLines(panel, `panel${index}`, geometry),
    ),
  ];
  return lines.map((line) => `${line}\n`).join('');
}
