import type { z } from 'zod';
import { isArrayName } from '../../../common/arrays.js';
import { InputError } from '../../../common/errors.js';
import { parseLocation } from '../../../common/location.js';
import { contentsOf, poniBeside } from '../../../formats/contents.js';
import { geomEntries, isGeom } from '../../../formats/crystfel/entries.js';
import { readGeom } from '../../../formats/crystfel/read-geom.js';
import { readProfileAxes } from '../../../formats/hdf5/profile-axes.js';
import { isScannerSettings } from '../../../formats/lab/lab-scan.js';
import { readNpyHeader, readNpyList } from '../../../formats/npy/npy.js';
import { compressionOf } from '../../../formats/pages/decompress.js';
import { readDistortionFile } from '../../../formats/poni/distortion-file.js';
import { distortionNamedIn, readPoni } from '../../../formats/poni/poni.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { examine, startOf, unknownFormat } from '../../../formats/table.js';
import { parseNumberList } from '../../../formats/text/number-list.js';
import { ZARR } from '../../../formats/zarr/describe.js';
import { zarrFolderOf } from '../../../formats/zarr/node.js';
import { readText } from '../../../io/read-text.js';
import { isFolder } from '../../../system/paths.js';
import type { JobContext } from '../../context.js';
import { geometryFacts } from '../../diffraction/plan/geometry-facts.js';
import { scanFields } from '../../tomography/fields.js';
import { figure, read, wavelengthFacts } from './facts.js';
import { inspectFrames, inspectVolume, type Findings } from './images.js';
import { inspectScan } from './scan.js';
import { sweepFields, type Fact, type InspectParams, type InspectResult } from './schema.js';

/** A text file that is larger is no list or calibration, and is not read to find that out. */
const MOST_TEXT_MIB = 16;

async function inspectProfiles(context: ReadContext, input: string): Promise<Findings> {
  const { file } = parseLocation(input);
  const { label, radial, azimuth, frames } = await readProfileAxes(context, file);
  const axes = Object.entries({ frames, azimuths: azimuth, bins: radial }).filter(
    ([, values]) => values,
  );
  const shape = axes.map(([, values]) => values?.length ?? 0);
  const range = `${figure(radial[0])} to ${figure(radial[radial.length - 1])}`;
  const facts = [
    ...read(
      'shape',
      `${shape.join(' x ')} (${axes.map(([name]) => name).join(', ')})`,
      `${file}::/entry/data`,
    ),
    ...read('radial axis', `${label} from ${range}`, `${file}::/entry/data/radial`),
  ];
  return { format: 'HDF5', shape, type: frames ? 'float32' : 'float64', facts };
}

async function inspectCalibration(
  context: ReadContext,
  text: string,
  input: string,
): Promise<InspectResult> {
  const format = isGeom(text) ? 'CrystFEL' : 'PONI';
  const noData = (): Promise<undefined> => Promise.resolve(undefined);
  const named = format === 'PONI' ? distortionNamedIn(text, input) : undefined;
  const file = named === undefined ? undefined : await readDistortionFile(context, named, input);
  const geometry =
    format === 'PONI'
      ? readPoni(text, input, undefined, undefined, file).geometry
      : (await readGeom(geomEntries(text, input), undefined, noData, {})).geometry;
  const facts = [
    ...read('format', format, 'its contents'),
    ...geometryFacts(geometry, input),
    ...wavelengthFacts(geometry.wavelength, input),
    ...(file ? read('distortion', file.path, input) : []),
  ];
  return { kind: 'poni', format, shape: [], type: 'float64', facts };
}

function inspectList(values: readonly number[], input: string, format: string): InspectResult {
  const ends = `${figure(values[0])} to ${figure(values[values.length - 1])}`;
  const facts = [
    ...read('format', format, 'its contents'),
    ...read('values', `${values.length}, from ${ends}`, input),
  ];
  return { kind: 'list', format, shape: [values.length], type: 'float64', facts };
}

/** For a file that is in no format of images. */
async function inspectText(context: ReadContext, input: string): Promise<InspectResult> {
  const text = await readText(input, MOST_TEXT_MIB).catch(() => '');
  if (/^\s*poni1\s*:/im.test(text) || /\.poni$/i.test(input) || isGeom(text))
    return inspectCalibration(context, text, input);
  try {
    return inspectList(parseNumberList(text, input), input, 'text');
  } catch {
    throw new InputError(
      `${unknownFormat(input).message} Nor is it a PONI file or a list of numbers.`,
    );
  }
}

async function isText(input: string): Promise<boolean> {
  if (isArrayName(input) || isFolder(input) || parseLocation(input).dataset !== undefined)
    return false;
  if (zarrFolderOf(input) !== undefined) return false;
  return examine(input, async (format, reader) => !format && !compressionOf(await startOf(reader)));
}

function formatFacts(input: string, { format }: Findings): Fact[] {
  if (format === ZARR) return read('format', format, 'its metadata');
  return read('format', format, isArrayName(input) ? input : 'its first bytes');
}

/** Undefined unless the input is a NumPy file with one axis. */
async function numPyList(input: string): Promise<number[] | undefined> {
  if (!/\.npy$/i.test(input) || isFolder(input)) return undefined;
  return examine(input, async (format, reader) => {
    const isList = format?.name === 'NumPy' && (await readNpyHeader(reader)).shape.length === 1;
    return isList ? readNpyList(reader) : undefined;
  });
}

function givesAny(params: InspectParams, fields: Readonly<Record<string, z.ZodType>>): boolean {
  const isGiven = ([key, type]: [string, z.ZodType]): boolean =>
    key !== 'input' && params[key as keyof InspectParams] !== type.parse(undefined);
  return Object.entries(fields).some(isGiven);
}

export async function run(params: InspectParams, context: JobContext): Promise<InspectResult> {
  const { input } = params;
  if (params.scan ?? givesAny(params, scanFields)) {
    const found = await inspectScan(context, params);
    const kind: Fact = { name: 'kind', value: 'scan', origin: 'typed', source: 'the options' };
    return { kind: 'scan', ...found, facts: [kind, ...formatFacts(input, found), ...found.facts] };
  }
  if (!isScannerSettings(input) && (await isText(input))) return inspectText(context, input);
  const list = await numPyList(input);
  if (list) return inspectList(list, input, 'NumPy');
  const poni = poniBeside(input);
  const contents = await contentsOf(context, input, poni !== undefined);
  // One dataset of a file of profiles is only its images.
  const isPart = parseLocation(input).dataset !== undefined && contents.kind === 'profiles';
  const areFrames = isPart || givesAny(params, sweepFields);
  const { kind, evidence } = areFrames
    ? { kind: 'frames' as const, evidence: undefined }
    : contents;
  let findings: Findings;
  if (kind === 'scan') findings = await inspectScan(context, params);
  else if (kind === 'profiles') findings = await inspectProfiles(context, input);
  else if (kind === 'volume') findings = await inspectVolume(context, input);
  else findings = await inspectFrames(context, params);

  const facts: Fact[] = [
    evidence
      ? { name: 'kind', value: kind, origin: 'inferred', source: evidence }
      : {
          name: 'kind',
          value: kind,
          origin: 'assumed',
          source: 'nothing in it says what it is for',
        },
    ...formatFacts(input, findings),
    ...findings.facts,
  ];
  if (poni && params.poni === undefined) {
    facts.push({
      name: 'calibration',
      value: poni,
      origin: 'inferred',
      source: 'it has the same name; --poni takes it',
    });
  }
  return { kind, ...findings, facts };
}
