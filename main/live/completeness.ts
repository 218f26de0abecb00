// Looks into an input that has settled, to tell whether its writer has finished or only paused.
import { sep } from 'node:path';
import { messageOf } from '../common/errors.js';
import { HDF5_NAME } from '../common/file-names.js';
import { sumOf } from '../common/numbers.js';
import type { FileStack } from '../formats/file-stack.js';
import type { Stack } from '../formats/frame-stack.js';
import { unwrittenIn } from '../formats/hdf5/stack.js';
import { writeMarkOf, type WriteMark } from '../formats/hdf5/write-mark.js';
import { readList } from '../formats/lists.js';
import { openStack } from '../formats/open-stack.js';
import type { ReadContext } from '../formats/read-context.js';
import type { ScanParts } from '../formats/scan-parts.js';
import { examine } from '../formats/table.js';
import { counterFor } from '../jobs/diffraction/integrate/divisors.js';
import type { IntegrateParams } from '../jobs/diffraction/integrate/schema.js';
import { isInterval } from '../jobs/fields.js';
import type { ReconstructParams } from '../jobs/tomography/reconstruct/schema.js';
import type { Arrival } from './arrivals.js';
import { endsInFill, hasBlankTail } from './blank-tail.js';
import type { WatchRequest } from './options.js';

const OVERRIDE = 'If it is complete, add --assume-complete.';

/** An input of which results can be made. */
export interface Ready {
  readonly arrival: Arrival;
  /** Its frames or projections. Of a growing file, those at its start that are whole. */
  readonly frames: number;
  readonly height: number;
  readonly width: number;
  /** Set while a SWMR writer has it open. */
  readonly isGrowing: boolean;
  /** Set for frames. It can be read until the watch's round ends. */
  readonly stack?: Stack;
}

export type Finding =
  | { readonly state: 'ready'; readonly ready: Ready }
  /** It needs files that have not been seen to settle. */
  | { readonly state: 'linked'; readonly linked: readonly string[] }
  | { readonly state: 'incomplete'; readonly reason: string }
  /** It is half written or damaged, and nothing but time tells which. */
  | { readonly state: 'unreadable'; readonly reason: string }
  | { readonly state: 'output' };

class Incomplete extends Error {}

/** The input needs other files than those whose changes are watched. */
class NeedsLinks extends Error {
  constructor(readonly linked: readonly string[]) {
    super();
  }
}

class Inspection {
  private readonly files = new Set<string>();
  private readonly context: ReadContext;

  constructor(
    private readonly arrival: Arrival,
    private readonly request: WatchRequest,
    private readonly followsSwmr: boolean,
    context: ReadContext,
  ) {
    const addInputs = (paths: readonly string[]): void => {
      for (const path of paths) this.files.add(path);
    };
    this.context = { ...context, addInputs };
  }

  /** Whether beambench wrote it, as a volume or a mask. */
  async isOutput(): Promise<boolean> {
    const { path, isFolder } = this.arrival;
    if (isFolder || this.request.options.match !== undefined) return false;
    return examine(path, async (format, reader) => (await format?.isOwn?.(reader)) ?? false);
  }

  /** Throws if a writer has one of its files open, unless that one can be followed. */
  async checkWriters(): Promise<boolean> {
    const { path, linked, isFolder } = this.arrival;
    let isGrowing = false;
    for (const file of [path, ...linked]) {
      if ((isFolder && file === path) || !(HDF5_NAME.test(file) || /\.cxi$/i.test(file))) continue;
      // A missing file is named when the input is opened.
      const mark = await writeMarkOf(file).catch(() => undefined);
      if (mark === 'swmr' && this.followsSwmr) isGrowing = true;
      else if (mark === 'swmr' || (mark && !this.request.options.assumeComplete)) {
        throw new Incomplete(this.openFileWords(file, mark));
      }
    }
    if (!isGrowing && !this.arrival.hasSettled) throw new Incomplete(`${path} is being written.`);
    return isGrowing;
  }

  async openFrames(isGrowing: boolean): Promise<Ready> {
    const { arrival, request } = this;
    const params = request.params as IntegrateParams;
    const { frames, channel, mesh } = params;
    const counter = request.job === 'integrate' ? counterFor(params) : undefined;
    const stack = await openStack(this.context, [arrival.path], { frames, channel, mesh, counter });
    const { images, format, gap } = stack;
    this.requireSettled(stack.namedFiles);
    const shape = { arrival, height: images.height, width: images.width, isGrowing, stack };
    if (isGrowing) return { ...shape, frames: wholeFramesOf(stack) };
    if (gap) throw new Incomplete(`${arrival.path}: ${gap.replace(/ The \d+ frames .*/, '')}`);
    this.requireCount(stack.announced, request.options.expect, 'frames');
    await this.requireFilled(images, format);
    return { ...shape, frames: images.frames };
  }

