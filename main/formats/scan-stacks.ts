// An input as a scan's stacks of projections, darks and flats.
import { basename } from 'node:path';
import { isArrayName } from '../common/arrays.js';
import { parseLocation, type Location } from '../common/location.js';
import { allFinished } from '../common/pool.js';
import type { Quantity } from '../common/units.js';
import { isFolder } from '../system/paths.js';
import { spacingOf, type Axes } from './axes.js';
import { describeEach, readAxes, type Described } from './describe.js';
import { FileStack } from './file-stack.js';
import { joinShapes, type StoredFrame } from './frame-file.js';
import { openSelection } from './hdf5/stack.js';
import { breakInSeries, listImages, type ImageFolder } from './image-folder.js';
import type { ReadContext } from './read-context.js';
import { examine, HDF5 } from './table.js';

const DARK_NAME = /(^|[^a-z])darks?(fields?)?([^a-z]|$)/i;
const FLAT_NAME = /(^|[^a-z])(flat|white)s?(fields?)?([^a-z]|$)/i;
/** The ESRF's flats, and the median of each series of them. */
const ESRF_FLAT = /^ref\d{4}_\d{4}\.edf/;
const ESRF_MEDIAN_FLAT = /^refHST\d{4}\.edf/;
/** The sum of several darks, or in `darkHST` their mean, which `dark.edf` holds too. */
const ESRF_DARK = /^dark(end|HST)\d*\.edf/;

export interface FlatSeries {
  readonly stack: FileStack;
  /** The number of projections taken before it. */
  readonly after: number;
}

export interface ScanParts {
  readonly format?: string;
  readonly projections?: FileStack;
  readonly darks?: FileStack;
  readonly flats: readonly FlatSeries[];
  /** True for a bare image or stack, of which a single image is a sinogram. */
  readonly isBare: boolean;
  /** Which of a list with an entry for every stored frame belong to the projections. */
  readonly frames?: { readonly stored: number; readonly projections: readonly number[] };
  readonly angles?: Quantity;
  readonly energy?: Quantity;
  readonly distance?: Quantity;
  readonly pixelSize?: Quantity;
  /** Of the projections. */
  readonly axes?: () => Promise<Axes>;
}

async function hdf5Parts(context: ReadContext, location: Location): Promise<ScanParts> {
  const { files } = context;
  const layout = await files.workers.run('hdf5', 'describeScan', location, files.mostFrames);
  const { projections, darks, flats } = layout;
  context.addInputs(layout.files);
  if (layout.moved) context.notice(layout.moved);
  const { values: [size] = [], units } = layout.pixelSize ?? {};
  const pixel = spacingOf(size, units, "the scan's pixel size");
  return {
    ...layout,
    format: HDF5.name,
    axes: () => Promise.resolve([undefined, pixel, pixel]),
    projections: projections && (await openSelection(files, projections)),
    darks: darks && (await openSelection(files, darks)),
    flats: await allFinished(
      flats.map(async (series) => ({
        stack: await openSelection(files, series),
        after: series.after,
      })),
    ),
    isBare: projections !== undefined && projections.dataset.axes.frame === undefined,
    frames: projections && { stored: projections.dataset.frames, projections: projections.frames },
  };
}

/** The files that are darks or flats by their names. Some are `unused`, and no projections either. */
export function referencesAmong(
  paths: readonly string[],
): Record<'darks' | 'flats' | 'unused', string[]> {
  const named = (pattern: RegExp): string[] => paths.filter((path) => pattern.test(basename(path)));
  const darks = named(DARK_NAME);
  const [singles, medians] = [named(ESRF_FLAT), named(ESRF_MEDIAN_FLAT)];
  const flats = named(FLAT_NAME).filter((path) => !darks.includes(path));
  return {
    darks,
    flats: [...flats, ...(medians.length > 0 ? medians : singles)],
    unused: [...named(ESRF_DARK), ...(medians.length > 0 ? singles : [])],
  };
}

/** Images that are all alike, from files or an array. */
async function bareImages(
  context: ReadContext,
  name: string,
  names: readonly string[],
): Promise<Required<Pick<ScanParts, 'projections' | 'axes'>> & Pick<ScanParts, 'format'>> {
  const parts: Described[] = [];
  await describeEach(context, names, { channel: 0, wantsMask: false }, (part) => parts.push(part));
  const stored = parts.flatMap(({ frames }) => frames as StoredFrame[]);
  return {
    format: parts[0].format,
    projections: new FileStack(context.files, name, joinShapes(parts), stored),
    axes: () => readAxes(context, parts[0]),
  };
}

/** All the files of a folder that a scan is read from. */
export async function scanFilesIn(folder: string): Promise<Omit<ImageFolder, 'companions'>> {
  const { paths, companions, notices } = await listImages(folder, 'scan');
  const { darks, flats } = referencesAmong(companions);
  return { paths: [...paths, ...darks, ...flats], notices };
}

/** Files named as darks or flats are those, unless nothing else is in the folder. */
async function folderParts(context: ReadContext, folder: string): Promise<ScanParts> {
  const { paths, notices } = await scanFilesIn(folder);
  for (const notice of notices) context.notice(notice);
  context.addInputs(paths);
  const { darks, flats, unused } = referencesAmong(paths);
  const references = new Set([...darks, ...flats, ...unused]);
  const projections = paths.filter((path) => !references.has(path));
  if (projections.length === 0 && (darks.length === 0 || flats.length === 0)) {
    return { ...(await bareImages(context, folder, paths)), flats: [], isBare: true };
  }
  const doubt = projections.length > 1 && breakInSeries(projections);
  if (doubt) {
    context.notice(
      `The ${projections.length} files in ${folder} are taken as one series, but ${doubt}.`,
    );
  }
  const summed = darks.length === 0 && unused.find((path) => ESRF_DARK.test(basename(path)));
  if (summed) {
    context.notice(
      `${summed} is not used, since it may be a sum of darks. --darks gives their mean.`,
    );
  }
  const open = async (chosen: string[]): Promise<FileStack | undefined> =>
    chosen.length > 0 ? (await bareImages(context, folder, chosen)).projections : undefined;
  const flatStack = await open(flats);
  return {
    ...(projections.length > 0 && (await bareImages(context, folder, projections))),
    darks: await open(darks),
    flats: flatStack ? [{ stack: flatStack, after: 0 }] : [],
    isBare: true,
  };
}

export async function openScanStacks(context: ReadContext, input: string): Promise<ScanParts> {
  if (isFolder(input)) return folderParts(context, input);
  const location = parseLocation(input);
  if (!isArrayName(input)) {
    if (await examine(location.file, (format) => format === HDF5))
      return hdf5Parts(context, location);
    context.addInputs([location.file]);
  }
  return { ...(await bareImages(context, input, [input])), flats: [], isBare: true };
}
