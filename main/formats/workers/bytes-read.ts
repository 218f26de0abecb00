let count = 0;

/** Notes that a decoder in this thread has read some bytes from a file, and passes that on. */
export function countBytesRead(bytes: number): number {
  count += bytes;
  return bytes;
}

/** The bytes read since the last call. */
export function takeBytesRead(): number {
  const bytes = count;
  count = 0;
  return bytes;
}
