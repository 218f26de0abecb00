// Judges a volume without a record, as one from another user or an earlier release, by the
// parameters that it holds and by the times of the files.
import { lstatSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../../common/errors.js';
import { framesWithin } from '../../common/limits.js';
import { lengthOf } from '../../common/numbers.js';
import { Files } from '../../formats/files.js';
import type { ReadContext } from '../../formats/read-context.js';
import { naturalOrder } from '../../io/folder.js';
import { mapPaths } from '../../jobs/paths.js';
import { openScan } from '../../jobs/tomography/open-scan.js';
import { chooseAxis } from '../../jobs/tomography/plan/chosen-axis.js';
import { reconstruct } from '../../jobs/tomography/reconstruct/schema.js';
import { slicesOf } from '../../jobs/tomography/reconstruct/slices.js';
import { hasPartialNote } from '../../outputs/partial-note.js';
import { stampsIn } from '../../outputs/records.js';
import { volumeFormat } from '../../outputs/volume/files.js';
import { findForeignSlice, readOwnPages, recordIn } from '../../outputs/volume/own-folder.js';
import { findForeignInZarr, readOwnAttributes } from '../../outputs/volume/zarr/own-folder.js';
import { systemPath } from '../../system/byte-names.js';
import { absolutePath, realPath } from '../../system/paths.js';
import { changedSettings, type Verdict, type VolumeParams } from './volume-settings.js';

const NEXUS_RECORD = '/entry/reconstruction/parameters/json';
/** In pixels. A volume without an account had its centre found in another way. */
const EARLIER_CENTER_TOLERANCE = 0.5;

interface Volume {
  readonly record: Readonly<Record<string, unknown>>;
  /** Of a folder, which unlike a file can lose some unseen. */
  readonly slices?: number;
  readonly writtenAt: number;
}

async function readTiff(path: string): Promise<Volume | undefined> {
  const record = recordIn((await readOwnPages(path))?.[0].description ?? '');
  return record && { record, writtenAt: statSync(path).mtimeMs };
}

async function readFolder(folder: string): Promise<Volume | undefined> {
  const names = Object.keys(stampsIn(folder)).sort(naturalOrder);
  if ((await findForeignSlice(folder, names)) !== undefined) return undefined;
  const first = await readTiff(join(folder, names[0]));
  return first && { ...first, slices: names.length };
}

async function readZarr(folder: string): Promise<Volume | undefined> {
  const own = await readOwnAttributes(folder);
  const names = Object.keys(stampsIn(folder));
  if (!own || (await findForeignInZarr(folder, names)) !== undefined) return undefined;
  return { record: own.parameters, writtenAt: statSync(join(folder, 'zarr.json')).mtimeMs };
}

async function readNexus({ workers }: Files, path: string): Promise<Volume | undefined> {
  const json = await workers
    .run('hdf5', 'readString', path, NEXUS_RECORD)
    .catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
    });
  const record = recordIn(`beambench=${json ?? ''}`);
  return record && { record, writtenAt: statSync(path).mtimeMs };
}

/** Undefined unless beambench has written it, and it is whole. */
function readVolume(files: Files, out: string): Promise<Volume | undefined> {
  const format = volumeFormat(out);
  if (format === 'folder') return readFolder(out);
  if (format === 'zarr') return readZarr(out);
  return format === 'tiff' ? readTiff(out) : readNexus(files, out);
}

/** When the file was last written or moved, or a link or folder on the way to it got its name. */
function changedAt(path: string): number {
  let latest = statSync(systemPath(path)).ctimeMs;
  for (let part = path; part !== dirname(part); part = dirname(part)) {
    const status = lstatSync(systemPath(part));
    // A folder that gains an entry has both its times set, and one that is renamed only this.
    if (status.isSymbolicLink() || status.ctimeMs > status.mtimeMs)
      latest = Math.max(latest, status.ctimeMs);
  }
  return latest;
}

async function judge(files: Files, params: VolumeParams): Promise<Verdict> {
  const volume = await readVolume(files, params.out);
  if (typeof volume?.record.center !== 'number')
    return { clash: 'it is not a whole volume as beambench wrote it' };
  const { record, slices, writtenAt } = volume;
  // It holds the centre that was used, and not whether that was given.
  const asked = params.center === 'auto' ? { ...record, center: 'auto' } : record;
  const otherSettings = changedSettings(mapPaths(reconstruct, asked, realPath), params);
  if (otherSettings) return { clash: otherSettings };

  const inputs: string[] = [];
  const context: ReadContext = {
    files,
    signal: new AbortController().signal,
    addInputs: (paths) => paths.forEach((path) => inputs.push(path)),
    notice: () => undefined,
  };
  const open = await openScan(context, params);
  const newer = inputs.find((path) => changedAt(path) > writtenAt);
  if (newer !== undefined)
    return { clash: `${newer} has changed since, in its contents, place or permissions` };
  const gap = record.partial ?? open.plan.gap;
  if (gap !== undefined || (await hasPartialNote(absolutePath(params.out)))) {
    return { clash: 'it is partial' };
  }
  const wanted = lengthOf(slicesOf(open, params));
  if ((slices ?? wanted) !== wanted) return { clash: `it has ${slices} of ${wanted} slices` };
  const { center, tilt } = chooseAxis(open, open.plan, params);
  const hasAccount = 'account' in record;
  if (!hasAccount && (open.plan.corrects || tilt)) {
    return { clash: 'it was made without the corrections that its scan needs' };
  }
  const tolerance = hasAccount || params.center !== 'auto' ? 0 : EARLIER_CENTER_TOLERANCE;
  if (Math.abs(center - volume.record.center) > tolerance) {
    return { clash: `it was made about the centre ${String(record.center)}, not ${center}` };
  }
  const warning =
    'There is no record of it, so it was judged by its own parameters and file times.';
  return { center: volume.record.center, warnings: [warning] };
}

export async function judgeByContents(params: VolumeParams): Promise<Verdict> {
  const files = new Files(0, framesWithin(params.memory));
  try {
    return await judge(files, params);
  } finally {
    await files.close();
  }
}
