// Opens the files of a sweep as one list of frames, with what their headers say.
import { InputError } from '../../../gpu/core/errors.js';
import { cut, upTo } from '../../../gpu/core/numbers.js';
import { allFinished } from '../../../gpu/core/pool.js';
import type { Geometry } from '../../../gpu/diffraction/geometry.js';
import { extremesOf, type ValidRange } from '../../../gpu/diffraction/kernels/batch.js';
import type { StoredFrame } from '../../formats/file-stack.js';
import { FileSweep } from '../../formats/file-sweep.js';
import { listFolder } from '../../formats/folder.js';
import { joinShapes, type FrameFile, type FrameQuery } from '../../formats/frame-file.js';
import { checkFrames } from '../../formats/limits.js';
import { parseLocation } from '../../formats/location.js';
import { kindOf } from '../../formats/sniff.js';
import type { ReadContext } from '../context.js';
import { parseSpan } from '../fields.js';

const IMAGE_FILES = /\.(tiff?|cbf|edf)(\.gz|\.bz2)?$/i;
const FILES_AT_ONCE = 16;

export interface Selection {
  readonly frames?: string;
  readonly channel?: number;
  readonly saturation?: number;
  readonly lowest?: number;
  /** A figure to read for each frame; see FrameQuery. */
  readonly counter?: string;
}

export interface Measurement {
  readonly sweep: FileSweep;
  /** How many frames the files announce, whether or not they exist and were chosen. */
  readonly announced: number;
  /** Chosen frames that do not exist. */
  readonly missing: number;
  /** Why the sweep is incomplete, if it is. */
  readonly gap?: string;
  readonly valid: ValidRange;
  /** From the headers. */
  readonly geometry?: Geometry;
  readonly wavelength?: number;
  readonly geometryVaries: boolean;
  readonly mask?: Uint8Array;
  /** For each frame of `sweep`; NaN where the header lacks it. */
  readonly counters: readonly number[];
}

type Described = FrameFile & { readonly name: string };

async function expandFolders(inputs: readonly string[]): Promise<string[]> {
  const names: string[][] = [];
  for (const input of inputs) {
    const isFolder = (await kindOf(parseLocation(input).file)) === 'folder';
    names.push(isFolder ? await listFolder(input, IMAGE_FILES, 'CBF, TIFF or EDF') : [input]);
  }
  return names.flat();
}

async function describe(
  { files }: ReadContext,
  name: string,
  query: FrameQuery,
): Promise<Described> {
  const location = parseLocation(name);
  if ((await kindOf(location.file)) === 'hdf5') {
    return { name, ...(await files.workers.run('hdf5', 'describeSweep', location, query)) };
  }
  if (location.dataset !== undefined)
    throw new InputError(`${location.file} is not an HDF5 file, and has no datasets.`);
  if (query.channel > 0)
    throw new InputError(`${name} has no channel ${query.channel}, only one image a frame.`);
  return { name, ...(await files.workers.run('images', 'describeImages', name, query)) };
}

/** The masks are merged as they come, so that only one is kept. */
async function describeAll(
  context: ReadContext,
  names: readonly string[],
  query: FrameQuery,
): Promise<{ parts: Described[]; mask?: Uint8Array }> {
  const parts: Described[] = [];
  let merged: Uint8Array | undefined;
  let announced = 0;
  const describeCounted = async (name: string): Promise<Described> => {
    const part = await describe(context, name, query);
    checkFrames(`The input up to ${name}`, (announced += part.frames.length), query.mostFrames);
    return part;
  };
  for (const { start, end } of cut(upTo(names.length), FILES_AT_ONCE)) {
    context.signal.throwIfAborted();
    const group = await allFinished(names.slice(start, end).map(describeCounted));
    for (const { mask, ...part } of group) {
      parts.push(part);
      joinShapes([parts[0], part]);
      merged = merged && mask ? merged.map((flag, pixel) => flag | mask[pixel]) : (merged ?? mask);
    }
  }
  return { parts, mask: merged };
}

