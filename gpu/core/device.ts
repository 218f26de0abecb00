import type { Adapter } from './adapters.js';
import { GpuError, messageOf } from './errors.js';
import type { Observer } from './executor.js';
import { Pacer } from './pacer.js';
import { PipelineCache } from './pipelines.js';
import { pollGently } from './polling.js';

const WANTED_FEATURES: readonly GPUFeatureName[] = [
  'float32-filterable',
  'subgroups',
  'timestamp-query',
];

/** A device gets the small default limits unless it asks for the adapter's own. */
const WANTED_LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxTextureDimension2D',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupsPerDimension',
] as const;

export type Limits = Record<(typeof WANTED_LIMITS)[number], number>;

/** The variant that was measured to be fastest on a device, for the example of this size. */
export interface Tuning {
  readonly kernel: string;
  readonly size: number;
  readonly variant: string;
}

/** What a device is and can do, as plain data that can be stored and sent between processes. */
export interface DeviceInfo {
  readonly name: string;
  readonly backend: string;
  readonly driver: string;
  readonly software: boolean;
  readonly features: readonly GPUFeatureName[];
  readonly limits: Limits;
  readonly tunings?: readonly Tuning[];
}

export function describeAdapter(adapter: Adapter): DeviceInfo {
  const { name, backend, software, handle, hiddenBy } = adapter;
  const limits = Object.fromEntries(WANTED_LIMITS.map((key) => [key, handle.limits[key]]));
  return {
    name,
    backend,
    driver: hiddenBy === undefined ? handle.info.description : `out of reach behind ${hiddenBy}`,
    software,
    features: WANTED_FEATURES.filter((feature) => handle.features.has(feature)),
    limits: limits as Limits,
  };
}

/** The largest buffer that a kernel can bind. */
export function largestBinding({ limits }: DeviceInfo): number {
  return Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize);
}

/** An open device, with what outlives a job: compiled pipelines and measured speeds. */
export class Gpu {
  readonly pipelines: PipelineCache;
  readonly pacer: Pacer;
  /** Set once the device is gone. Nothing can be run on it afterwards. */
  lost: GpuError | undefined;
  /** Set while the lab watches what runs on the device. */
  observer: Observer | undefined;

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
