/** A device gets the small default limits unless it asks for the adapter's own. */
export const WANTED_LIMITS = [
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

/** What WebGPU promises of every device. */
export const DEFAULT_LIMITS: Limits = {
  maxBufferSize: 2 ** 28,
  maxStorageBufferBindingSize: 2 ** 27,
  maxStorageBuffersPerShaderStage: 8,
  maxTextureDimension2D: 8192,
  maxComputeWorkgroupStorageSize: 16384,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
  maxComputeWorkgroupsPerDimension: 65535,
};

/** The variant that was measured to be fastest on a device, for the example of this size. */
export interface Tuning {
  readonly kernel: string;
  readonly size: number;
  readonly variant: string;
  /** Other values for some of the variant's `tunable` constants. */
  readonly constants?: Readonly<Record<string, number>>;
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

/** The largest buffer that a kernel can bind. */
export function largestBinding({ limits }: DeviceInfo): number {
  return Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize);
}
