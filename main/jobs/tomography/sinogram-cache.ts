import { createHash, randomBytes } from 'node:crypto';
import { mkdir, readdir, rename, rm, stat, statfs, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { rowBytes, shapeOf, type FrameSource } from '../../common/frame-source.js';
import { indicesOf, lengthOf, sumOf, upTo, type Span } from '../../common/numbers.js';
import { FileStack } from '../../formats/file-stack.js';
import type { Files } from '../../formats/files.js';
import type { StoredFrame } from '../../formats/frame-file.js';
import { OpenFile } from '../../io/open-file.js';
import { DAY_MS, KEPT_DAYS, removeTemporaries } from '../../outputs/leftovers.js';
import { systemPath } from '../../system/byte-names.js';
import { naming } from '../../system/file-errors.js';

const ENTRY = /^([0-9a-f]{32})-(\d+)-(\d+)\.rows(\.[0-9a-f]+\.partial)?$/;
/** An unfinished entry that nobody has written to for this long has lost its writer. */
const ABANDONED_MS = 3_600_000;

/** Writes bytes at an offset within an entry, which is laid out as [frame][row][column]. */
export type Store = (bytes: Uint8Array, offset: number) => Promise<void>;

interface Entry {
  readonly path: string;
  readonly key: string;
  readonly rows: Span;
  readonly isComplete: boolean;
  readonly bytes: number;
  readonly usedAt: number;
}

/** Changes when the frames do, or any file that holds them. */
async function keyOf(stack: FileStack): Promise<string> {
  const filesOf = (frame: StoredFrame): readonly string[] =>
    frame.kind === 'hdf5' ? frame.dataset.files : [frame.file];
  const hash = createHash('sha256').update(JSON.stringify(shapeOf(stack)));
  hash.update(stack.arrangement);
  for (const frame of stack.stored) {
    hash.update(JSON.stringify(frame.kind === 'hdf5' ? [frame.dataset.path, frame.index] : frame));
  }
  for (const file of new Set(stack.stored.flatMap(filesOf))) {
    const status = stat(systemPath(file), { bigint: true });
    const { size, mtimeNs, ctimeNs } = await naming('read', file, status);
    hash.update(`${file} ${size} ${mtimeNs} ${ctimeNs}`);
  }
  return hash.digest('hex').slice(0, 32);
}

async function entriesIn(folder: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const name of await readdir(folder).catch(() => [])) {
    const match = ENTRY.exec(name);
    const path = join(folder, name);
    const status = match && (await stat(path).catch(() => undefined));
    if (!match || !status) continue;
    const [, key, start, end, partial] = match;
    const rows = { start: Number(start), end: Number(end) };
    entries.push({
      path,
      key,
      rows,
      isComplete: !partial,
      bytes: status.size,
      usedAt: status.mtimeMs,
    });
  }
  return entries;
}

/** The entries that no job has used for so many days, and unfinished ones that have lost their writer. */
export async function unusedEntries(folder: string, days = KEPT_DAYS): Promise<string[]> {
  const isUnused = ({ isComplete, usedAt }: Entry): boolean =>
    Date.now() - usedAt >= (isComplete ? days * DAY_MS : ABANDONED_MS);
  return (await entriesIn(folder)).filter(isUnused).map(({ path }) => path);
}

/** Decoded rows of scans on a local disk, kept between jobs. The least recently used go first. */
export class SinogramCache {
  private room: Promise<number> | undefined;
  private readonly releases: (() => Promise<void>)[] = [];

  constructor(
    private readonly files: Files,
    private readonly folder: string,
    private readonly capBytes: number,
    private readonly onTemporary: (path: string) => void,
  ) {}

  /** The most that one job can store: the cap, or half of the disk's room if that is less. */
  capacity(): Promise<number> {
    return (this.room ??= this.measureRoom());
  }

  /** Lets go of the sources handed out so far, whose disk space an eviction can then free. */
  async release(): Promise<void> {
    for (const release of this.releases.splice(0)) await release();
  }

  private async measureRoom(): Promise<number> {
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      const { bavail, bsize } = await statfs(this.folder);
      const held = sumOf((await entriesIn(this.folder)).map(({ bytes }) => bytes));
      return Math.min(this.capBytes, (bavail * bsize + held) / 2);
    } catch {
      return 0;
    }
  }

  /** A source for rows that an earlier job has left, if there is one. */
  async find(stack: FileStack, rows: Span): Promise<FrameSource | undefined> {
    removeTemporaries(await unusedEntries(this.folder));
    const entries = await entriesIn(this.folder);
    if (entries.length === 0) return undefined;
    const key = await keyOf(stack);
    const entry = entries.find(
      (candidate) =>
        candidate.isComplete &&
        candidate.key === key &&
        candidate.rows.start <= rows.start &&
        candidate.rows.end >= rows.end &&
        candidate.bytes === stack.frames * lengthOf(candidate.rows) * rowBytes(stack),
    );
    // Another process may evict it at this moment.
    return entry && this.open(stack, entry.path, entry.rows).catch(() => undefined);
  }

  /** Makes an entry from what `fill` stores. */
  async add(
    stack: FileStack,
    rows: Span,
    fill: (store: Store) => Promise<void>,
  ): Promise<FrameSource> {
    await this.makeRoom(stack.frames * lengthOf(rows) * rowBytes(stack));
    const path = join(this.folder, `${await keyOf(stack)}-${rows.start}-${rows.end}.rows`);
    const temporary = `${path}.${randomBytes(4).toString('hex')}.partial`;
    this.onTemporary(temporary);
    try {
      const writing = OpenFile.use(temporary, 'wx', async (handle) => {
        await fill((bytes, offset) => handle.write(offset, bytes));
        await handle.flush();
      });
      await naming('write', `the sinogram cache in ${this.folder}`, writing);
      await rename(temporary, path);
    } finally {
      await rm(temporary, { force: true });
    }
    return this.open(stack, path, rows);
  }

  private async open(stack: FileStack, file: string, rows: Span): Promise<FrameSource> {
    this.releases.push(await this.files.keepOpen(file));
    await utimes(file, new Date(), new Date());
    const frames = indicesOf(upTo(stack.frames)).map((frame): StoredFrame => {
      // Where the frame's row 0 would be, were it stored.
      const offset = (frame * lengthOf(rows) - rows.start) * rowBytes(stack);
      return { kind: 'raw', file, offset };
    });
    return new FileStack(this.files, stack.name, stack, frames);
  }

  private async makeRoom(bytes: number): Promise<void> {
    const entries = (await entriesIn(this.folder)).sort((a, b) => a.usedAt - b.usedAt);
    let excess = bytes + sumOf(entries.map((entry) => entry.bytes)) - (await this.capacity());
    for (const entry of entries) {
      if (entry.isComplete && excess > 0) {
        await rm(entry.path, { force: true }).catch(() => undefined);
        excess -= entry.bytes;
      }
    }
  }
}
