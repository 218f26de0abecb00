// Builds, on all cores, the pixel maps that the device cannot.
import { availableParallelism } from 'node:os';
import type { Binning } from '../../../gpu/diffraction/binning.js';
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import {
  bandsOf,
  type Band,
  type Detector,
  type MapRequest,
} from '../../../gpu/diffraction/map-request.js';
import {
  binningOf,
  buildPixelMap,
  MapJoiner,
  type PixelMap,
} from '../../../gpu/diffraction/pixel-map.js';
import { radialExtent } from '../../../gpu/diffraction/radial-extent.js';
import { radialMeasure } from '../../../gpu/diffraction/units.js';
import { clamp } from '../../common/numbers.js';
import { allFinished } from '../../common/pool.js';
import type { ReadContext } from '../../formats/read-context.js';
import { keeping, reuse } from '../../formats/reuse.js';
import { Decoders } from '../../formats/workers/protocol.js';
import { DEFAULT_MEMORY_MIB } from '../fields.js';

/** What a thread takes while it maps a band. */
const THREAD_MIB = 64;
const MOST_THREADS = 16;
/** Idle threads give their memory back after so long. Previews come at a person's pace. */
const IDLE_MS = { job: 2000, preview: 60_000 };

/** The threads belong to the process, so that a second map need not wait for them to start. */
class MapThreads {
  private pool: Decoders | undefined;
  private users = 0;
  private timer: NodeJS.Timeout | undefined;

  async use<Result>(
    { recent }: ReadContext,
    wanted: number,
    work: (pool: Decoders) => Promise<Result>,
  ): Promise<Result> {
    clearTimeout(this.timer);
    if (this.users++ === 0 && this.pool?.size !== wanted) this.end();
    this.pool ??= new Decoders(wanted);
    this.pool.warmUp('pixelMap');
    try {
      return await work(this.pool);
    } finally {
      const idleMs = IDLE_MS[recent ? 'preview' : 'job'];
      if (--this.users === 0) this.timer = setTimeout(() => this.end(), idleMs).unref();
    }
  }

  private end(): void {
    void this.pool?.close();
    this.pool = undefined;
  }
}

const threads = new MapThreads();

function threadCount(shape: FrameShape, memoryMib: number): number {
  const affordable = Math.floor(memoryMib / 2 / THREAD_MIB);
  const useful = Math.min(bandsOf(shape).length, availableParallelism(), MOST_THREADS);
  return clamp(affordable, 1, useful);
}

/** A view of an array would take all of its buffer to the thread. */
function copied(band: Band): Band {
  return { ...band, mask: band.mask?.slice(), flat: band.flat?.slice() };
}

export async function binningFor(
  context: ReadContext,
  { height, width, distortion, mask }: Detector,
  request: MapRequest,
): Promise<Binning> {
  const { geometry, unit, range } = request;
  const detector = { height, width, distortion, mask };
  const measure = (): [number, number] => radialExtent(detector, request);
  radialMeasure(unit, geometry.wavelength);
  return binningOf(
    request,
    range ?? (await reuse(keeping(context), ['range', detector, geometry, unit], measure)),
  );
}

/** Starts the threads that a map of this shape will need. */
export function expectMap(context: ReadContext, shape: FrameShape, memoryMib: number): void {
  const { height, width } = shape;
  if (bandsOf({ height, width }).length === 1) return;
  const count = threadCount({ height, width }, memoryMib);
  void threads.use(context, count, () => Promise.resolve());
}

async function buildOn(
  pool: Decoders,
  context: ReadContext,
  detector: Detector,
  request: MapRequest,
): Promise<PixelMap> {
  const bands = bandsOf(detector).map(copied);
  const binning = await binningFor(context, detector, request);
  const joiner = new MapJoiner(detector, request, binning);
  const work = async (): Promise<void> => {
    try {
      for (let band = bands.shift(); band; band = bands.shift()) {
        context.signal.throwIfAborted();
        joiner.add(await pool.run('pixelMap', 'mapBand', band, request, binning));
      }
    } finally {
      bands.length = 0;
    }
  };
  await allFinished(Array.from({ length: pool.size }, work));
  return joiner.finish();
}

export function buildMap(
  context: ReadContext,
  { height, width, distortion, mask, flat }: Detector,
  request: MapRequest,
  memoryMib = DEFAULT_MEMORY_MIB,
): Promise<PixelMap> {
  radialMeasure(request.unit, request.geometry.wavelength);
  const detector = { height, width, distortion, mask, flat };
  return reuse(keeping(context), ['map', detector, request], () => {
    if (bandsOf(detector).length === 1) return buildPixelMap(detector, request);
    const count = threadCount(detector, memoryMib);
    return threads.use(context, count, (pool) => buildOn(pool, context, detector, request));
  });
}
