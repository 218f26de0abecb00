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

const opened: string[] = [];

/** Notes a file that this thread has come to by a link, so that no output replaces it. */
export function noteOpened(path: string): void {
  opened.push(path);
}

export function takeOpened(): string[] {
  return opened.splice(0);
}
