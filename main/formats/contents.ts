// Tells what an input is for: a scan, a volume, a detector's frames, or profiles.
import { existsSync } from 'node:fs';
import { isArrayName } from '../common/arrays.js';
import { InputError } from '../common/errors.js';
import { stemOf } from '../common/file-names.js';
import { parseLocation } from '../common/location.js';
import type { HeaderReader } from '../io/header-reader.js';
import { isFolder } from '../system/paths.js';
import { NO_AXES, type Axes } from './axes.js';
import { listImages, NoImages } from './image-folder.js';
import { isScannerSettings, settingsIn } from './lab/lab-scan.js';
import { openStack } from './open-stack.js';
import type { ReadContext } from './read-context.js';
import { findScanFiles } from './scan-folder/find-files.js';
import { referencesAmong } from './scan-folder/roles.js';
import { examine, HDF5, TXRM } from './table.js';
import { readTiffAxes } from './tiff/axes.js';
import { readPages } from './tiff/pages.js';
import { openImage } from './zarr/image.js';
import { zarrFolderOf } from './zarr/node.js';

export interface Contents {
  readonly kind: 'scan' | 'volume' | 'frames' | 'profiles';
  /** What shows that. Undefined if nothing does, and the kind is only the likeliest. */
  readonly evidence?: string;
  readonly isColour?: boolean;
}

const HDF5_EVIDENCE: Record<Contents['kind'], string | undefined> = {
  scan: 'it is laid out as Data Exchange or NXtomo, or has image keys',
  volume: 'it is laid out as NXtomoproc',
  profiles: 'it has /entry/data/radial',
  frames: undefined,
};

const LAB_SCAN: Contents = { kind: 'scan', evidence: "it has a lab scanner's settings" };

/** ImageJ's default does not count: it is there for any stack, of projections too. */
function spacedSlices([depth]: Axes): Contents | undefined {
  const isStated = depth?.unit === 'µm' && !depth.isDefault;
  return isStated ? { kind: 'volume', evidence: 'its slices are a length apart' } : undefined;
}

async function ofTiff(reader: HeaderReader, hasPoni: boolean): Promise<Contents> {
  const pages = await readPages(reader, true);
  const [{ description, shape, colours }] = pages;
  if (colours) return { kind: 'frames', isColour: true };
  if (/^beambench=/m.test(description)) return { kind: 'volume', evidence: 'beambench wrote it' };
  const spaced = spacedSlices(await readTiffAxes(reader));
  if (spaced) return spaced;
  if (pages.length > 1 && shape.type === 'float32') return { kind: 'volume' };
  if (/^# Pixel_size/m.test(description)) {
    return { kind: 'frames', evidence: 'it has a Pilatus header' };
  }
  // Marccd and others write TIFF under their own ending.
  return { kind: hasPoni || !/\.tiff?$/i.test(reader.path) ? 'frames' : 'scan' };
}

async function ofHdf5(context: ReadContext, path: string): Promise<Contents> {
  const { kind } = await context.files.workers.run('hdf5', 'classify', parseLocation(path).file);
  if (kind !== 'frames') return { kind, evidence: HDF5_EVIDENCE[kind] };
  // A file that cannot be opened as it is named gets its message from whoever opens it next.
  const quiet = { ...context, notice: (): void => undefined };
  const axes = await openStack(quiet, [path]).then(
    (stack) => stack.axes(),
    () => NO_AXES,
  );
  return spacedSlices(axes) ?? { kind };
}

async function ofZarr(folder: string, hasPoni: boolean): Promise<Contents> {
  const { array, axes, isOwn, pyramid } = await openImage(folder);
  if (isOwn) return { kind: 'volume', evidence: 'beambench wrote it' };
  if (array.frames === 1 || array.isTimeSeries) return { kind: 'frames' };
  const spaced = spacedSlices(axes);
  if (spaced) return spaced;
  if (hasPoni) return { kind: 'frames' };
  return { kind: pyramid || array.type === 'float32' ? 'volume' : 'scan' };
}

async function ofFolder(context: ReadContext, folder: string, hasPoni: boolean): Promise<Contents> {
  if (await settingsIn(folder).catch(() => true)) return LAB_SCAN;
  const scan = await findScanFiles(folder).catch((error: unknown) => {
    if (!(error instanceof InputError) || error instanceof NoImages) throw error;
  });
  if (scan?.elsewhere.length) {
    return { kind: 'scan', evidence: 'it has folders that are named as flats or darks' };
  }
  const own = await listImages(folder, 'frames').catch((error: unknown) => {
    if (!(error instanceof NoImages && scan)) throw error;
  });
  if (!own) return { kind: 'scan' };
  const { darks, flats } = referencesAmong([...own.paths, ...own.companions]);
  const references = new Set([...darks, ...flats]);
  const image = own.paths.find((path) => !references.has(path));
  const first = await contentsOf(context, image ?? own.paths[0], hasPoni);
  if (first.evidence || hasPoni || !scan?.flats.length || !scan.projections.length) return first;
  return { kind: 'scan', evidence: 'some of its files are named as flats' };
}

/** `hasPoni` tells that a calibration lies beside it. */
export async function contentsOf(
  context: ReadContext,
  path: string,
  hasPoni: boolean,
): Promise<Contents> {
  if (isArrayName(path)) return { kind: 'frames' };
  const zarr = zarrFolderOf(path);
  if (zarr !== undefined) return ofZarr(zarr, hasPoni);
  if (isFolder(path)) return ofFolder(context, path, hasPoni);
  return examine(parseLocation(path).file, (format, reader) => {
    if (format === HDF5) return ofHdf5(context, path);
    if (format === TXRM && /\.txm$/i.test(path))
      return { kind: 'volume', evidence: 'it is a TXM file' };
    if (format ? format === TXRM && !/\.xrm$/i.test(path) : isScannerSettings(path))
      return LAB_SCAN;
    return format?.name === 'TIFF' ? ofTiff(reader, hasPoni) : { kind: 'frames' };
  });
}

/** The calibration with an input's own name, if there is one. */
export function poniBeside(path: string): string | undefined {
  const poni = `${stemOf(path)}.poni`;
  return existsSync(poni) ? poni : undefined;
}
