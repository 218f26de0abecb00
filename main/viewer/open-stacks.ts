// Keeps the latest few stacks open, so that stepping through one costs only the reading.
import { stat } from 'node:fs/promises';
import type { FrameSource } from '../../gpu/core/frame-source.js';
import { MIB } from '../../gpu/core/numbers.js';
import type { StackInfo } from '../bridge/replies.js';
import type { Source } from '../bridge/requests.js';
import { naming } from '../formats/file-errors.js';
import { Files } from '../formats/files.js';
import { framesWithin } from '../formats/limits.js';
import { parseLocation } from '../formats/location.js';
import { center } from '../jobs/center/schema.js';
import type { ReadContext } from '../jobs/context.js';
import { DEFAULT_MEMORY_MIB } from '../jobs/fields.js';
import { openImages } from '../jobs/images/open-images.js';
import { parseParams } from '../jobs/kinds.js';
import { openScan } from '../jobs/tomo/open-scan.js';
import { describeVolume } from './identify.js';

const MOST_OPEN = 6;
const DECODING_BYTES = 512 * MIB;

export interface OpenStack {
  readonly images: FrameSource;
  readonly info: StackInfo;
}

interface Entry {
  readonly context: ReadContext;
  readonly stack: Promise<OpenStack>;
  users: number;
}

const entries = new Map<string, Entry>();

function newContext(): ReadContext {
  const ignore = (): void => undefined;
  return {
    files: new Files(DECODING_BYTES, framesWithin(DEFAULT_MEMORY_MIB)),
    signal: new AbortController().signal,
    addInputs: ignore,
    notice: ignore,
  };
}

export async function withContext<Result>(
  work: (context: ReadContext) => Promise<Result>,
): Promise<Result> {
  const context = newContext();
  try {
    return await work(context);
  } finally {
    await context.files.close();
  }
}

function described(images: FrameSource, more: Partial<StackInfo>): OpenStack {
  const { frames, height, width, type } = images;
  return { images, info: { frames, height, width, type, ...more } };
}

async function open(context: ReadContext, { role, paths, channel }: Source): Promise<OpenStack> {
  if (role === 'scan') {
    const { scan, angles, pixelMetres } = await openScan(
      context,
      parseParams(center, { input: paths[0] }),
    );
    const degrees = angles.map((angle) => (angle * 180) / Math.PI);
    return described(scan.projections, {
      angles: degrees,
      pixelMicrons: pixelMetres && 1e6 * pixelMetres,
    });
  }
  const { sweep } = await openImages(context, paths, { channel });
  if (role === 'frames') return described(sweep, { numbers: sweep.numbers });
  return described(sweep, {
    pixelMicrons: (await describeVolume(context, paths[0]))?.voxelMicrons,
  });
}

function closeOldest(): void {
  for (const [key, { users, context }] of entries) {
    if (entries.size <= MOST_OPEN || users > 0) continue;
    entries.delete(key);
    void context.files.close();
  }
}

/** A file that has been replaced is opened anew. */
export async function withStack<Result>(
  source: Source,
  work: (stack: OpenStack) => Promise<Result> | Result,
): Promise<Result> {
  const { file } = parseLocation(source.paths[0]);
  const { ino, mtimeMs } = await naming('read', file, stat(file));
  const key = JSON.stringify([source, ino, mtimeMs]);
  let entry = entries.get(key);
  if (!entry) {
    const context = newContext();
    entry = { context, stack: open(context, source), users: 0 };
    entry.stack.catch(() => {
      entries.delete(key);
      void context.files.close();
    });
  }
  entries.delete(key);
  entries.set(key, entry);
  entry.users++;
  try {
    return await work(await entry.stack);
  } finally {
    entry.users--;
    closeOldest();
  }
}
