// Builds a map of whole pixels on the device. The host settles only those near a bin's edge, so the
// bins are those of float64. The weights are good to a few roundings of float32.
import { viewSamples } from '../../main/common/samples.js';
import type { DeviceInfo } from '../core/device-info.js';
import type { Buffers, Executor } from '../core/executor.js';
import { downloadBytes, uploadArray } from '../core/staging.js';
import { binFinder } from './bin-finder.js';
import { binCount, type Binning } from './binning.js';
import { isRegular } from './geometry.js';
import { settleKernel, sortKernel, totalsKernel, totalsProblem } from './kernels/arrange-bins.js';
import { strideOf } from './kernels/batch.js';
import { RING_FIELDS, ringSum, ringWords } from './kernels/integrate.js';
import { binKernel, weighKernel } from './kernels/place-pixels.js';
import { maskBits } from './kernels/tally.js';
import type { Detector, MapRequest } from './map-request.js';
import { noPixelsIn, type MapOutline } from './pixel-map.js';
import type { RingTotals } from './ring-totals.js';

/** The host maps fewer pixels than this in less time than the kernels take to compile. */
const LEAST_PIXELS = 2 ** 19;

/** A map that is yet to be built, by the device that needs it. */
export interface MapOrder {
  readonly detector: Detector;
  readonly request: MapRequest;
  readonly binning: Binning;
}

export interface LoadedMap extends MapOutline {
  /** `norms`, and `rings`, or `starts` and `members`, or both. */
  readonly tables: Buffers;
}

export function canBeOrdered(
  { height, width }: Detector,
  { split, geometry }: MapRequest,
): boolean {
  return (
    split === 'none' && isRegular(geometry) && !geometry.sensor && height * width >= LEAST_PIXELS
  );
}

/** The host's own threads are quicker than a software device. */
export function takesOrders({ software }: DeviceInfo): boolean {
  return !software;
}

function bitCount(words: Uint32Array): number {
  let count = 0;
  for (let word = 0; word < words.length; word++) {
    for (let bits = words[word]; bits !== 0; bits &= bits - 1) count++;
  }
  return count;
}

/** Each doubtful pixel, followed by its bin. */
function verdictsOn(doubts: Uint32Array, { detector, request, binning }: MapOrder): Int32Array {
  const binOf = binFinder(request.geometry, detector, binning);
  const verdicts = new Int32Array(2 * bitCount(doubts));
  let next = 0;
  for (let word = 0; word < doubts.length; word++) {
    for (let bits = doubts[word]; bits !== 0; bits &= bits - 1) {
      const pixel = 32 * word + 31 - Math.clz32(bits & -bits);
      verdicts[next++] = pixel;
      verdicts[next++] = binOf(pixel);
    }
  }
  return verdicts;
}

class DeviceMapper {
  private readonly pixels: number;
  private readonly stride: number;
  private readonly bins: number;
  private readonly norms: GPUBuffer;
  private readonly pixelBins: GPUBuffer;
  private readonly rings: GPUBuffer;

  constructor(
    private readonly executor: Executor,
    private readonly order: MapOrder,
  ) {
    this.pixels = order.detector.height * order.detector.width;
    this.stride = strideOf(this.pixels);
    this.bins = binCount(order.binning);
    this.norms = executor.arena.buffer('norms', 4 * this.stride);
    this.pixelBins = executor.arena.buffer('pixel bins', 4 * this.stride);
    this.rings = executor.arena.buffer('rings', 2 * this.stride);
  }

  async build(): Promise<LoadedMap> {
    const { executor, norms, rings, pixels, stride, bins } = this;
    const { detector, request, binning } = this.order;
    executor.expect(settleKernel, { stride, verdicts: 1 });
    if (request.forms.lists) executor.expect(sortKernel, { pixels, bins });
    else executor.expect(totalsKernel, totalsProblem(pixels, bins));
    await this.settle(await this.place());
    if (!request.forms.lists) {
      const totals = await this.totals();
      if (totals.pixels.every((count) => count === 0)) throw noPixelsIn(detector, request);
      return { binning, totals, tables: { norms, rings } };
    }
    const { entries, ...lists } = await this.sort();
    if (entries === 0) throw noPixelsIn(detector, request);
    return { binning, lists: { members: { length: entries } }, tables: { norms, rings, ...lists } };
  }

  /** Gives a bit for each doubtful pixel. */
  private async place(): Promise<Uint32Array> {
    const { executor, norms, pixelBins, pixels, stride } = this;
    const { detector, request, binning } = this.order;
    const { geometry, solidAngle, polarization } = request;
    const placed = { geometry, height: detector.height, width: detector.width };
    const weighing = { ...placed, solidAngle, polarization, hasFlat: detector.flat !== undefined };
    const binned = { ...placed, binning };
    executor.expect(weighKernel, weighing);
    executor.expect(binKernel, binned);
    const masked = await uploadArray(executor, maskBits(detector.mask, pixels));
    const flat = detector.flat && { flat: await uploadArray(executor, detector.flat) };
    await executor.run(weighKernel, weighing, { masked, ...flat, norms });
    const doubts = executor.arena.buffer('doubts', stride / 8);
    await executor.run(binKernel, binned, { norms, doubts, pixelBins });
    return this.download(doubts, stride / 32);
  }

  private async settle(doubts: Uint32Array): Promise<void> {
    const { executor, pixelBins, rings, stride } = this;
    const found = verdictsOn(doubts, this.order);
    const verdicts = await uploadArray(executor, found);
    const problem = { stride, verdicts: found.length / 2 };
    await executor.run(settleKernel, problem, { verdicts, pixelBins, rings });
  }

  private async totals(): Promise<RingTotals> {
    const { executor, norms, rings, pixels, bins } = this;
    const sums = executor.arena.buffer('totals', 4 * ringWords(bins));
    await executor.run(totalsKernel, totalsProblem(pixels, bins), { norms, rings, sums });
    const words = await this.download(sums, ringWords(bins));
    const byRing = (field: number): Float64Array =>
      new Float64Array(bins).map((_, ring) => ringSum(words, bins, field, ring));
    return { pixels: byRing(RING_FIELDS.lostPixels), norm: byRing(RING_FIELDS.lostNorm) };
  }

  private async sort(): Promise<{ members: GPUBuffer; starts: GPUBuffer; entries: number }> {
    const { executor, pixelBins, pixels, bins } = this;
    const lists = executor.arena.buffer('lists', 4 * (pixels + bins + 1));
    const starts = executor.arena.buffer('starts', 4 * (bins + 1));
    const end = executor.arena.buffer('entries', 4);
    await executor.run(sortKernel, { pixels, bins }, { pixelBins, lists });
    executor.submit((encoder) => {
      encoder.copyBufferToBuffer(lists, 4 * pixels, starts, 0, 4 * (bins + 1));
      encoder.copyBufferToBuffer(lists, 4 * (pixels + bins), end, 0, 4);
    });
    const [entries] = await this.download(end, 1);
    return { members: lists, starts, entries };
  }

  private async download(source: GPUBuffer, words: number): Promise<Uint32Array> {
    return viewSamples(
      'uint32',
      await downloadBytes(this.executor, source, 4 * words),
    ) as Uint32Array;
  }
}

export function buildOnDevice(executor: Executor, order: MapOrder): Promise<LoadedMap> {
  return new DeviceMapper(executor, order).build();
}
