import type { Arena } from './arena.js';
import type { Gpu } from './device.js';
import type { FaultWatch } from './faults.js';

/** Two timestamps a submission; WebGPU allows 4096 in a set. */
const SUBMISSIONS_PER_SET = 1024;
const PAIR_BYTES = 2 * BigInt64Array.BYTES_PER_ELEMENT;

interface TimestampSet {
  readonly queries: GPUQuerySet;
  readonly resolved: GPUBuffer;
  readonly readable: GPUBuffer;
}

/** A device keeps one for its next work, since making one takes longer than a small job's kernels. */
const idleSets = new WeakMap<Gpu, TimestampSet>();

export interface KernelTime {
  readonly kernel: string;
  readonly variant: string;
  calls: number;
  /** Null on a device without timestamp queries. */
  milliseconds: number | null;
}

/** Adds up rows for the same kernel and variant. */
export function mergeTimes(times: readonly KernelTime[]): KernelTime[] {
  const totals = new Map<string, KernelTime>();
  for (const time of times) {
    const key = `${time.kernel}/${time.variant}`;
    const total = totals.get(key);
    if (!total) {
      totals.set(key, { ...time });
      continue;
    }
    total.calls += time.calls;
    if (total.milliseconds !== null) total.milliseconds += time.milliseconds ?? 0;
  }
  return [...totals.values()];
}

/** Times submissions with the device's own clock, without making the host wait for them. */
export class KernelTimer {
  private readonly enabled: boolean;
  private totals = new Map<string, KernelTime>();
  private set: TimestampSet | undefined;
  /** The row that each pair of timestamps in the current set belongs to. */
  private owners: KernelTime[] = [];
  private reading: Promise<unknown> = Promise.resolve();

  /** The arena is not used; it is part of the released signature. */
  constructor(
    private readonly gpu: Gpu,
    _arena: Arena,
    private readonly faults: FaultWatch,
  ) {
    this.enabled = gpu.info.features.includes('timestamp-query');
  }

  /** Those that have been called since the last `collect`. */
  get kernels(): string[] {
    return [...this.totals.values()].map(({ kernel }) => kernel);
  }

  /** Counts a call, and gives the row that its submissions are charged to. */
  beginCall(kernel: string, variant: string): KernelTime {
    const key = `${kernel}/${variant}`;
    const milliseconds = this.enabled ? 0 : null;
    const total = this.totals.get(key) ?? { kernel, variant, calls: 0, milliseconds };
    total.calls++;
    this.totals.set(key, total);
    return total;
  }

  /** Lets this many compute passes go into one submission. */
  reserve(passes: number): void {
    if (this.owners.length + passes > SUBMISSIONS_PER_SET) this.readSet();
  }

  /** Timestamps for a compute pass. Unless reserved, it must be submitted before the next. */
  passDescriptor(owner: KernelTime): GPUComputePassDescriptor {
    if (!this.enabled) return {};
    this.reserve(1);
    this.set ??= this.takeSet();
    const first = 2 * (this.owners.push(owner) - 1);
    return {
      timestampWrites: {
        querySet: this.set.queries,
        beginningOfPassWriteIndex: first,
        endOfPassWriteIndex: first + 1,
      },
    };
  }

  /** Waits for the submitted work, and gives the totals since the last call. */
  async collect(): Promise<KernelTime[]> {
    this.readSet();
    await this.reading;
    await this.faults.check();
    const totals = [...this.totals.values()];
    this.totals = new Map();
    return totals;
  }

  /** Begins to fetch the times so far, which `collect` then need not wait for. */
  readSet(): void {
    const { set, owners, gpu } = this;
    if (!set) return;
    this.set = undefined;
    this.owners = [];
    const { queries, resolved, readable } = set;
    const bytes = owners.length * PAIR_BYTES;
    const mapped = this.faults.guard(() => {
      const encoder = gpu.device.createCommandEncoder();
      encoder.resolveQuerySet(queries, 0, 2 * owners.length, resolved, 0);
      encoder.copyBufferToBuffer(resolved, 0, readable, 0, bytes);
      gpu.device.queue.submit([encoder.finish()]);
      return readable.mapAsync(GPUMapMode.READ, 0, bytes);
    });
    const charged = mapped.then(async () => {
      const stamps = new BigInt64Array(readable.getMappedRange(0, bytes));
      owners.forEach((owner, slot) => {
        const nanoseconds = Math.max(Number(stamps[2 * slot + 1] - stamps[2 * slot]), 0);
        owner.milliseconds = (owner.milliseconds ?? 0) + nanoseconds / 1e6;
      });
      readable.unmap();
      // A set that the device has refused must not spoil later work.
      await this.faults.check();
      this.giveBack(set);
    });
    // A failed map has its cause in the fault watch, which `collect` asks.
    this.reading = Promise.allSettled([this.reading, charged]);
  }

  private takeSet(): TimestampSet {
    const idle = idleSets.get(this.gpu);
    idleSets.delete(this.gpu);
    if (idle) return idle;
    const { device } = this.gpu;
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const shape = { label: 'timestamps', size: SUBMISSIONS_PER_SET * PAIR_BYTES };
    return {
      queries: device.createQuerySet({ type: 'timestamp', count: 2 * SUBMISSIONS_PER_SET }),
      resolved: device.createBuffer({ ...shape, usage: QUERY_RESOLVE | COPY_SRC }),
      readable: device.createBuffer({ ...shape, usage: COPY_DST | MAP_READ }),
    };
  }

  private giveBack(set: TimestampSet): void {
    const { queries, resolved, readable } = idleSets.get(this.gpu) ?? {};
    for (const surplus of [queries, resolved, readable]) surplus?.destroy();
    idleSets.set(this.gpu, set);
  }
}
