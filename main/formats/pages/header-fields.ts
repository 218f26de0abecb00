// What the text headers of Pilatus and EDF files say about a frame.
import type { Geometry } from '../../../gpu/diffraction/geometry.js';
import { alignedGeometry } from '../../../gpu/diffraction/placement.js';
import { metresIn } from '../../common/units.js';
import type { FrameFile, Setting } from '../frame-file.js';
import type { Fields } from './page.js';

const NUMBER = /[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/gi;
/** As in `0,25 m`. */
const LONE_DECIMAL_COMMA = /^([+-]?\d+),(?=\d[^,.]*$)/;

/** The keys under which each common figure may stand. */
const COUNTER_KEYS: Readonly<Record<string, readonly string[]>> = {
  exposure: ['exposure_time', 'exposuretime', 'count_time', 'acq_expo_time'],
  monitor: ['monitor', 'mon', 'intensity1', 'flux'],
};

/** From lines such as `# Exposure_time 0.019 s`. */
export function pilatusFields(text: string): Fields {
  const lines = text.matchAll(/^#[ \t]*(\w+)[ \t:=]*(.*)$/gm);
  return new Map([...lines].map(([, key, value]) => [key.toLowerCase(), value.trim()]));
}

/** Headers are read byte by byte, so that a µ or an Å in UTF-8 has come apart. */
function textAt(fields: Fields, key: string): string {
  const text = fields.get(key) ?? '';
  return text.replace(/[\xc2\xc3\xce][\x80-\xbf]/g, (pair) =>
    Buffer.from(pair, 'latin1').toString(),
  );
}

function numbersIn(text: string): number[] {
  return text.match(NUMBER)?.map(Number) ?? [];
}

function numbersAt(fields: Fields, key: string): number[] {
  const text = textAt(fields, key).replace(LONE_DECIMAL_COMMA, '$1.');
  return numbersIn(text);
}

/** In metres, whatever unit follows the numbers. */
function lengthsAt(fields: Fields, key: string, usualUnit: string): number[] {
  const unit = metresIn(/[\d.]\s*(\p{L}+)$/u.exec(textAt(fields, key))?.[1] ?? usualUnit);
  return numbersAt(fields, key).map((value) => value * (unit ?? NaN));
}

function pilatusGeometry(fields: Fields): Geometry | undefined {
  // Which way the arm swings depends on the beamline.
  if (numbersAt(fields, 'detector_2theta')[0]) return undefined;
  const [pixel2, pixel1] = lengthsAt(fields, 'pixel_size', 'm');
  const [distance] = lengthsAt(fields, 'detector_distance', 'm');
  const [beamColumn, beamRow] = numbersIn(textAt(fields, 'beam_xy'));
  return alignedGeometry({ pixel1, pixel2, distance, beamRow, beamColumn });
}

function edfGeometry(fields: Fields): Geometry | undefined {
  if ([1, 2, 3].some((axis) => numbersAt(fields, `detectorrotation_${axis}`)[0])) return undefined;
  const beam = (axis: number): number =>
    numbersAt(fields, `center_${axis}`)[0] - (numbersAt(fields, `offset_${axis}`)[0] ?? 0);
  return alignedGeometry({
    pixel1: lengthsAt(fields, 'psize_2', 'm')[0],
    pixel2: lengthsAt(fields, 'psize_1', 'm')[0],
    distance: lengthsAt(fields, 'sampledistance', 'm')[0],
    beamRow: beam(2),
    beamColumn: beam(1),
  });
}

export function readHeader(
  fields: Fields,
): Pick<FrameFile, 'geometry' | 'wavelength' | 'saturation' | 'dummy'> {
  const ifPositive = (value: number | undefined): number | undefined =>
    value && value > 0 ? value : undefined;
  // A dummy of 0 means that there is none.
  const [dummy = 0] = numbersAt(fields, 'dummy');
  const [margin = 0] = numbersAt(fields, 'ddummy');
  return {
    geometry: pilatusGeometry(fields) ?? edfGeometry(fields),
    wavelength: ifPositive(lengthsAt(fields, 'wavelength', 'm').at(0)),
    saturation: ifPositive(numbersAt(fields, 'count_cutoff').at(0)),
    dummy: Math.abs(dummy) > margin ? [dummy - margin, dummy + margin] : undefined,
  };
}

/** From row to row, and from column to column. */
function pixelMetresIn(fields: Fields): number[] | undefined {
  const pilatus = lengthsAt(fields, 'pixel_size', 'm').toReversed();
  const edf = ['psize_2', 'psize_1'].flatMap((key) => lengthsAt(fields, key, 'm'));
  return [pilatus, edf].find((sizes) => sizes.length === 2);
}

/** All that a file's headers say. `fieldsOf` gives those of each of its `count` images. */
export function headerFacts(
  count: number,
  fieldsOf: (image: number) => Fields,
  counter: string | undefined,
): Partial<FrameFile> {
  const first = fieldsOf(0);
  const each = <Value>(read: (fields: Fields) => Value): Value[] =>
    Array.from({ length: count }, (_, image) => read(fieldsOf(image)));
  const settingOf = (fields: Fields): Setting => {
    const { geometry, wavelength } = readHeader(fields);
    return { geometry, wavelength };
  };
  const exposure = (fields: Fields): number => counterOf(fields, 'exposure');
  const counters = counter === undefined ? [] : each((fields) => counterOf(fields, counter));
  const header = readHeader(first);
  return {
    ...header,
    settings: count > 1 && (header.geometry ?? header.wavelength) ? each(settingOf) : undefined,
    exposures: exposure(first) > 0 ? each(exposure) : undefined,
    pixelMetres: pixelMetresIn(first),
    counters: counters.some(Number.isFinite) ? counters : undefined,
  };
}

/** NaN if the header does not have it. */
export function counterOf(fields: Fields, name: string): number {
  const keys = Object.hasOwn(COUNTER_KEYS, name) ? COUNTER_KEYS[name] : [name.toLowerCase()];
  return keys.flatMap((key) => numbersAt(fields, key)).at(0) ?? NaN;
}
