// The heap that holds a file's strings and the mappings of its virtual datasets.
import { roundUp } from '../../common/numbers.js';
import { checksumOf } from './checksum.js';

/** Of a heap, and of each object in it. Both have their length at byte 8. */
export const HEAP_PREFIX = 16;

const SIGNATURE = Buffer.from('GCOL\x01', 'latin1');
const FREE_SPACE = 0;
/** Version 0, a count, a file's name and a dataset's, then the type and version of a selection. */
const MAPPINGS = /^\0[^]{8}[^\0]+\0[^\0]+\0[^\0]\0{3}[^\0]\0{3}/;
const MAPPINGS_START_BYTES = 2048;
const CHECKSUM_BYTES = 4;

/** The length of the heap that begins with these bytes, if one does. */
export function heapLength(start: Buffer): number | undefined {
  const isHeap =
    start.length >= HEAP_PREFIX && SIGNATURE.equals(start.subarray(0, SIGNATURE.length));
  return isHeap ? start.readUInt32LE(8) : undefined;
}

/** By their numbers; undefined if their lengths do not lead to the heap's end. */
export function heapObjects(heap: Buffer): Map<number, Buffer> | undefined {
  const objects = new Map<number, Buffer>();
  for (let at = HEAP_PREFIX; at + HEAP_PREFIX <= heap.length;) {
    const [number, length] = [heap.readUInt16LE(at), heap.readUInt32LE(at + 8)];
    const step = number === FREE_SPACE ? length : HEAP_PREFIX + roundUp(length, 8);
    if (step < HEAP_PREFIX || at + step > heap.length) return undefined;
    if (number !== FREE_SPACE)
      objects.set(number, heap.subarray(at + HEAP_PREFIX, at + HEAP_PREFIX + length));
    at += step;
  }
  return objects;
}

/** The library checks the sum of a dataset's mappings only after it has acted on them. */
export function isSoundHeap(heap: Buffer): boolean {
  const isSound = (object: Buffer): boolean => {
    if (!MAPPINGS.test(object.toString('latin1', 0, MAPPINGS_START_BYTES))) return true;
    const end = object.length - CHECKSUM_BYTES;
    return checksumOf(object.subarray(0, end)) === object.readUInt32LE(end);
  };
  const objects = heapObjects(heap);
  return objects !== undefined && [...objects.values()].every(isSound);
}
