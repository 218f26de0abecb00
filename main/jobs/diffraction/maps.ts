// The maps of a sweep whose frames may differ in geometry. All have the same bins.
import type { Binning } from '../../../gpu/diffraction/binning.js';
import { canBeOrdered, takesOrders, type MapOrder } from '../../../gpu/diffraction/device-map.js';
import type { Geometry } from '../../../gpu/diffraction/geometry.js';
import type { Detector, MapRequest } from '../../../gpu/diffraction/map-request.js';
import type { PixelMap } from '../../../gpu/diffraction/pixel-map.js';
import { radialExtent } from '../../../gpu/diffraction/radial-extent.js';
import { RADIAL_UNITS } from '../../../gpu/diffraction/units.js';
import { InputError } from '../../common/errors.js';
import { MIB, type Span } from '../../common/numbers.js';
import { MEMORY_SHARES, type JobContext } from '../context.js';
import { binningFor, buildMap } from './build-map.js';
import type { FrameGeometries } from './plan/frame-geometries.js';

/** About what a map takes for each pixel. */
const MAP_BYTES = 16;

export class Maps {
  /** One for each map. */
  readonly geometries: Geometry[] = [];
  /** The map of each of the sweep's geometries. */
  private readonly mapOf: readonly number[];
  /** The least recently used first. */
  private readonly built = new Map<number, Promise<PixelMap>>();
  private range: MapRequest['range'];

  constructor(
    private readonly context: JobContext,
    private readonly detector: Detector,
    private readonly request: Omit<MapRequest, 'geometry'>,
    private readonly frames: FrameGeometries,
    private readonly memoryMib: number,
  ) {
    if (request.split !== 'none' && frames.all[0].panels) {
      throw new InputError(
        '--split cannot be applied to a detector whose panels are not on one grid.',
      );
    }
    const { needsWavelength } = RADIAL_UNITS[request.unit];
    const known = new Map<string, number>();
    this.mapOf = frames.all.map((geometry) => {
      const key = JSON.stringify(needsWavelength ? geometry : { ...geometry, wavelength: 0 });
      if (!known.has(key)) known.set(key, this.geometries.push(geometry) - 1);
      return known.get(key) as number;
    });
    this.range = request.range;
  }

  /** Which map a frame needs. */
  indexFor(frame: number): number {
    return this.mapOf[this.frames.places?.[frame] ?? 0];
  }

  /** Cuts frames into runs that need one map. */
  runsIn({ start, end }: Span): Span[] {
    const runs: Span[] = [];
    for (let first = start, next = start + 1; next <= end; next++) {
      if (next < end && this.indexFor(next) === this.indexFor(first)) continue;
      runs.push({ start: first, end: next });
      first = next;
    }
    return runs;
  }

  /** The bins of all maps. It needs no device, which a leader does not have. */
  async binning(): Promise<Binning> {
    const { context, detector } = this;
    const request = this.requestFor(0);
    if (!canBeOrdered(detector, request)) return (await this.builtAt(0)).binning;
    const binning = await binningFor(context, detector, request);
    this.range = [binning.radial.low, binning.radial.high];
    return binning;
  }

  /** A map is built when it is first asked for, which a job with nothing left to make never does. */
  async at(index: number): Promise<PixelMap | MapOrder> {
    const { context, detector } = this;
    const request = this.requestFor(index);
    if (!canBeOrdered(detector, request) || !takesOrders((await context.gpu()).info)) {
      return this.builtAt(index);
    }
    return { detector, request, binning: await binningFor(context, detector, request) };
  }

  private requestFor(index: number): MapRequest {
    if (this.geometries.length > 1) this.range ??= this.wholeRange();
    return { ...this.request, geometry: this.geometries[index], range: this.range };
  }

  private builtAt(index: number): Promise<PixelMap> {
    const { context, detector, built, memoryMib } = this;
    const map = built.get(index) ?? buildMap(context, detector, this.requestFor(index), memoryMib);
    built.delete(index);
    built.set(index, map);
    const room =
      (memoryMib * MIB * MEMORY_SHARES.decodedFrames) /
      (MAP_BYTES * detector.height * detector.width);
    if (built.size > Math.max(room, 1)) built.delete([...built.keys()][0]);
    return map;
  }

  private wholeRange(): [number, number] {
    const extents = this.geometries.map((geometry) =>
      radialExtent(this.detector, { ...this.request, geometry }),
    );
    return extents.reduce(([low, high], own) => [Math.min(low, own[0]), Math.max(high, own[1])]);
  }
}
