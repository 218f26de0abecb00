// The statistics of a box in a stack, from every one of its values.
import type { RegionStatistics } from '../bridge/replies.js';
import type { Request } from '../bridge/requests.js';
import { InputError } from '../common/errors.js';
import { readSamples, type FrameSource } from '../common/frame-source.js';
import { divideUp, lengthOf } from '../common/numbers.js';
import type { Samples } from '../common/samples.js';

const MOST_BINS = 128;

type Box = Request<'region'>['box'];

async function eachRow(
  images: FrameSource,
  [columns, rows, slices]: Box,
  signal: AbortSignal,
  use: (row: Samples) => void,
): Promise<void> {
  for (let slice = slices.start; slice < slices.end; slice++) {
    signal.throwIfAborted();
    const samples = await readSamples(images, { start: slice, end: slice + 1 }, rows);
    for (let first = 0; first < samples.length; first += images.width)
      use(samples.subarray(first + columns.start, first + columns.end));
  }
}

/** Bins of whole numbers hold equally many of them, or their counts would show a comb. */
function edgesOf(least: number, most: number, isWhole: boolean): number[] {
  const width = isWhole ? divideUp(most - least + 1, MOST_BINS) : (most - least) / MOST_BINS;
  if (width === 0) return [least, most];
  const bins = isWhole ? divideUp(most - least + 1, width) : MOST_BINS;
  return Array.from({ length: bins + 1 }, (_, edge) => least + edge * width);
}

export async function measureRegion(
  images: FrameSource,
  box: Box,
  signal: AbortSignal,
): Promise<RegionStatistics> {
  const sides = [images.width, images.height, images.frames];
  if (box.some((span, axis) => lengthOf(span) <= 0 || span.end > sides[axis])) {
    throw new InputError(`The region is empty, or leaves the volume of ${sides.join(' x ')}.`);
  }
  let [count, sum, least, most] = [0, 0, Infinity, -Infinity];
  await eachRow(images, box, signal, (row) => {
    for (const value of row) {
      if (!Number.isFinite(value)) continue;
      count++;
      sum += value;
      least = Math.min(least, value);
      most = Math.max(most, value);
    }
  });
  if (count === 0) throw new InputError('The region holds no finite values.');

  const mean = sum / count;
  const edges = edgesOf(least, most, images.type !== 'float32');
  const counts = edges.slice(1).map(() => 0);
  const width = edges[1] - edges[0] || 1;
  let squares = 0;
  await eachRow(images, box, signal, (row) => {
    for (const value of row) {
      if (!Number.isFinite(value)) continue;
      squares += (value - mean) ** 2;
      counts[Math.min(Math.floor((value - least) / width), counts.length - 1)]++;
    }
  });
  const voxels = box.reduce((product, span) => product * lengthOf(span), 1);
  const deviation = Math.sqrt(squares / Math.max(count - 1, 1));
  return {
    count,
    invalid: voxels - count,
    mean,
    deviation,
    least,
    most,
    histogram: { edges, counts },
  };
}
