import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, extname, resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../gpu/core/errors.js';
import { fileError } from '../formats/file-errors.js';
import { parseLocation } from '../formats/location.js';
import type { History } from '../history/history.js';
import { field, text } from '../jobs/fields.js';
import type { JobKind } from '../jobs/kind.js';
import { parseParams } from '../jobs/kinds.js';
import { reconstruct, reconstructFields } from '../jobs/reconstruct/schema.js';
import type { Job } from './job.js';
import type { JobQueue } from './queue.js';

const schema = z
  .strictObject(reconstructFields)
  .omit({ input: true, preview: true, saveSettings: true })
  .extend({
    out: field(text(), {
      help: "each volume's name, with {name}, {folder}, {parent} or {index} for the scan's own",
      value: 'TEMPLATE',
    }),
  });

/** The options of a batch. It is no job itself: each scan becomes a `reconstruct` job. */
export const batch: JobKind<typeof schema> = {
  summary: 'reconstruct many scans with the same settings, each about its own centre',
  schema,
};

export interface BatchRow {
  readonly input: string;
  readonly out: string;
  readonly status: 'done' | 'skipped' | 'failed' | 'cancelled';
  readonly center?: number;
  readonly preview?: string;
  readonly warnings: readonly string[];
  readonly error?: string;
  readonly badInput?: boolean;
  readonly run?: number;
}

export function fillTemplate(template: string, input: string, index: number): string {
  const file = resolve(parseLocation(input).file);
  const isFolder = statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const values: Record<string, string> = {
    name: basename(file, isFolder ? '' : extname(file)),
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
  const stem = /[/\\]$/.test(out)
    ? resolve(out)
    : resolve(out).slice(0, -extname(out).length || undefined);
  return `${stem}_preview.png`;
}

/** An output appears only when it is complete, so one that is there is finished. */
function isFinished(out: string): boolean {
  const status = statSync(out, { throwIfNoEntry: false });
  if (!status?.isDirectory()) return status !== undefined;
  return readdirSync(out).some((name) => /^slice_\d+\.tif$/.test(name));
}

function outputsOf(template: string, inputs: readonly string[]): string[] {
  const outs = inputs.map((input, index) => fillTemplate(template, input, index));
  const targets = outs.map((out) => resolve(out));
  targets.forEach((target, index) => {
    const first = targets.indexOf(target);
    if (first !== index) {
      throw new InputError(
        `${inputs[first]} and ${inputs[index]} would both be written to ${target}. ` +
          'Put {name}, {parent} or {index} in --out.',
      );
    }
    if (inputs.some((input) => resolve(parseLocation(input).file) === target)) {
      throw new InputError(`--out gives ${target}, which is one of the scans.`);
    }
  });
  return outs;
}

async function skippedRow(history: History, input: string, out: string): Promise<BatchRow> {
  const earlier = await history.latestWith(resolve(out)).catch(() => undefined);
  const preview = previewFor(out);
  return {
    input,
    out,
    status: 'skipped',
    center: (earlier?.result as { center?: number } | undefined)?.center,
    preview: existsSync(preview) ? preview : undefined,
    warnings: earlier?.notices ?? [],
    run: earlier?.id,
  };
}

async function finishedRow(job: Job<'reconstruct'>, input: string, out: string): Promise<BatchRow> {
  const outcome = await job.outcome;
  const row = { input, out, status: outcome.status, warnings: outcome.notices, run: outcome.run };
  if (outcome.status === 'failed')
    return { ...row, error: outcome.error, badInput: outcome.badInput };
  if (outcome.status === 'cancelled') return row;
  return { ...row, center: outcome.result.center, preview: job.params.preview };
}

/** Queues a reconstruction for each scan that has none yet. A failure stops only its own scan. */
export function runBatch(
  queue: JobQueue,
  history: History,
  inputs: readonly string[],
  given: Readonly<Record<string, unknown>>,
  watch: (job: Job<'reconstruct'>, index: number) => void = (): void => undefined,
): Promise<BatchRow[]> {
  const params = parseParams(batch, given);
  parseParams(reconstruct, { ...params, input: inputs[0] });
  const outs = outputsOf(params.out, inputs);
  const rows = inputs.map(async (input, index): Promise<BatchRow> => {
    const out = outs[index];
    try {
      if (!params.force && isFinished(out)) return skippedRow(history, input, out);
      mkdirSync(dirname(resolve(out)), { recursive: true });
    } catch (error) {
      const { message } = fileError('write', out, error);
      return { input, out, status: 'failed', warnings: [], error: message, badInput: true };
    }
    // A preview may be left from a volume that has since been deleted, to be made again.
    const force = params.force || (existsSync(previewFor(out)) && !existsSync(out));
    const job = queue.submit('reconstruct', {
      ...params,
      input,
      out,
      preview: previewFor(out),
      force,
    });
    watch(job, index);
    return finishedRow(job, input, out);
  });
  return Promise.all(rows);
}
