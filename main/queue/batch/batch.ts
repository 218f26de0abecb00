import { existsSync, mkdirSync, statSync } from 'node:fs';
import { basename, dirname, extname } from 'node:path';
import * as z from 'zod';
import type { BatchRow } from '../../bridge/runs.js';
import { InputError, messageOf } from '../../common/errors.js';
import { ZARR_NAME } from '../../common/file-names.js';
import { parseLocation } from '../../common/location.js';
import { isNode } from '../../formats/zarr/node.js';
import type { History } from '../../history/history.js';
import { field, text } from '../../jobs/fields.js';
import { parseParams, type JobKind } from '../../jobs/kind.js';
import { withAbsolutePaths } from '../../jobs/paths.js';
import { reconstruct, reconstructFields } from '../../jobs/tomography/reconstruct/schema.js';
import type { Consent } from '../../outputs/consent.js';
import { isAsRecorded, readRecord, stampsIn } from '../../outputs/records.js';
import { isZarrOutput } from '../../outputs/volume/files.js';
import { errorCode, fileError } from '../../system/file-errors.js';
import { absolutePath, realPath } from '../../system/paths.js';
import { adoptOutput } from '../adopt-output.js';
import type { Job } from '../job.js';
import type { JobQueue } from '../queue.js';
import { judgeVolume } from './earlier-volume.js';
import type { VolumeParams } from './volume-settings.js';

const schema = z
  .strictObject(reconstructFields)
  .omit({ input: true, preview: true, saveSettings: true })
  .extend({
    out: field(text(), {
      label: 'Output',
      role: 'output',
      help: "each volume's name, with {name}, {folder}, {parent} or {index} for the scan's own",
      value: 'TEMPLATE',
    }),
  });

/** The options of a batch. It is no job itself: each scan becomes a `reconstruct` job. */
export const batch: JobKind<typeof schema> = {
  summary: 'reconstruct many scans with the same settings, each about its own centre',
  schema,
};

export function fillTemplate(template: string, input: string, index: number): string {
  const file = absolutePath(parseLocation(input).file);
  const isFolder = statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const folderName = isNode(file) ? basename(file).replace(ZARR_NAME, '') : basename(file);
  const values: Record<string, string> = {
    name: isFolder ? folderName : basename(file, extname(file)),
    folder: dirname(file),
    parent: basename(dirname(file)),
    index: String(index + 1).padStart(3, '0'),
  };
  return template.replace(/\{([^{}]*)\}/g, (whole, key: string) => {
    if (Object.hasOwn(values, key)) return values[key];
    throw new InputError(
      `--out has ${whole}, but only {name}, {folder}, {parent} and {index} are known.`,
    );
  });
}

function previewFor(out: string): string {
  const path = absolutePath(out);
  if (isZarrOutput(out)) return path.replace(ZARR_NAME, '_preview.png');
  const stem = /[/\\]$/.test(out) ? path : path.slice(0, -extname(out).length || undefined);
  return `${stem}_preview.png`;
}

/** An empty folder is only a place that has been made ready. */
function isTaken(out: string): boolean {
  return existsSync(out) && Object.keys(stampsIn(out)).length > 0;
}

function volumeNames(template: string, inputs: readonly string[]): string[] {
  const outs = inputs.map((input, index) => fillTemplate(template, input, index));
  const targets = outs.map((out) => realPath(out));
  const scans = new Set(inputs.map((input) => realPath(parseLocation(input).file)));
  targets.forEach((target, index) => {
    const first = targets.indexOf(target);
    if (first !== index) {
      throw new InputError(
        `${inputs[first]} and ${inputs[index]} would both be written to ${target}. ` +
          'Put {name}, {parent} or {index} in --out.',
      );
    }
    if (scans.has(target))
      throw new InputError(`--out gives ${target}, which is one of the scans.`);
  });
  return outs;
}

/** Whether beambench has written the file, and nobody has touched it since. */
async function isOwnPreview(history: History, preview: string): Promise<boolean> {
  await adoptOutput(history, preview);
  return isAsRecorded(preview, readRecord(preview));
}

type Outcome = Omit<BatchRow, 'input' | 'out'>;

/** A volume that is there is either the one that is wanted, or in the way. */
async function skipOrClash(history: History, params: VolumeParams): Promise<Outcome> {
  const { out, preview = '' } = params;
  const verdict = await judgeVolume(params);
  const previews = existsSync(preview) ? [preview] : [];
  if ('clash' in verdict) {
    return {
      status: 'failed',
      warnings: [],
      error: `${out} exists already, but ${verdict.clash}. Move it away, or add --force to replace it.`,
      badInput: true,
      existing: [absolutePath(out), ...previews],
    };
  }
  const latest = await history.latestWith(absolutePath(out)).catch(() => undefined);
  const run = latest?.parameters.input === params.input ? latest : undefined;
  return {
    status: 'skipped',
    center: verdict.center,
    preview: previews.at(0),
    warnings: [...new Set([...verdict.warnings, ...(run?.notices ?? [])])],
    run: run?.id,
  };
}

async function outcomeOf(job: Job<'reconstruct'>): Promise<Outcome> {
  const outcome = await job.outcome;
  const row = { status: outcome.status, warnings: outcome.notices, run: outcome.run };
  if (outcome.status === 'failed') {
    const { error, badInput, existing } = outcome;
    return { ...row, error, badInput, existing };
  }
  if (outcome.status === 'cancelled') return row;
  return { ...row, center: outcome.result.center, preview: job.params.preview };
}

/**
 * Queues a reconstruction for each scan that has none yet. A failure stops only its own scan.
 * `watch` may be called after the batch has been interrupted, and must then cancel the job.
 */
export function runBatch(
  queue: JobQueue,
  history: History,
  inputs: readonly string[],
  given: Readonly<Record<string, unknown>>,
  watch: (job: Job<'reconstruct'>, index: number) => void = (): void => undefined,
  { replaces = [], spares }: Consent = {},
): Promise<BatchRow[]> {
  const common = parseParams(batch, given);
  parseParams(reconstruct, { ...common, input: inputs[0] });
  const outs = volumeNames(common.out, inputs);
  // Judging a volume may take a thread and a scan's memory, so it is done for one at a time.
  let judging: Promise<unknown> = Promise.resolve();

  const run = async (input: string, out: string, index: number): Promise<Outcome> => {
    const preview = previewFor(out);
    const typed = { ...common, input, out, preview };
    const params = withAbsolutePaths(reconstruct, typed) as VolumeParams;
    if (!params.force && !replaces.includes(absolutePath(out)) && isTaken(out)) {
      const judged = judging.then(() => skipOrClash(history, params));
      judging = judged.catch(() => undefined);
      return judged;
    }
    mkdirSync(dirname(absolutePath(out)), { recursive: true });
    // A preview may be left from a volume that has since been deleted, to be made again.
    const isLeft = !params.force && existsSync(preview) && (await isOwnPreview(history, preview));
    const consent = { replaces: isLeft ? [...replaces, preview] : replaces, spares };
    const job = queue.submit('reconstruct', params, consent);
    watch(job, index);
    return outcomeOf(job);
  };

  const rows = inputs.map(async (input, index): Promise<BatchRow> => {
    const out = outs[index];
    try {
      return { input, out, ...(await run(input, out, index)) };
    } catch (error) {
      const failure = fileError('write', out, error);
      const badInput = failure instanceof InputError || errorCode(error) === 'EEXIST';
      return { input, out, status: 'failed', warnings: [], error: messageOf(failure), badInput };
    }
  });
  return Promise.all(rows);
}
