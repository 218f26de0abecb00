// Times the two sides of a session on the device.
import { clamp, MIB } from '../../main/common/numbers.js';
import type { Variant } from '../core/kernel.js';
import type { Trial } from '../core/trial.js';
import type { Measurement } from './sampling.js';
import type { Side } from './statistics.js';

/** A card slows down if short kernels come with waits between them, so a sample is a burst. */
const BURST_MS = 5;
const MAX_LAUNCHES = 64;
/** Copying this much pushes everything else out of the caches. */
const FLUSH_BYTES = { hardware: 128 * MIB, software: 16 * MIB };
/** Stands in for a time that the device's clock is too coarse to see. */
const SHORTEST_MS = 1e-6;

export interface Conditions {
  readonly clock: 'timestamps' | 'wall';
  readonly cache: 'hot' | 'flushed';
}

export class Stopwatch<Problem> {
  /** In a sample. Both sides have the same, so that the cost of a burst's start falls on them alike. */
  private launches = 1;
  private readonly flushBuffers: GPUBuffer[];

  constructor(
    private readonly trial: Trial<Problem>,
    /** They may be changed between blocks. */
    public variants: Readonly<Record<Side, Variant<Problem>>>,
    private readonly conditions: Conditions,
  ) {
    const { arena, gpu } = trial.executor;
    const bytes = FLUSH_BYTES[gpu.info.software ? 'software' : 'hardware'];
    this.flushBuffers =
      conditions.cache === 'flushed' ? [0, 1].map(() => arena.buffer('flush', bytes)) : [];
  }

  /** Runs both sides for a time, and finds from that how many launches make a burst. */
  async warmUp(seconds: number): Promise<void> {
    const until = performance.now() + 1000 * seconds;
    do {
      const began = performance.now();
      await this.measure(['A', 'B']);
      const each = (performance.now() - began) / (2 * this.launches);
      this.launches = clamp(Math.round(BURST_MS / each), 1, MAX_LAUNCHES);
    } while (performance.now() < until);
  }

  async measure(order: readonly Side[]): Promise<Measurement[]> {
    const totals = await (this.conditions.clock === 'wall'
      ? this.byWall(order)
      : this.byTimestamps(order));
    return totals.map((total) => ({
      launches: this.launches,
      milliseconds: Math.max(total / this.launches, SHORTEST_MS),
    }));
  }

  /** The whole block is submitted without a wait. The timer keeps a total for each name. */
  private async byTimestamps(order: readonly Side[]): Promise<number[]> {
    const { executor } = this.trial;
    await executor.timer.collect();
    for (const [place, side] of order.entries()) {
      const named = { ...this.variants[side], name: String(place) };
      for (let launch = 0; launch < this.launches; launch++) {
        this.flush();
        await this.trial.launch(named);
      }
    }
    const times = await executor.timer.collect();
    await executor.finish();
    return times.map(({ milliseconds }) => milliseconds ?? NaN);
  }

  private async byWall(order: readonly Side[]): Promise<number[]> {
    const totals: number[] = [];
    for (const side of order) {
      // A flush must be over before the clock starts, so flushed launches are timed one by one.
      const rounds = this.conditions.cache === 'flushed' ? this.launches : 1;
      let total = 0;
      for (let round = 0; round < rounds; round++)
        total += await this.wallTime(side, this.launches / rounds);
      totals.push(total);
    }
    return totals;
  }

  private async wallTime(side: Side, launches: number): Promise<number> {
    const { executor } = this.trial;
    this.flush();
    await executor.finish();
    const began = performance.now();
    for (let launch = 0; launch < launches; launch++) await this.trial.launch(this.variants[side]);
    await executor.finish();
    return performance.now() - began;
  }

  private flush(): void {
    if (this.flushBuffers.length === 0) return;
    const [from, to] = this.flushBuffers;
    this.trial.executor.submit((encoder) => encoder.copyBufferToBuffer(from, 0, to, 0, from.size));
  }
}
