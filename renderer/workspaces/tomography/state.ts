import { beside } from '../../../main/common/file-names.js';
import { turnName } from '../../../main/common/turn-name.js';
import type { ReconstructResult } from '../../../main/jobs/tomography/reconstruct/schema.js';
import { Documents, type Reader, type Subject } from '../../documents/documents.js';
import type { Made } from '../../documents/results.js';
import { tellOfSetUp } from '../../forms/next-file.js';
import { change } from '../../forms/values.js';
import { onJobDone, workspace } from '../../state.js';
import type { Line, Region } from './measure.js';

export type Step = 'scan' | 'centre' | 'iterations' | 'volume';

/** `others` follow `path` in a volume of several files. */
export interface VolumeFiles extends Made {
  readonly others?: readonly string[];
}

/** What the user has drawn on a volume, or said of it. */
export interface Marks {
  readonly line?: Line;
  readonly region?: Region;
  /** As in `StackInfo`, in place of the file's. */
  readonly voxelSize?: readonly number[];
}

export const documents: Documents = new Documents('tomography', subjectOf);
export const params = documents.form('params', 'reconstruct');
export const step = documents.field<Step>('step', 'scan');
export const volume = documents.field<VolumeFiles>('volume', {});
export const marks = documents.field<Marks>('marks', {}, 'mark');
/** The options of the sweep of centres. */
export const sweepParams = documents.form('sweep', 'center');

export function pathsOf({ path, others = [] }: VolumeFiles): string[] {
  return path === undefined ? [] : [path, ...others];
}

function subjectOf(read: Reader): Subject {
  const { input } = read(params);
  return typeof input === 'string'
    ? { paths: [input], use: 'scan' }
    : { paths: pathsOf(read(volume)), use: 'volume' };
}

export function mark(changes: Marks): void {
  marks.value = { ...marks.value, ...changes };
}

/** The method's options follow from the scan before. */
export function openScan(input: string, tells = true): void {
  const before = params.value;
  documents.open(
    (read) => read(params).input === input,
    () => {
      change(params, { input, out: beside(input, '_volume.tif') });
      if (tells) tellOfSetUp('reconstruct', params, before);
    },
  );
  workspace.value = 'tomography';
}

/** The result of an open scan is shown in that scan's document. */
export function openVolume([path, ...others]: readonly string[]): void {
  documents.open(
    (read) => pathsOf(read(volume)).join() === [path, ...others].join(),
    () => (volume.value = { path, others }),
  );
  step.value = 'volume';
}

/** A scan whose turns were reconstructed apart shows its first. */
export function showReconstruction(out: unknown, result: unknown, run: number | undefined): void {
  const turns = (result as ReconstructResult | undefined)?.centers?.length;
  volume.value = { path: turns === undefined ? String(out) : turnName(String(out), 0, turns), run };
  // A size that was given for the volume before need not be this one's.
  if (marks.value.voxelSize) mark({ voxelSize: undefined });
  step.value = 'volume';
}

onJobDone(({ kind, params: { input, out }, result, run }) => {
  if (kind !== 'reconstruct') return;
  const own = documents.find((read) => read(params).input === input);
  documents.within(own, () => showReconstruction(out, result, run));
});
