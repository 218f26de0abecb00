// Which bins each pixel goes to and what it weighs. It is worked out band by band, which threads can share.
import { InputError } from '../../main/common/errors.js';
import { checkEntries, joinLists, type BinLists } from './bin-lists.js';
import { binCount, type Binning } from './binning.js';
import { NO_RING, strideOf } from './kernels/batch.js';
import { mapBand, type MappedBand } from './map-band.js';
import { bandsOf, type Detector, type MapRequest } from './map-request.js';
import { radialExtent } from './radial-extent.js';
import { joinTotals, type RingTotals } from './ring-totals.js';

// What a worker is asked for.
export { mapBand };

/** What the host needs to know of a map that is on the device. */
export interface MapOutline {
  readonly binning: Binning;
  readonly lists?: { readonly members: { readonly length: number } };
  /** Set if there are only rings. */
  readonly totals?: RingTotals;
}

export interface PixelMap extends MapOutline {
  /** What each pixel's counts are divided by: flat x solid angle x polarization. */
  readonly norms: Float32Array;
  /** Each pixel's bin, padded to the stride of a batch. */
  readonly rings?: Uint16Array;
  readonly lists?: BinLists;
}

/** A map for work that needs no geometry: every unmasked pixel is in ring 0. */
export function ringsOfMask({ height, width, mask }: Detector): Uint16Array {
  const rings = new Uint16Array(strideOf(height * width)).fill(NO_RING);
  for (let pixel = 0; pixel < height * width; pixel++) rings[pixel] = mask?.[pixel] ? NO_RING : 0;
  return rings;
}

export function noPixelsIn(detector: Detector, request: MapRequest): InputError {
  const [low, high] = radialExtent(detector, request).map((end) => Number(end.toPrecision(4)));
  return new InputError(
    'No pixel lies within the range and sector that were asked for. ' +
      `The frame reaches from ${low} to ${high} in ${request.unit}.`,
  );
}

export function binningOf(
  { unit, bins, azimuth }: MapRequest,
  [low, high]: readonly [number, number],
): Binning {
  return { unit, radial: { low, high, bins }, azimuth };
}

/** Puts a map together from its bands, which may come in any order. */
export class MapJoiner {
  private readonly norms: Float32Array;
  private readonly rings: Uint16Array | undefined;
  private readonly bands: Omit<MappedBand, 'norms' | 'rings'>[] = [];
  private entries = 0;

  constructor(
    private readonly detector: Detector,
    private readonly request: MapRequest,
    private readonly binning: Binning,
  ) {
    const pixels = detector.height * detector.width;
    this.norms = new Float32Array(strideOf(pixels));
    this.rings = request.forms.rings ? new Uint16Array(strideOf(pixels)) : undefined;
    this.rings?.fill(NO_RING, pixels);
  }

  add({ norms, rings, ...rest }: MappedBand): void {
    const firstPixel = rest.rows.start * this.detector.width;
    this.norms.set(norms, firstPixel);
    if (rings) this.rings?.set(rings, firstPixel);
    checkEntries((this.entries += rest.lists?.members.length ?? 0));
    this.bands.push(rest);
  }

  finish(): PixelMap {
    const { binning, norms, rings } = this;
    const bands = this.bands.sort((a, b) => a.rows.start - b.rows.start);
    if (bands.every(({ isEmpty }) => isEmpty)) throw noPixelsIn(this.detector, this.request);
    const totals = bands.flatMap((band) => band.totals ?? []);
    const lists = bands.flatMap((band) => band.lists ?? []);
    return {
      binning,
      norms,
      rings,
      totals: totals.length > 0 ? joinTotals(totals) : undefined,
      lists: lists.length > 0 ? joinLists(lists, binCount(binning)) : undefined,
    };
  }
}

/** On this thread. */
export function buildPixelMap(detector: Detector, request: MapRequest): PixelMap {
  const binning = binningOf(request, request.range ?? radialExtent(detector, request));
  const joiner = new MapJoiner(detector, request, binning);
  for (const band of bandsOf(detector)) joiner.add(mapBand(band, request, binning));
  return joiner.finish();
}
