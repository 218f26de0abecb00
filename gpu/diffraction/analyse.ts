// One pass over a sweep, which integrates it, finds its spots, or does both.
import { InputError, OutOfMemoryError } from '../../main/common/errors.js';
import { clamp, divideUp, MIB } from '../../main/common/numbers.js';
import type { SampleType } from '../../main/common/samples.js';
import type { Gpu } from '../core/device.js';
import { largestBinding } from '../core/device-info.js';
import { withExecutor, type Buffers, type Executor } from '../core/executor.js';
import { uploadArray } from '../core/staging.js';
import type { KernelTime } from '../core/timer.js';
import { binCount } from './binning.js';
import { buildOnDevice, type LoadedMap, type MapOrder } from './device-map.js';
import { Integrator, sumBytes, type Integration } from './integrator.js';
import { batchBytes, strideOf, type ValidRange } from './kernels/batch.js';
import { tallyKernel } from './kernels/tally.js';
import type { PixelMap } from './pixel-map.js';
import { SpotFinder, type SpotSearch } from './spot-finder.js';
import { batchOf, expectSweep, streamSweep, type Sweep } from './sweep.js';
import { Tallier, type Tallying } from './tallier.js';

/** Decoding and submitting have a fixed cost for each batch, which about sixteen large frames make small. */
const BATCH_BYTES = { hardware: 512 * MIB, software: 16 * MIB };
/** Frames in memory come as fast as they are copied, so their buffers must be small enough to be kept as spares. */
const IN_MEMORY = { batchBytes: 64 * MIB, hostBytes: 128 * MIB };
const MAX_BATCH_FRAMES = 64;
const MAX_SUM_BYTES = 32 * MIB;

export interface Analysis {
  readonly valid: ValidRange;
  readonly dark?: Float32Array;
  readonly integration?: Integration<PixelMap | MapOrder>;
  /** A frame's spots come before its profile. */
  readonly spots?: SpotSearch;
  /** For spots without integration: the pixels to look at, from `ringsOfMask`. */
  readonly rings?: Uint16Array;
  readonly tallying?: Tallying;
}

export interface Supervision {
  readonly signal?: AbortSignal;
  /** What the staging buffers may take. */
  readonly hostBytes: number;
  /** By default as many as suit the device. No result depends on it. */
  readonly batchFrames?: number;
  /** Set if the frames are a script's arrays. */
  readonly isInMemory?: boolean;
  /** Leaves the map, the dark and the mask on the device, for a next pass with the very same arrays. */
  readonly keepsTables?: boolean;
  onProgress?(frames: number): void;
}

type Sink<Result> = (frame: number, result: Result) => Promise<void> | void;
export type SinkWrapper = <Result>(sink: Sink<Result>) => Sink<Result>;

/** The same analysis, with its sinks of profiles and of spots wrapped. */
export function withSinks(analysis: Analysis, wrap: SinkWrapper): Analysis {
  const { integration, spots } = analysis;
  return {
    ...analysis,
    integration: integration && {
      ...integration,
      sink: integration.sink && wrap(integration.sink),
    },
    spots: spots && { ...spots, sink: wrap(spots.sink) },
  };
}

/** Whether the integrate kernel can take these pixels: whole counts, valid from 0 to a limit. */
export function areCounts(type: SampleType, { lowest, highest, dummy }: ValidRange): boolean {
  const hasDummy = dummy !== undefined && dummy[1] >= 0;
  return type !== 'float32' && lowest === 0 && highest >= 0 && !hasDummy;
}

function tablesOf({
  integration,
  rings,
  dark,
  tallying,
}: Analysis): Record<string, ArrayBufferView> {
  const map = integration && 'norms' in integration.map ? integration.map : undefined;
  const arrays = {
    rings: map?.rings ?? rings,
    norms: map?.norms,
    ...map?.lists,
    darks: dark,
    masked: tallying?.masked,
  };
  const given = Object.entries(arrays).filter(([, array]) => array !== undefined);
  return Object.fromEntries(given) as Record<string, ArrayBufferView>;
}

function batchFramesFor(
  { info }: Gpu,
  sweep: Sweep,
  analysis: Analysis,
  { isInMemory }: Supervision,
): number {
  const frameBytes = batchBytes(batchOf(sweep, 1));
  const map = analysis.integration?.map;
  const order = map && 'request' in map ? map : undefined;
  const frameSums = map ? sumBytes(map, order?.request.forms.lists) : 1;
  const tableBytes = Object.values(tablesOf(analysis)).map(({ byteLength }) => byteLength);
  if (order) tableBytes.push(4 * (strideOf(sweep.height * sweep.width) + binCount(order.binning)));
  const needed = Math.max(frameBytes, frameSums, ...tableBytes);
  if (needed > largestBinding(info)) {
    throw new InputError(
      `These frames and bins need a buffer of ${divideUp(needed, MIB)} MiB, and ${info.name} ` +
        `allows ${Math.floor(largestBinding(info) / MIB)}.`,
    );
  }
  // Packed frames can be a little larger than plain ones.
  const budget = Math.min(
    BATCH_BYTES[info.software ? 'software' : 'hardware'],
    largestBinding(info) / 2,
    isInMemory ? IN_MEMORY.batchBytes : Infinity,
  );
  const fitting = Math.floor(Math.min(budget / frameBytes, MAX_SUM_BYTES / frameSums));
  return clamp(fitting, 1, Math.min(MAX_BATCH_FRAMES, sweep.frames));
}

