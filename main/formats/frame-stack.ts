// Files, folders and arrays as one list of frames, with what their headers say.
import { InputError } from '../common/errors.js';
import { checkSides } from '../common/limits.js';
import { parseSpan } from '../common/numbers.js';
import { isFolder } from '../system/paths.js';
import type { Axes } from './axes.js';
import { describeEach, readAxes, type Described } from './describe.js';
import { FileSweep } from './file-sweep.js';
import { joinShapes, type FrameFile, type StoredFrame } from './frame-file.js';
import { listImages } from './image-folder.js';
import type { ReadContext } from './read-context.js';

export interface Selection {
  /** A:B, counted through all inputs. */
  readonly frames?: string;
  readonly channel?: number;
  /** A figure to read for each frame; see FrameQuery. */
  readonly counter?: string;
}

/** What the first file's header says, for all of them. */
type Header = Pick<
  FrameFile,
  'format' | 'channels' | 'geometry' | 'wavelength' | 'lowest' | 'dummy'
>;

export interface Stack extends Header {
  readonly images: FileSweep;
  /** How many frames the files announce, whether or not they exist and were chosen. */
  readonly announced: number;
  /** Chosen frames that do not exist. */
  readonly missing: number;
  /** Why the stack is incomplete, if it is. */
  readonly gap?: string;
  /** Whether other files have another geometry or wavelength than the first. */
  readonly geometryVaries: boolean;
  /** The lowest that any file gives. */
  readonly saturation?: number;
  /** The pixels that any file leaves out. */
  readonly mask?: Uint8Array;
  /** For each of `images`; NaN where the header lacks it. */
  readonly counters: readonly number[];
  /** On demand, since it takes another look into the file and most jobs work in pixels. */
  axes(): Promise<Axes>;
}

async function expandFolders(context: ReadContext, inputs: readonly string[]): Promise<string[]> {
  const names: (readonly string[])[] = [];
  for (const input of inputs) {
    const folder = isFolder(input) ? await listImages(input, 'frames') : undefined;
    for (const notice of folder?.notices ?? []) context.notice(notice);
    names.push(folder?.paths ?? [input]);
  }
  return names.flat();
}

/** The masks are merged as they come, so that only one is kept. */
async function describeAll(
  context: ReadContext,
  names: readonly string[],
  { channel = 0, counter }: Selection,
): Promise<{ parts: Described[]; mask?: Uint8Array }> {
  const query = { channel, counter, wantsMask: true, mostFrames: context.files.mostFrames };
  const parts: Described[] = [];
  let merged: Uint8Array | undefined;
  await describeEach(context, names, query, ({ mask, ...part }) => {
    checkSides(part.name, part.shape.height, part.shape.width);
    parts.push(part);
    joinShapes([parts[0], part]);
    merged = merged && mask ? merged.map((flag, pixel) => flag | mask[pixel]) : (merged ?? mask);
  });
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

function gapOf(parts: readonly Described[], kept: number, missing: number): string | undefined {
  const absent = parts.flatMap(({ missingFiles = [] }) => missingFiles);
  if (missing === 0 && absent.length === 0) return undefined;
  const others = absent.length > 1 ? ` and ${absent.length - 1} more are` : ' is';
  const cause =
    absent.length > 0 ? `${absent[0]}${others} missing` : `${missing} frames were never written`;
  return `The sweep is incomplete: ${cause}. The ${kept} frames that exist are used.`;
}

/** The numbers of the wanted frames that exist, and how many do not. */
function select(
  frames: readonly (StoredFrame | undefined)[],
  wanted = ':',
): { numbers: number[]; missing: number } {
  const { start, end } = parseSpan(wanted, frames.length);
  if (start >= frames.length || end > frames.length) {
    throw new InputError(`--frames ${wanted} is outside the sweep's ${frames.length} frames.`);
  }
  const numbers = [...frames.keys()].slice(start, end).filter((number) => frames[number]);
  if (numbers.length === 0) {
    throw new InputError(`None of the frames ${wanted} exists.`, { field: 'frames' });
  }
  return { numbers, missing: end - start - numbers.length };
}

export async function openFrames(
  context: ReadContext,
  inputs: readonly string[],
  selection: Selection,
): Promise<Stack> {
  const { parts, mask } = await describeAll(
    context,
    await expandFolders(context, inputs),
    selection,
  );
  const [first] = parts;
  refuseRepeats(parts);
  context.addInputs([...new Set(parts.flatMap(({ files }) => files))]);
  const moved = parts.find((part) => part.moved !== undefined)?.moved;
  if (moved) context.notice(moved);
  if (selection.channel === undefined && (first.channels ?? 1) > 1) {
    context.notice(
      `${first.name} has ${first.channels} channels; channel 0 is used. See --channel.`,
    );
  }

  const frames = parts.flatMap((part) => part.frames);
  const counters = parts.flatMap((part) =>
    part.frames.map((_, frame) => part.counters?.[frame] ?? NaN),
  );
  const { numbers, missing } = select(frames, selection.frames);
  const gap = gapOf(parts, numbers.length, missing);
  if (gap) context.notice(gap);

  const placement = ({ geometry, wavelength }: Described): string =>
    JSON.stringify([geometry, wavelength]);
  const saturation = parts.reduce(
    (limit, part) => Math.min(limit, part.saturation ?? Infinity),
    Infinity,
  );
  const stored = numbers.map((number) => frames[number] as StoredFrame);
  return {
    images: new FileSweep(context.files, first.name, first.shape, stored, numbers),
    announced: frames.length,
    missing,
    gap,
    format: first.format,
    channels: first.channels,
    geometry: first.geometry,
    wavelength: first.wavelength,
    geometryVaries: parts.some((part) => placement(part) !== placement(first)),
    lowest: first.lowest,
    saturation: saturation < Infinity ? saturation : undefined,
    dummy: first.dummy,
    mask,
    counters: numbers.map((number) => counters[number]),
    axes: () => readAxes(context, first),
  };
}
