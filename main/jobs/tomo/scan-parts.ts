// Opens any supported input as stacks of projections, darks and flats.
import { basename } from 'node:path';
import { InputError } from '../../../gpu/core/errors.js';
import { allFinished } from '../../../gpu/core/pool.js';
import type { FileStack } from '../../formats/file-stack.js';
import { openSelection } from '../../formats/hdf5/stack.js';
import { parseLocation, type Location } from '../../formats/location.js';
import { sniff } from '../../formats/sniff.js';
import { listTiffs, openTiff, openTiffs } from '../../formats/tiff/stack.js';
import type { Quantity } from '../../formats/units.js';
import type { ReadContext } from '../context.js';

const DARK_NAME = /(^|[^a-z])darks?(fields?)?([^a-z]|$)/i;
const FLAT_NAME = /(^|[^a-z])(flat|white)s?(fields?)?([^a-z]|$)/i;

export interface FlatSeries {
  readonly stack: FileStack;
  /** The number of projections taken before it. */
  readonly after: number;
}

export interface ScanParts {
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
}

async function hdf5Parts(context: ReadContext, location: Location): Promise<ScanParts> {
  const { files } = context;
  const layout = await files.workers.run('hdf5', 'describeScan', location, files.mostFrames);
  const { projections, darks, flats } = layout;
  context.addInputs(layout.files);
  if (layout.moved) context.notice(layout.moved);
  return {
    ...layout,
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

/** Files named as darks or flats are those, unless nothing else is in the folder. */
async function folderParts(context: ReadContext, folder: string): Promise<ScanParts> {
  const paths = await listTiffs(folder);
  context.addInputs(paths);
  const named = (pattern: RegExp): string[] => paths.filter((path) => pattern.test(basename(path)));
  const open = async (chosen: string[]): Promise<FileStack | undefined> =>
    chosen.length > 0 ? openTiffs(context.files, folder, chosen) : undefined;

  const darks = named(DARK_NAME);
  const flats = named(FLAT_NAME).filter((path) => !darks.includes(path));
  const references = new Set([...darks, ...flats]);
  if (references.size === paths.length && (darks.length === 0 || flats.length === 0)) {
    return { projections: await open(paths), flats: [], isBare: true };
  }
  const flatStack = await open(flats);
  return {
    projections: await open(paths.filter((path) => !references.has(path))),
    darks: await open(darks),
    flats: flatStack ? [{ stack: flatStack, after: 0 }] : [],
    isBare: true,
  };
}

export async function openParts(context: ReadContext, input: string): Promise<ScanParts> {
  const location = parseLocation(input);
  const kind = await sniff(location.file);
  if (kind === 'hdf5') return hdf5Parts(context, location);
  if (location.dataset !== undefined) {
    throw new InputError(`${location.file} is not an HDF5 file, so it has no ${location.dataset}.`);
  }
  if (kind === 'folder') return folderParts(context, location.file);
  context.addInputs([location.file]);
  return { projections: await openTiff(context.files, location.file), flats: [], isBare: true };
}
