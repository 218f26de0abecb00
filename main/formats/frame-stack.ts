// Files, folders and arrays as one list of frames, with what their headers say.
import { InputError } from '../common/errors.js';
import type { FrameSpan } from '../common/frame-span.js';
import { parseLocation } from '../common/location.js';
import { parseSpan } from '../common/numbers.js';
import { isFolder } from '../system/paths.js';
import type { Axes } from './axes.js';
import { readAxes, type Described } from './describe.js';
import { FileSweep } from './file-sweep.js';
import type { FrameFile, Setting, StoredFrame } from './frame-file.js';
import { withoutExtras, type Extras } from './folder-extras.js';
import { listImages } from './image-folder.js';
import type { ReadContext } from './read-context.js';
import { reuse } from './reuse.js';
import { openSweepFiles, type Part } from './sweep-files.js';
import { zarrFolderOf } from './zarr/node.js';

const SCANS_NAMED = 8;

export interface Selection extends Extras {
  /** A:B, counted through all inputs. */
  readonly frames?: string;
  readonly channel?: number;
  /** Takes four axes as a map, whatever the file suggests. */
  readonly mesh?: boolean;
  /** A figure to read for each frame; see FrameQuery. */
  readonly counter?: string;
  readonly takesColour?: boolean;
}

/** What the first file's header says, for all of them. */
type Header = Pick<
  FrameFile,
  'format' | 'channels' | 'mesh' | 'geometry' | 'geometryDoubt' | 'wavelength' | 'lowest' | 'dummy'
>;

export interface Stack extends Header {
  readonly images: FileSweep;
  /** How many frames the files announce, whether or not they exist and were chosen. */
  readonly announced: number;
  /** Set if files after the chosen frames were counted as one frame each, and may have more. */
  readonly mayHoldMore: boolean;
  /** Chosen frames that do not exist. */
  readonly missing: number;
  /** The files that it was given, and those that they lack. */
  readonly namedFiles: readonly string[];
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
  readonly exposures: readonly number[];
  /** For each of `images`. */
  readonly settings: readonly Setting[];
  /** Those of all files that were opened, whether or not their frames were chosen. */
  readonly allSettings: readonly Setting[];
  /** The files that hold `images`. */
  readonly sources: readonly FrameSpan[];
  /** On demand, since it takes another look into the file and most jobs work in pixels. */
  axes(): Promise<Axes>;
}

