import { GpuError, messageOf } from '../../main/common/errors.js';
import type { Adapter } from './adapters.js';
import { WANTED_LIMITS, type DeviceInfo, type Limits } from './device-info.js';
import { Pacer } from './pacer.js';
import { PipelineCache } from './pipelines.js';
import { pollGently } from './polling.js';
import { SpareBuffers } from './spares.js';

const WANTED_FEATURES: readonly GPUFeatureName[] = [
  'float32-filterable',
  'subgroups',
  'timestamp-query',
];

export function describeAdapter(adapter: Adapter): DeviceInfo {
  const { name, backend, software, handle, hiddenBy } = adapter;
  const limits = Object.fromEntries(WANTED_LIMITS.map((key) => [key, handle.limits[key]]));
  return {
    name,
    backend,
    driver: hiddenBy === undefined ? handle.info.description : `out of reach behind ${hiddenBy}`,
    software,
    features: WANTED_FEATURES.filter((feature) => handle.features.has(feature)),
    limits: adapter.limits ?? (limits as Limits),
  };
}

/** An open device, with what outlives a job: compiled pipelines, measured speeds and spare buffers. */
export class Gpu {
  readonly pipelines: PipelineCache;
  readonly pacer: Pacer;
  readonly spares = new SpareBuffers();
  /** Set once the device is gone. Nothing can be run on it afterwards. */
  lost: GpuError | undefined;

  private constructor(
    readonly adapter: Adapter,
    readonly device: GPUDevice,
    public info: DeviceInfo,
  ) {
    this.pipelines = new PipelineCache(device);
    this.pacer = new Pacer(info.software);
    void device.lost.then(({ message }) => {
      this.lost = new GpuError(
        `The GPU (${info.name}) was lost: ${message.split('\n')[0]} ` +
          'Run the job again, or choose another device with --device.',
      );
    });
  }

  static async open(adapter: Adapter): Promise<Gpu> {
    if (adapter.hiddenBy !== undefined) {
      throw new GpuError(`Cannot open ${adapter.name}: Dawn gives ${adapter.hiddenBy} instead.`);
    }
    const info = describeAdapter(adapter);
    if (info.software) pollGently();
    try {
      const device = await adapter.handle.requestDevice({
        requiredFeatures: [...info.features],
        requiredLimits: info.limits,
      });
      return new Gpu(adapter, device, info);
    } catch (error) {
      throw new GpuError(`Cannot open ${adapter.name}: ${messageOf(error)}`);
    }
  }

  close(): void {
    this.device.destroy();
  }
}
