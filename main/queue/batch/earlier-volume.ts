// Tells whether a volume that is there already is what a batch would make of a scan.
import { statSync } from 'node:fs';
import { scanFilesIn } from '../../formats/scan-folder/find-files.js';
import { chunkFilesOf } from '../../formats/zarr/chunk-files.js';
import { openImage } from '../../formats/zarr/image.js';
import { isNode } from '../../formats/zarr/node.js';
import { stampOf } from '../../io/stamps.js';
import { isAsRecorded, readRecord, type Origin } from '../../outputs/records.js';
import { changedInput } from '../../parts/plan.js';
import { realPath } from '../../system/paths.js';
import { changedSettings, type Verdict, type VolumeParams } from './volume-settings.js';

async function inputsIn(folder: string): Promise<readonly string[]> {
  if (isNode(folder)) return chunkFilesOf((await openImage(folder)).array);
  return (await scanFilesIn(folder)).paths;
}

/** The files that were read, and any that an input folder has gained since. */
async function presentInputs(origin: Origin, params: VolumeParams): Promise<string[]> {
  const folders = [params.input, params.flats, params.darks].filter(
    (path) => typeof path === 'string' && statSync(path, { throwIfNoEntry: false })?.isDirectory(),
  );
  const listed = await Promise.all(folders.map((folder) => inputsIn(String(folder))));
  return [...Object.keys(origin.inputs), ...listed.flat().map((path) => realPath(path))];
}

async function judgeByRecord(origin: Origin, params: VolumeParams): Promise<Verdict> {
  const otherSettings = changedSettings(origin.params, params);
  if (otherSettings) return { clash: otherSettings };
  const stamps = (await presentInputs(origin, params)).map(
    (path) => [path, stampOf(path)] as const,
  );
  const otherInput = changedInput(origin.inputs, Object.fromEntries(stamps));
  const { center, partial } = origin.result as { center: number; partial?: string };
  if (otherInput) return { clash: partial ? `it is partial, and ${otherInput}` : otherInput };
  return { center, warnings: partial ? ['It is partial.', partial] : [] };
}

/** `params` have absolute paths. */
export async function judgeVolume(params: VolumeParams): Promise<Verdict> {
  const record = readRecord(params.out);
  if (record?.origin && isAsRecorded(params.out, record))
    return judgeByRecord(record.origin, params);
  if (record?.origin) return { clash: 'it has been changed or replaced since it was made' };
  const { judgeByContents } = await import('./unrecorded-volume.js');
  return judgeByContents(params);
}