async function expandFolders(
  context: ReadContext,
  inputs: readonly string[],
  extras: Extras,
): Promise<string[]> {
  const names: (readonly string[])[] = [];
  for (const input of inputs) {
    const holdsImages = isFolder(input) && zarrFolderOf(input) === undefined;
    const folder = holdsImages
      ? await listImages(input, 'frames', (paths) => withoutExtras(context, paths, extras))
      : undefined;
    for (const notice of folder?.notices ?? []) context.notice(notice);
    names.push(folder?.paths ?? [input]);
  }
  return names.flat();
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

function listed(names: readonly string[]): string {
  const more = names.length > SCANS_NAMED ? ` and ${names.length - SCANS_NAMED} more` : '';
  return names.slice(0, SCANS_NAMED).join(', ') + more;
}

/** Says which frames were taken where a file can be read in several ways. */
function noteChoices(context: ReadContext, parts: readonly Part[], selection: Selection): void {
  const [first] = parts;
  const moved = parts.find((part) => part.moved !== undefined)?.moved;
  if (moved) context.notice(moved);
  if (selection.channel === undefined && (first.channels ?? 1) > 1) {
    context.notice(
      `${first.name} has ${first.channels} channels; channel 0 is used. See --channel, or --mesh if it is a map.`,
    );
  }
  for (const { name, scans, otherScans = [] } of parts) {
    const { file } = parseLocation(name);
    const entries = scans?.map((scan) => parseLocation(scan).dataset ?? '');
    if (entries) {
      context.notice(
        `${file} holds ${entries.length} scans, which are taken one after the other: ${listed(entries)}. ` +
          `Name one to take it alone, as in ${name}.`,
      );
    }
    if (otherScans.length === 0) continue;
    context.notice(
      `${file} also holds images in ${listed(otherScans)}, which are not used. ` +
        `Name one to take it, as in ${file}::${otherScans[0]}.`,
    );
  }
}

/** What each file says of each of its frames, by the frame's number in the sweep. */
function byFrame<Value>(
  parts: readonly Part[],
  valueOf: (part: Part, frame: number) => Value,
): (Value | undefined)[] {
  const values: (Value | undefined)[] = [];
  for (const part of parts) {
    while (values.length < part.first) values.push(undefined);
    for (let frame = 0; frame < part.frames.length; frame++) values.push(valueOf(part, frame));
  }
  return values;
}

function settingsIn(part: Described): readonly Setting[] {
  return part.settings ?? [part];
}

async function openNamed(
  context: ReadContext,
  names: readonly string[],
  selection: Selection,
): Promise<Stack> {
  const { channel, counter, mesh = channel === undefined ? undefined : false } = selection;
  const { mostFrames } = context.files;
  const { parts, unopened, last, mask } = await openSweepFiles(
    context,
    names,
    {
      channel: channel ?? 0,
      mesh,
      counter,
      wantsMask: true,
      mostFrames,
      takesColour: selection.takesColour,
    },
    parseSpan(selection.frames ?? ':', Infinity),
  );
  const [first] = parts;
  refuseRepeats(parts);
  context.addInputs([...new Set([...parts.flatMap(({ files }) => files), ...unopened])]);
  noteChoices(context, parts, selection);
  if (selection.mesh && !first.mesh) {
    throw new InputError(`--mesh needs HDF5 data of four axes, which ${first.name} does not hold.`);
  }

  const frames = byFrame(parts, (part, frame) => part.frames[frame]);
  const { numbers, missing } = select(frames, selection.frames);
  const gap = gapOf(parts, numbers.length, missing);
  if (gap) context.notice(gap);

  const owners = byFrame(parts, (part) => part) as Part[];
  const chosen = <Value>(valueOf: (part: Part, frame: number) => Value): Value[] =>
    numbers.map((number) => valueOf(owners[number], number - owners[number].first));
  const placement = ({ geometry, wavelength }: Described): string =>
    JSON.stringify([geometry, wavelength]);
  const saturation = parts.reduce(
    (limit, part) => Math.min(limit, part.saturation ?? Infinity),
    Infinity,
  );
  const stored = numbers.map((number) => frames[number] as StoredFrame);
  const areSingle = parts.every((part) => part.frames.length === 1);
  const shape = { ...first.shape, fromInt64: parts.every((part) => part.shape.fromInt64) };
  return {
    images: new FileSweep(context.files, first.name, shape, stored, numbers),
    announced: frames.length + unopened.length,
    mayHoldMore: unopened.length > 0 && !areSingle,
    missing,
    namedFiles: [
      ...names.map((name) => parseLocation(name).file),
      ...parts.flatMap(({ missingFiles = [] }) => missingFiles),
    ],
    gap,
    format: first.format,
    channels: first.channels,
    mesh: parts.length === 1 ? first.mesh : undefined,
    geometry: first.geometry,
    geometryDoubt: first.geometryDoubt,
    wavelength: first.wavelength,
    geometryVaries: parts.some((part) => placement(part) !== placement(first)),
    settings: chosen((part, frame) => part.settings?.[frame] ?? part),
    allSettings: [...parts, ...(last ? [last] : [])].flatMap(settingsIn),
    lowest: first.lowest,
    saturation: saturation < Infinity ? saturation : undefined,
    dummy: first.dummy,
    mask,
    counters: chosen((part, frame) => part.counters?.[frame] ?? NaN),
    exposures: chosen(
      ({ exposures }, frame) => exposures?.[exposures.length > 1 ? frame : 0] ?? NaN,
    ),
    sources: [...new Set(chosen((part) => part))].map((part) => ({
      file: part.name,
      first: part.first,
      frames: part.frames.length,
    })),
    axes: () => readAxes(context, first),
  };
}

export async function openFrames(
  context: ReadContext,
  inputs: readonly string[],
  selection: Selection,
): Promise<Stack> {
  const names = await expandFolders(context, inputs, selection);
  // A caller's selection may be all of a job's options.
  const { frames, channel, mesh, counter, takesColour } = selection;
  const chosen = { frames, channel, mesh, counter, takesColour };
  const open = (own: ReadContext): Promise<Stack> => openNamed(own, names, chosen);
  return reuse(context, ['frames', names, chosen], open, ({ namedFiles }) => namedFiles);
}
