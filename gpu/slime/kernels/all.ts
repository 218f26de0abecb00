import type { Kernel } from '../../core/kernel.js';
import { ringKernel } from './ring.js';
import { seedsKernel } from './seeds.js';
import { squaresKernel } from './squares.js';

export const SLIME_KERNELS = [squaresKernel, seedsKernel, ringKernel] as readonly Kernel<unknown>[];
