import type { Kernel } from '../../core/kernel.js';

export const SLIME_KERNELS: readonly Kernel<unknown>[] = [];
