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
    if (this.length >= MAX_ENTRIES) {
      throw new InputError(
        `The pixels split into more than ${MAX_ENTRIES} parts. Use fewer bins, or --split none.`,
      );
    }
    this.bins = doubled(this.bins);
    this.pixels = doubled(this.pixels);
    this.shares &&= doubled(this.shares);
  }
}