/** A pattern such as `*.h5` names a master along with its own data files. */
function refuseRepeats(parts: readonly Described[]): void {
  const linked = new Map(
    parts.flatMap(({ name, files }) => files.slice(1).map((file) => [file, name])),
  );
  const repeated = parts.find(({ name }) => linked.has(name));
  if (!repeated) return;
  throw new InputError(
    `${repeated.name} is already part of ${linked.get(repeated.name)}. Name only the master file.`,
  );
}

/** An integer type's largest value is the detector's marker, or the sign of an overflow. */
function validRange(parts: readonly Described[], selection: Selection): ValidRange {
  const [first] = parts;
  const isFloat = first.shape.type === 'float32';
  const [least, greatest] = extremesOf(first.shape.type);
  const headers = parts.reduce(
    (limit, { saturation = Infinity }) => Math.min(limit, saturation),
    Infinity,
  );
  const lowest = selection.lowest ?? first.lowest ?? (isFloat ? least : 0);
  const highest = Math.min(selection.saturation ?? headers, isFloat ? greatest : greatest - 1);
  if (lowest > highest)
    throw new InputError(
      `No value is valid: the lowest is ${lowest} and the saturation ${highest}.`,
    );
  return { lowest, highest, dummy: first.dummy };
}

function gapOf(parts: readonly Described[], kept: number, missing: number): string | undefined {
  const absent = parts.flatMap(({ missingFiles = [] }) => missingFiles);
  if (missing === 0 && absent.length === 0) return undefined;
  const others = absent.length > 1 ? ` and ${absent.length - 1} more are` : ' is';
  const cause =
    absent.length > 0 ? `${absent[0]}${others} missing` : `${missing} frames were never written`;
  return `The sweep is incomplete: ${cause}. The ${kept} frames that exist are used.`;
}

export async function openMeasurement(
  context: ReadContext,
  inputs: readonly string[],
  selection: Selection,
): Promise<Measurement> {
  const { channel, counter } = selection;
  const names = await expandFolders(inputs);
  const { parts, mask } = await describeAll(context, names, {
    channel: channel ?? 0,
    counter,
    wantsMask: true,
    mostFrames: context.files.mostFrames,
  });
  const [first] = parts;
  refuseRepeats(parts);
  context.addInputs([...new Set(parts.flatMap(({ files }) => files))]);
  const moved = parts.find((part) => part.moved !== undefined)?.moved;
  if (moved) context.notice(moved);
  if (channel === undefined && (first.channels ?? 1) > 1) {
    context.notice(
      `${first.name} has ${first.channels} channels; channel 0 is used. See --channel.`,
    );
  }

  const frames = parts.flatMap((part) => part.frames);
  const counters = parts.flatMap((part) =>
    part.frames.map((_, frame) => part.counters?.[frame] ?? NaN),
  );
  const { start, end } = parseSpan(selection.frames ?? ':', frames.length);
  if (start >= frames.length || end > frames.length) {
    throw new InputError(
      `--frames ${selection.frames} is outside the sweep's ${frames.length} frames.`,
    );
  }
  const numbers = [...frames.keys()].slice(start, end).filter((number) => frames[number]);
  if (numbers.length === 0) throw new InputError(`None of the frames ${selection.frames} exists.`);
  const missing = end - start - numbers.length;
  const gap = gapOf(parts, numbers.length, missing);
  if (gap) context.notice(gap);

  const placement = ({ geometry, wavelength }: Described): string =>
    JSON.stringify([geometry, wavelength]);
  const stored = numbers.map((number) => frames[number] as StoredFrame);
  return {
    sweep: new FileSweep(context.files, first.name, first.shape, stored, numbers),
    announced: frames.length,
    missing,
    gap,
    valid: validRange(parts, selection),
    geometry: first.geometry,
    wavelength: first.wavelength,
    geometryVaries: parts.some((part) => placement(part) !== placement(first)),
    mask,
    counters: numbers.map((number) => counters[number]),
  };
}