  async openScan(): Promise<Ready> {
    const { arrival, request } = this;
    const { dataPath, keyPath, flatsPath, darksPath, anglesPath } =
      request.params as ReconstructParams;
    const paths = { dataPath, keyPath, flatsPath, darksPath, anglesPath };
    const scan = await openStack(this.context, arrival.path, 'scan', { paths });
    const { projections, darks } = scan;
    this.requireSettled([]);
    if (!projections) throw new Incomplete(`${arrival.path} holds no projections.`);

    const lit = [projections, ...scan.flats.map(({ stack }) => stack)];
    const unwritten = await Promise.all([...lit, darks ?? []].flat().map(unwrittenIn));
    const lacking = sumOf(unwritten.map(({ length }) => length));
    if (lacking > 0 && !request.options.assumeComplete) {
      throw new Incomplete(`${lacking} frames of ${arrival.path} have not been written.`);
    }
    const wanted = request.options.expect ?? (await this.announcedLength(scan, projections));
    this.requireCount(projections.frames, wanted, 'projections');
    // A dark may well be all zeros.
    for (const stack of lit) await this.requireFilled(stack, scan.format);
    const { frames, height, width } = projections;
    return { arrival, frames, height, width, isGrowing: false };
  }

  /** A folder of images looks whole at any length, so something else must say how long it is. */
  private async announcedLength(scan: ScanParts, found: FileStack): Promise<number | undefined> {
    const { path, isFolder } = this.arrival;
    if (!isFolder || this.request.options.assumeComplete) return undefined;
    const { angles } = this.request.params as ReconstructParams;
    const typed = angles !== undefined && !isInterval(angles);
    const lists = typed ? [await readList(this.context, angles, 'angles')] : (scan.lists ?? []);
    const lengths = [...lists, scan.angles].map((list) => list?.values.length ?? 0);
    const longest = Math.max(...lengths);
    // A list may have an entry for each dark and flat too.
    if (longest > 0) return longest === scan.series?.allFiles ? found.frames : longest;
    throw new Incomplete(
      `${path} has ${found.frames} projections, and no list of angles says whether that is all. ` +
        'Give their number with --expect, or add --assume-complete.',
    );
  }

  private openFileWords(file: string, mark: WriteMark): string {
    if (mark === 'writing') {
      return `${file} is still open for writing, or its writer crashed (\`h5clear -s\` resets that mark).`;
    }
    const reason =
      this.request.job === 'reconstruct'
        ? 'a slice needs all of its projections'
        : 'one result is made of all its frames. --block follows it as it grows';
    return `${file} is a SWMR file that its writer has not closed, and ${reason}.`;
  }

  private requireSettled(named: readonly string[]): void {
    const { path, linked } = this.arrival;
    const isOutside = (file: string): boolean => file !== path && !file.startsWith(path + sep);
    const needed = [...new Set([...this.files, ...named])].filter(isOutside).sort();
    if (needed.join('\n') !== linked.join('\n')) throw new NeedsLinks(needed);
  }

  private requireCount(found: number, wanted: number | undefined, noun: string): void {
    if (wanted === undefined || found >= wanted) return;
    throw new Incomplete(`${this.arrival.path} has ${found} of ${wanted} ${noun}.`);
  }

  /** Reading the last image also shows a file that ends too soon. */
  private async requireFilled(stack: FileStack, format: string | undefined): Promise<void> {
    const values = await stack.readFrame(stack.frames - 1);
    // CBF stores differences, so there zeros repeat the last value that was written.
    const blank = format === 'CBF' ? values[values.length - 1] : 0;
    if (this.request.options.assumeComplete) return;
    const isBlank = hasBlankTail(values, blank);
    if (!isBlank && !(await endsInFill(values, () => stack.readFrame(0)))) return;
    const pixels = isBlank ? 'blank pixels' : `pixels that are all ${values[values.length - 1]}`;
    throw new Incomplete(
      `${stack.name} ends in ${pixels}, as a file does that has its length before its data. ${OVERRIDE}`,
    );
  }
}

/** The frames before the first gap, but for the last chunk of them, which may be half filled. */
function wholeFramesOf({ images: { numbers, stored } }: Stack): number {
  const gap = numbers.findIndex((number, place) => number !== place);
  const written = gap < 0 ? numbers.length : gap;
  const chunk = stored[0].kind === 'hdf5' ? stored[0].dataset.chunk.frames : 1;
  return Math.max(written - chunk, 0);
}

/** `followsSwmr` tells whether the caller can use the start of a file that is still growing. */
export async function inspectArrival(
  arrival: Arrival,
  request: WatchRequest,
  followsSwmr: boolean,
  context: ReadContext,
): Promise<Finding> {
  const inspection = new Inspection(arrival, request, followsSwmr, context);
  try {
    const isGrowing = await inspection.checkWriters();
    if (await inspection.isOutput()) return { state: 'output' };
    const opening =
      request.job === 'reconstruct' ? inspection.openScan() : inspection.openFrames(isGrowing);
    return { state: 'ready', ready: await opening };
  } catch (error) {
    if (error instanceof NeedsLinks) return { state: 'linked', linked: error.linked };
    const isUnderWay = error instanceof Incomplete || !arrival.hasSettled;
    return { state: isUnderWay ? 'incomplete' : 'unreadable', reason: messageOf(error) };
  }
}
