// A CrystFEL geometry file whose panels are rectangles of one image.
import type { FrameShape, Geometry, Panel, Vector } from '../../../gpu/diffraction/geometry.js';
import { wavelengthOrEnergy } from '../../../gpu/diffraction/parallax.js';
import { geometryOfPanels, panelAt, scaled, swapAxes } from '../../../gpu/diffraction/placement.js';
import { InputError } from '../../common/errors.js';
import type { Span } from '../../common/numbers.js';
import { inKeV, metresIn } from '../../common/units.js';
import type { Setting } from '../frame-file.js';
import { parseDecimal } from '../text/number-list.js';
import type { GeomEntries, Section } from './entries.js';

const TERM = /([+-]?)((?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)?\*?([xyz])/g;
const ELECTRON_KEV = 510.99895;

/** The values at a place in the data file, if it has one. */
export type LookUp = (place: string) => Promise<readonly number[] | undefined>;

export interface Geom {
  /** For the first frame. */
  readonly geometry: Geometry;
  readonly panels: readonly Panel[];
  /** In metres: one for all frames, or one for each. Empty if the file gives none. */
  readonly distances: readonly number[];
  readonly wavelengths: readonly number[];
}

/** Such as `-0.001x +0.9999y`. */
function vectorAt(panel: Section, key: string): Vector {
  const text = panel.text(key)?.toLowerCase().replace(/\s/g, '');
  if (!text || text.replace(TERM, '') !== '')
    throw panel.fault(key, 'must be a direction such as +1.0x -0.01y');
  const vector: Vector = [0, 0, 0];
  for (const [, sign, size = '1', axis] of text.matchAll(TERM)) {
    vector['xyz'.indexOf(axis)] = parseDecimal(sign + size);
  }
  return vector;
}

/** A number with its unit, or the same from a place in the data file. */
async function figureAt(
  section: Section,
  key: string,
  lookUp: LookUp,
): Promise<{ values?: readonly number[]; units?: string; isTyped: boolean } | undefined> {
  const text = section.text(key);
  if (text === undefined) return undefined;
  const typed = /^([+-]?[\d.,]+(?:e[+-]?\d+)?)\s*(\p{L}+)?$/iu.exec(text);
  if (typed) return { values: [parseDecimal(typed[1])], units: typed[2], isTyped: true };
  const [place, units] = text.split(/\s+/);
  return { values: await lookUp(place), units, isTyped: false };
}

async function distancesIn(section: Section, lookUp: LookUp, header: Setting): Promise<number[]> {
  const clen = await figureAt(section, 'clen', lookUp);
  if (!clen) throw section.fault('clen', 'is missing');
  const unit = metresIn(clen.units ?? (clen.isTyped ? 'm' : 'mm'));
  if (unit === undefined) throw section.fault('clen', 'must be in m or mm');
  if (clen.values) return clen.values.map((value) => value * unit);
  if (header.geometry) return [header.geometry.distance];
  throw section.fault(
    'clen',
    `is at ${section.text('clen')}, which the frames do not have. Give it as a number`,
  );
}

async function wavelengthsIn(whole: Section, lookUp: LookUp, header: Setting): Promise<number[]> {
  const [length, energy, voltage] = await Promise.all(
    ['wavelength', 'photon_energy', 'electron_voltage'].map((key) => figureAt(whole, key, lookUp)),
  );
  const keV = (value: number, units = 'eV'): number => inKeV({ values: [value], units }) ?? NaN;
  const ofElectron = (volts: number): number => {
    const kinetic = keV(volts, voltage?.units?.replace(/v$/i, 'eV'));
    return wavelengthOrEnergy(Math.sqrt(kinetic * (kinetic + 2 * ELECTRON_KEV)));
  };
  const found =
    length?.values?.map((value) => value * (metresIn(length.units ?? 'm') ?? NaN)) ??
    energy?.values?.map((value) => wavelengthOrEnergy(keV(value, energy.units))) ??
    voltage?.values?.map(ofElectron);
  if (!found) return header.wavelength === undefined ? [] : [header.wavelength];
  if (found.every((metres) => metres > 1e-13 && metres < 1e-5)) return found;
  throw new InputError(
    `${whole.file} gives a wavelength of ${found[0]} m. Add its unit: A, m, eV or keV.`,
  );
}

export function spanAt(section: Section, axis: 'ss' | 'fs'): Span {
  return { start: section.number(`min_${axis}`), end: section.number(`max_${axis}`) + 1 };
}

function panelOf(section: Section, whole: Section, distance: number): Panel {
  if ([0, 1, 2, 3].some((axis) => /^\d+$/.test(section.text(`dim${axis}`) ?? ''))) {
    throw new InputError(
      `${section.file} has its panels along an axis of their own. Only panels within one image can be read.`,
    );
  }
  const axes = [0, 1, 2, 3].map((axis) => section.text(`dim${axis}`));
  if (axes.indexOf('fs') < axes.indexOf('ss') && axes.includes('fs')) {
    throw section.fault(`dim${axes.indexOf('fs')}`, 'is fs, which must come after ss');
  }
  const pixel = 1 / section.number('res', whole.number('res', NaN));
  if (!(pixel > 0 && pixel < 1))
    throw section.fault('res', 'must be the number of pixels in a metre');
  const [x, y] = ['x', 'y'].map((axis) => pixel * section.number(`corner_${axis}`));
  return panelAt({
    rows: spanAt(section, 'ss'),
    columns: spanAt(section, 'fs'),
    origin: swapAxes([x, y, distance + section.number('coffset', 0)]),
    row: swapAxes(scaled(vectorAt(section, 'ss'), pixel)),
    column: swapAxes(scaled(vectorAt(section, 'fs'), pixel)),
  });
}

/** `header` stands in for figures that the file takes from the frames' headers. A `frame` must hold the panels. */
export async function readGeom(
  { whole, panels: sections }: GeomEntries,
  frame: FrameShape | undefined,
  lookUp: LookUp,
  header: Setting,
): Promise<Geom> {
  const { file } = whole;
  if (sections.length === 0) throw new InputError(`${file} describes no panel.`);
  const moving = ['detector_shift_x', 'detector_shift_y', 'scanv_beamxy'].find((key) =>
    whole.text(key),
  );
  if (moving) throw whole.fault(moving, 'cannot be applied. Add it to the corners of the panels');
  const distances = await distancesIn(
    sections[0].text('clen') ? sections[0] : whole,
    lookUp,
    header,
  );
  const wavelengths = await wavelengthsIn(whole, lookUp, header);
  const panels: Panel[] = [];
  for (const section of sections) {
    const isOwn = section.text('clen') && section.text('clen') !== sections[0].text('clen');
    const [distance] = isOwn ? await distancesIn(section, lookUp, header) : distances;
    panels.push(panelOf(section, whole, distance));
  }
  const [height, width] = (['rows', 'columns'] as const).map((axis) =>
    Math.max(...panels.map((panel) => panel[axis].end)),
  );
  if (frame && (height > frame.height || width > frame.width)) {
    throw new InputError(
      `${file} is for ${height} x ${width} pixels (rows x columns), but the frames have ${frame.height} x ${frame.width}.`,
    );
  }
  const geometry = geometryOfPanels(panels, frame ?? { height, width });
  if (!geometry) throw new InputError(`${file} puts a panel at no distance from the sample.`);
  return {
    geometry: { ...geometry, wavelength: wavelengths.at(0) },
    panels,
    distances,
    wavelengths,
  };
}
