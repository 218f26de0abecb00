import type { Kernel } from '../../core/kernel.js';

export const FEATURE_KERNELS: readonly Kernel<unknown>[] = [];
