import { InputError } from '../../main/common/errors.js';

const MAX_ENTRIES = 2 ** 28;

/** The pixels of each bin, in the order of the frame. */
export interface BinLists {
  /** Where each bin's pixels begin in `members`, and then where the last one's end. */
  readonly starts: Uint32Array;
  readonly members: Uint32Array;
  /** Each member's part in its bin, if pixels are split. */
  readonly shares?: Float32Array;
}

/** A run that is shorter than this is copied faster by a loop than by a call. */
const LONG_RUN = 64;

export function checkEntries(entries: number): void {
  if (entries <= MAX_ENTRIES) return;
  throw new InputError(
    `The pixels split into more than ${MAX_ENTRIES} parts. Use fewer bins, or --split none.`,
  );
}

function doubled<Values extends Uint32Array | Float32Array>(values: Values): Values {
  const larger = new (values.constructor as new (length: number) => Values)(2 * values.length);
  larger.set(values);
  return larger;
}

/** Collects pixels with their bins, and sorts them by bin. */
export class BinListBuilder {
  private length = 0;
  private bins: Uint32Array;
  private pixels: Uint32Array;
  private shares: Float32Array | undefined;

  constructor(
    private readonly binCount: number,
    expected: number,
    isSplit: boolean,
  ) {
    this.bins = new Uint32Array(expected);
    this.pixels = new Uint32Array(expected);
    this.shares = isSplit ? new Float32Array(expected) : undefined;
  }

  add(pixel: number, bin: number, share: number): void {
    if (this.length === this.bins.length) this.grow();
    if (this.shares) this.shares[this.length] = share;
    this.bins[this.length] = bin;
    this.pixels[this.length++] = pixel;
  }

  finish(): BinLists {
    const { length, bins, pixels, shares: unsorted } = this;
    const starts = new Uint32Array(this.binCount + 1);
    for (let entry = 0; entry < length; entry++) starts[bins[entry] + 1]++;
    for (let bin = 0; bin < this.binCount; bin++) starts[bin + 1] += starts[bin];

    const next = starts.slice();
    const members = new Uint32Array(length);
    const shares = unsorted && new Float32Array(length);
    for (let entry = 0; entry < length; entry++) {
      const place = next[bins[entry]]++;
      members[place] = pixels[entry];
      if (shares && unsorted) shares[place] = unsorted[entry];
    }
    return { starts, members, shares };
  }

  private grow(): void {
    checkEntries(this.length + 1);
    this.bins = doubled(this.bins);
    this.pixels = doubled(this.pixels);
    this.shares &&= doubled(this.shares);
  }
}

/** The lists of a frame from those of its bands, which are in order. */
export function joinLists(bands: readonly BinLists[], bins: number): BinLists {
  if (bands.length === 1) return bands[0];
  const starts = new Uint32Array(bins + 1);
  for (const band of bands) {
    for (let bin = 0; bin <= bins; bin++) starts[bin] += band.starts[bin];
  }
  const members = new Uint32Array(starts[bins]);
  const shares = bands[0].shares && new Float32Array(starts[bins]);
  const next = starts.slice();
  for (const band of bands) {
    for (let bin = 0; bin < bins; bin++) {
      const first = band.starts[bin];
      const end = band.starts[bin + 1];
      if (first === end) continue;
      copyRun(band.members, first, end, members, next[bin]);
      if (shares && band.shares) copyRun(band.shares, first, end, shares, next[bin]);
      next[bin] += end - first;
    }
  }
  return { starts, members, shares };
}

function copyRun<Values extends Uint32Array | Float32Array>(
  source: Values,
  first: number,
  end: number,
  target: Values,
  place: number,
): void {
  if (end - first >= LONG_RUN) return target.set(source.subarray(first, end), place);
  for (let entry = first; entry < end; entry++) target[place++] = source[entry];
}
