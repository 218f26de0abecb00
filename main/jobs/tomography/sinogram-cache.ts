import { createHash, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, statfs, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { rowBytes, shapeOf, type FrameSource } from '../../common/frame-source.js';
import { clamp, indicesOf, lengthOf, MIB, sumOf, upTo, type Span } from '../../common/numbers.js';
import { allFinished } from '../../common/pool.js';
import { FileStack } from '../../formats/file-stack.js';
import type { Files } from '../../formats/files.js';
import type { StoredFrame } from '../../formats/frame-file.js';
import { chunkFilesOf } from '../../formats/zarr/chunk-files.js';
import type { Place } from '../../formats/workers/copy-frames.js';
import { flushFile } from '../../io/flush.js';
import { OpenFile } from '../../io/open-file.js';
import { DAY_MS, KEPT_DAYS, removeTemporaries } from '../../outputs/leftovers.js';
import { systemPath } from '../../system/byte-names.js';
import { naming } from '../../system/file-errors.js';

const ENTRY = /^([0-9a-f]{32})-(\d+)-(\d+)(?:-(\d+)of(\d+))?\.rows(\.[0-9a-f]+\.partial)?$/;
/** Most systems let one thread at a time write to a file, so a large scan is dealt out, frame by frame, to several. */
const SHARDS = { most: 16, leastBytes: 64 * MIB };
/** An unfinished entry that nobody has written to for this long has lost its writer. */
const ABANDONED_MS = 3_600_000;

/** Writes bytes at an offset within an entry, which is laid out as [frame][row][column]. */
export type Store = (bytes: Uint8Array, offset: number) => Promise<void>;

/** Where a frame's first row of an entry is, for those who write it themselves. */
export type PlaceOf = (frame: number) => Place;

/** One file. */
interface Entry {
  readonly path: string;
  readonly key: string;
  readonly rows: Span;
  readonly shard: number;
  readonly shards: number;
  readonly isComplete: boolean;
  readonly bytes: number;
  readonly usedAt: number;
}

function placeOfFrame(frame: StoredFrame): unknown {
  if (frame.kind === 'zarr') return [frame.file, frame.array.order, frame.index];
  return frame.kind === 'hdf5' ? [frame.dataset.path, frame.index] : frame;
}

function filesHolding(frames: readonly StoredFrame[]): Set<string> {
  const files = frames.flatMap((frame) =>
    frame.kind === 'hdf5' ? frame.dataset.files : frame.file,
  );
  const arrays = new Set(frames.flatMap((frame) => (frame.kind === 'zarr' ? frame.array : [])));
  return new Set(
    files.concat([...arrays].flatMap((array) => [array.file, ...chunkFilesOf(array)])),
  );
}

/** Changes when the frames do, or any file that holds them. */
async function keyOf(stack: FileStack): Promise<string> {
  const hash = createHash('sha256').update(JSON.stringify(shapeOf(stack)));
  hash.update(stack.arrangement);
  for (const frame of stack.stored) hash.update(JSON.stringify(placeOfFrame(frame)));
  for (const file of filesHolding(stack.stored)) {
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
    const [, key, start, end, shard = '0', shards = '1', partial] = match;
    const rows = { start: Number(start), end: Number(end) };
    entries.push({
      path,
      key,
      rows,
      shard: Number(shard),
      shards: Number(shards),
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

function placesIn(files: readonly string[], frameBytes: number): PlaceOf {
  return (frame) => ({
    file: files[frame % files.length],
    position: Math.floor(frame / files.length) * frameBytes,
  });
}

function storeAt(placeOf: PlaceOf, frameBytes: number): Store {
  return async (bytes, offset) => {
    for (let done = 0; done < bytes.length;) {
      const within = (offset + done) % frameBytes;
      const { file, position } = placeOf((offset + done - within) / frameBytes);
      const piece = bytes.subarray(done, done + frameBytes - within);
      await OpenFile.use(file, 'r+', (handle) => handle.write(position + within, piece));
      done += piece.length;
    }
  };
}

/** The files of the first whole set of shards, in order. */
function wholeSet(entries: readonly Entry[], stack: FileStack): Entry[] | undefined {
  const sets = entries.map(({ rows, shards }) =>
    entries
      .filter((own) => own.rows.start === rows.start && own.rows.end === rows.end)
      .filter((own) => own.shards === shards)
      .sort((a, b) => a.shard - b.shard),
  );
  const bytesOf = ({ rows, shard, shards }: Entry): number =>
    Math.ceil((stack.frames - shard) / shards) * lengthOf(rows) * rowBytes(stack);
  return sets.find(
    (set) => set.length === set[0].shards && set.every((own) => own.bytes === bytesOf(own)),
  );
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
    private readonly leastShardBytes = SHARDS.leastBytes,
  ) {}

  /** For messages. */
  get name(): string {
    return `the sinogram cache in ${this.folder}`;
  }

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
    const covering = entries.filter(
      (entry) =>
        entry.isComplete &&
        entry.key === key &&
        entry.rows.start <= rows.start &&
        entry.rows.end >= rows.end,
    );
    const found = wholeSet(covering, stack);
    const paths = found?.map(({ path }) => path) ?? [];
    // Another process may evict it at this moment.
    return found && this.open(stack, paths, found[0].rows).catch(() => undefined);
  }

  /** Makes an entry from what `fill` stores. */
  async add(
    stack: FileStack,
    rows: Span,
    fill: (store: Store, placeOf: PlaceOf) => Promise<void>,
    isSecondTry = false,
  ): Promise<FrameSource> {
    const frameBytes = lengthOf(rows) * rowBytes(stack);
    await this.makeRoom(stack.frames * frameBytes);
    const stem = join(this.folder, `${await keyOf(stack)}-${rows.start}-${rows.end}`);
    const worthwhile = Math.floor((stack.frames * frameBytes) / this.leastShardBytes);
    const shards = clamp(worthwhile, 1, Math.min(SHARDS.most, stack.frames));
    const paths = indicesOf(upTo(shards)).map((shard) =>
      shards === 1 ? `${stem}.rows` : `${stem}-${shard}of${shards}.rows`,
    );
    const temporaries = paths.map((path) => `${path}.${randomBytes(4).toString('hex')}.partial`);
    for (const path of temporaries) this.onTemporary(path);
    let isBegun = false;
    const write = async (): Promise<void> => {
      await allFinished(temporaries.map((path) => writeFile(path, '', { flag: 'wx' })));
      isBegun = true;
      const placeOf = placesIn(temporaries, frameBytes);
      await fill(storeAt(placeOf, frameBytes), placeOf);
      await allFinished(temporaries.map(flushFile));
      await allFinished(temporaries.map((path, shard) => rename(path, paths[shard])));
    };
    try {
      await naming('write', this.name, write());
    } catch (error) {
      // The cache may be deleted at any time.
      const isDeleted = isBegun && !temporaries.every((path) => existsSync(path));
      if (!isDeleted || isSecondTry) throw error;
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      return await this.add(stack, rows, fill, true);
    } finally {
      await allFinished(temporaries.map((path) => rm(path, { force: true })));
    }
    return this.open(stack, paths, rows);
  }

  private async open(stack: FileStack, paths: readonly string[], rows: Span): Promise<FrameSource> {
    for (const path of paths) {
      this.releases.push(await this.files.keepOpen(path));
      await utimes(path, new Date(), new Date());
    }
    const placeOf = placesIn(paths, lengthOf(rows) * rowBytes(stack));
    const frames = indicesOf(upTo(stack.frames)).map((frame): StoredFrame => {
      const { file, position } = placeOf(frame);
      // Where the frame's row 0 would be, were it stored.
      return { kind: 'raw', file, offset: position - rows.start * rowBytes(stack) };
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
