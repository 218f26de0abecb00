import type { Output } from './output.js';
import type { Claimer } from './outputs.js';

/** An output that is written item by item. */
export interface TrackedOutput {
  /** An item's checksum as it is on the disk. It throws an InputError if the item is not whole. */
  read(item: number): Promise<number>;
  /** Called when the check is over, and before any part is made. */
  prepare?(): Promise<void>;
}

/** What a writer needs of a job's `Parts`, so that its file can be resumed and shared. */
export interface PartKeeper extends Claimer {
  readonly isShared: boolean;
  text(output: Output, header: string): { write(text: string): Promise<void> };
  track(output: TrackedOutput): (item: number, checksum: number) => void;
  layOut<Value>(
    name: string,
    write: () => Promise<Value>,
    checksumOf: (value: Value) => Promise<number>,
  ): Promise<Value>;
}
