/** A file, or a scan within one, and the frames of the sweep that it holds. */
export interface FrameSpan {
  readonly file: string;
  readonly first: number;
  readonly frames: number;
}

/** The span that holds a frame, among spans in order. */
export function spanWith(spans: readonly FrameSpan[], frame: number): FrameSpan {
  let [low, high] = [0, spans.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (spans[middle].first <= frame) low = middle;
    else high = middle - 1;
  }
  return spans[low];
}
