import { MIB, sumOf } from '../../main/common/numbers.js';

/** Each takes at least so much of the budget, which bounds their number too. */
const LEAST_BYTES = MIB;
const MOST_BYTES = 256 * MIB;
/** Another program may want the memory. */
const IDLE_MS = 30_000;

/** Buffers that are left with their contents, and a value that holds them. */
export interface Kept<Value = unknown> {
  /** All that the contents depend on. Objects count by identity. */
  readonly key: readonly unknown[];
  readonly value: Value;
  readonly buffers: readonly GPUBuffer[];
}

/** Buffers that one piece of work has left for the next. Allocating them takes longer than a preview's kernels. */
export class SpareBuffers {
  /** The oldest first. */
  private buffers: GPUBuffer[] = [];
  private kept: Kept | undefined;
  private isWanted = false;
  private timer: ReturnType<typeof setTimeout> | undefined;

  /** None are kept until this is switched on. */
  want(isWanted: boolean): void {
    this.isWanted = isWanted;
    if (!isWanted) this.clear();
  }

  /** It holds what it last held. */
  take(size: number, usage: GPUBufferUsageFlags): GPUBuffer | undefined {
    const place = this.buffers.findIndex((own) => own.size === size && own.usage === usage);
    return place < 0 ? undefined : this.buffers.splice(place, 1)[0];
  }

  /** Gives whether the buffer is kept. If not, it is still the caller's. */
  offer(buffer: GPUBuffer): boolean {
    if (!this.isWanted || buffer.size > MOST_BYTES / 2 || buffer.mapState !== 'unmapped') {
      return false;
    }
    this.buffers.push(buffer);
    while (sumOf(this.buffers.map(({ size }) => Math.max(size, LEAST_BYTES))) > MOST_BYTES)
      this.buffers.shift()?.destroy();
    this.clearWhenIdle();
    return true;
  }

  /** Takes the place of what was kept before. Gives whether it is kept, as `offer` does. */
  keep(kept: Kept): boolean {
    if (!this.isWanted) return false;
    this.dropKept();
    this.kept = kept;
    this.clearWhenIdle();
    return true;
  }

  /** Its buffers are then the caller's. Any with another key are freed, to make room for new ones. */
  takeKept(key: readonly unknown[]): Kept | undefined {
    const { kept } = this;
    if (kept?.key.length === key.length && kept.key.every((part, at) => part === key[at])) {
      this.kept = undefined;
      return kept;
    }
    this.dropKept();
    return undefined;
  }

  dropKept(): void {
    for (const buffer of this.kept?.buffers ?? []) buffer.destroy();
    this.kept = undefined;
  }

  clear(): void {
    for (const buffer of this.buffers) buffer.destroy();
    this.buffers = [];
    this.dropKept();
  }

  private clearWhenIdle(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.clear(), IDLE_MS).unref();
  }
}