async function uploadTables(executor: Executor, analysis: Analysis): Promise<Buffers> {
  const tables: Record<string, GPUBuffer> = {};
  for (const [name, array] of Object.entries(tablesOf(analysis))) {
    tables[name] = await uploadArray(executor, array);
  }
  return tables;
}

/** The tables of a map that the host has built go up with the others. */
async function loadMap(executor: Executor, map: PixelMap | MapOrder): Promise<LoadedMap> {
  return 'request' in map ? buildOnDevice(executor, map) : { ...map, tables: {} };
}

/** What a pass reads on the device besides its frames, and never changes. */
interface Loaded {
  readonly map?: LoadedMap;
  readonly tables: Buffers;
  /** The kernels that have run to make it. */
  readonly kernels: readonly string[];
}

async function load(executor: Executor, analysis: Analysis): Promise<Loaded> {
  const map = analysis.integration && (await loadMap(executor, analysis.integration.map));
  const kernels = [...executor.timer.kernels];
  return { map, kernels, tables: { ...(await uploadTables(executor, analysis)), ...map?.tables } };
}

/** All that `load` depends on. */
function keyOf({ integration, rings, dark, tallying }: Analysis): unknown[] {
  const map = integration?.map;
  const ordered = map && 'request' in map;
  const mapKey = ordered ? [map.detector, JSON.stringify([map.request, map.binning])] : [map];
  return ['sweep tables', rings, dark, tallying?.masked, ...mapKey];
}

async function analyseInBatches(
  executor: Executor,
  sweep: Sweep,
  analysis: Analysis,
  supervision: Supervision,
  batchFrames: number,
): Promise<KernelTime[]> {
  const { valid, dark, integration, spots, tallying } = analysis;
  const shape = batchOf(sweep, batchFrames);
  expectSweep(executor, sweep, batchFrames);
  if (tallying) executor.expect(tallyKernel, { ...shape, valid });
  const key = supervision.keepsTables ? keyOf(analysis) : undefined;
  const loaded = (key && executor.arena.adopt<Loaded>(key)) ?? (await load(executor, analysis));
  const { map, tables } = loaded;
  const asides = new Set([tallyKernel.name, ...loaded.kernels]);
  const integrator =
    integration &&
    map &&
    new Integrator(executor, sweep, valid, { ...integration, map }, tables, batchFrames);
  const inputs = {
    tables: integrator ? { ...tables, bins: integrator.sums } : tables,
    bins: integration ? binCount(integration.map.binning) : 1,
    valid,
    dark,
  };
  const finder = spots && new SpotFinder(executor, sweep, spots, inputs, batchFrames);
  const tallier =
    tallying && new Tallier(executor, valid, tallying.sink, tables.masked, batchFrames);
  integrator?.expect(shape);
  finder?.expect(shape);
  const hostBytes = Math.min(
    supervision.hostBytes,
    supervision.isInMemory ? IN_MEMORY.hostBytes : Infinity,
  );
  try {
    await streamSweep(executor, sweep, { hostBytes, batchFrames }, async (arrived) => {
      const batch = (await tallier?.add(arrived)) ?? arrived;
      await integrator?.launch(batch);
      const searched = (await finder?.add(batch)) ?? batch;
      await integrator?.collect(searched);
      supervision.onProgress?.(batch.span.end);
    });
    executor.timer.readSet();
    await tallier?.downloads.finish();
    await finder?.delivered;
    await integrator?.finish();
  } finally {
    await tallier?.downloads.idle();
    await finder?.delivered.catch(() => undefined);
    await integrator?.idle();
  }
  if (key) executor.arena.keep({ key, value: loaded, buffers: Object.values(tables) });
  // The kernels that make the result come first.
  const isAside = ({ kernel }: KernelTime): number => Number(asides.has(kernel));
  return (await executor.timer.collect()).toSorted((a, b) => isAside(a) - isAside(b));
}

/** Takes smaller batches if the device has too little memory for the first. */
export async function analyseSweep(
  gpu: Gpu,
  sweep: Sweep,
  analysis: Analysis,
  supervision: Supervision,
): Promise<KernelTime[]> {
  const batchFrames = supervision.batchFrames ?? batchFramesFor(gpu, sweep, analysis, supervision);
  let hasDelivered = false;
  const watched = withSinks(analysis, (sink) => (frame, result) => {
    hasDelivered = true;
    return sink(frame, result);
  });
  try {
    return await withExecutor(gpu, supervision.signal, (executor) =>
      analyseInBatches(executor, sweep, watched, supervision, batchFrames),
    );
  } catch (error) {
    if (!(error instanceof OutOfMemoryError) || hasDelivered || batchFrames === 1) throw error;
    return analyseSweep(gpu, sweep, analysis, {
      ...supervision,
      batchFrames: divideUp(batchFrames, 4),
    });
  }
}
