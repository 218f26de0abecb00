import { MessageChannel, receiveMessageOnPort } from 'node:worker_threads';
import { MIB } from '../../main/common/numbers.js';

const WEIGHT_BYTES = 16 * MIB;

/**
 * V8 counts a mapped range as memory that it has to win back, and starts a full collection each
 * time that count has risen by 64 MiB. A stream of mappings would keep it collecting without a
 * pause, on the one thread that feeds the device. So the count is kept level with buffers that are
 * never touched, and so take no memory: one is parked in a message port, where V8 does not count
 * it, for as long as that much is mapped.
 */
class GcBalance {
  private readonly channel = new MessageChannel();
  private readonly counted: ArrayBuffer[] = [];
  private mappedBytes = 0;

  /** Call it before a range is mapped, and with the negative size after it is unmapped. */
  offset(bytes: number): void {
    const before = Math.floor(this.mappedBytes / WEIGHT_BYTES);
    this.mappedBytes += bytes;
    const after = Math.floor(this.mappedBytes / WEIGHT_BYTES);
    for (const weight of this.counted.splice(0, after - before)) {
      this.channel.port1.postMessage(weight, [weight]);
    }
    for (let weights = after; weights < before; weights++) {
      const parked = receiveMessageOnPort(this.channel.port2)?.message as ArrayBuffer | undefined;
      this.counted.push(parked ?? new ArrayBuffer(WEIGHT_BYTES));
    }
  }
}

export const gcBalance = new GcBalance();
