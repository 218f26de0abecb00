// Keeps the latest few stacks open, so that stepping through one costs only the reading.
import { stat } from 'node:fs/promises';
import type { StackInfo } from '../bridge/replies.js';
import type { Source } from '../bridge/requests.js';
import type { FrameSource } from '../common/frame-source.js';
import { framesWithin } from '../common/limits.js';
import { parseLocation } from '../common/location.js';
import { MIB } from '../common/numbers.js';
import { voxelSizeOf } from '../formats/axes.js';
import { Files } from '../formats/files.js';
import { openStack } from '../formats/open-stack.js';
import type { ReadContext } from '../formats/read-context.js';
import { DEFAULT_MEMORY_MIB } from '../jobs/fields.js';
import { naming } from '../system/file-errors.js';
import { Pyramid } from './pyramids.js';
import { storedProjections } from './stored-projections.js';
import { noteFilesBehind, versionOf } from './versions.js';

const MOST_OPEN = 6;
/** Windows lets nobody replace a file that is open, so there an idle stack lets go of its files after so long. */
const IDLE_MS = 1000;
const DECODING_BYTES = 512 * MIB;

export interface OpenStack {
  readonly images: FrameSource;
  readonly info: StackInfo;
  /** Set for a Zarr array. */
  readonly pyramid?: Pyramid;
}

interface Entry {
  readonly context: ReadContext;
  readonly stack: Promise<OpenStack>;
  users: number;
  idle?: NodeJS.Timeout;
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

async function open(context: ReadContext, source: Source): Promise<OpenStack> {
  const { role, paths, channel, mesh, apart, apartIfOdd } = source;
  if (role === 'scan') {
    const { images, ...more } = await storedProjections(context, source);
    return described(images, more);
  }
  const said = new Set<string>();
  const listening = { ...context, notice: (text: string): void => void said.add(text) };
  const stack = await openStack(listening, paths, {
    channel,
    mesh,
    apart,
    apartIfOdd,
    takesColour: role === 'images',
  });
  const { images } = stack;
  const voxelSize = voxelSizeOf(await stack.axes());
  if (role !== 'volume') return described(images, { numbers: images.numbers, voxelSize });
  const pyramid = await Pyramid.of(images);
  const pixelMicrons = voxelSize?.[2] ?? undefined;
  const notices = said.size > 0 ? [...said] : undefined;
  return {
    ...described(images, { voxelSize, pixelMicrons, levels: pyramid?.levels.length, notices }),
    pyramid,
  };
}

function closeOldest(): void {
  for (const [key, { users, context }] of entries) {
    if (entries.size <= MOST_OPEN || users > 0) continue;
    entries.delete(key);
    void context.files.close();
  }
}

/** A file that has changed is opened anew. */
export async function withStack<Result>(
  source: Source,
  work: (stack: OpenStack) => Promise<Result> | Result,
): Promise<Result> {
  const { file } = parseLocation(source.paths[0]);
  await naming('read', file, stat(file));
  const key = JSON.stringify([source, versionOf(file)]);
  let entry = entries.get(key);
  if (!entry) {
    const addInputs = (paths: readonly string[]): void => noteFilesBehind(file, paths);
    const context = { ...newContext(), addInputs };
    entry = { context, stack: open(context, source), users: 0 };
    entry.stack.catch(() => {
      entries.delete(key);
      void context.files.close();
    });
  }
  entries.delete(key);
  entries.set(key, entry);
  entry.users++;
  clearTimeout(entry.idle);
  try {
    return await work(await entry.stack);
  } finally {
    const { files } = entry.context;
    if (--entry.users === 0 && process.platform === 'win32')
      entry.idle = setTimeout(() => void files.close(), IDLE_MS).unref();
    closeOldest();
  }
}
