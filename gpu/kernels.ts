import type { Kernel } from './core/kernel.js';
import { gatherKernel } from './diffraction/kernels/gather.js';
import { integrateKernel } from './diffraction/kernels/integrate.js';
import { listKernel } from './diffraction/kernels/list.js';
import { strongKernel } from './diffraction/kernels/strong.js';
import { unpackKernel } from './diffraction/kernels/unpack.js';
import { attenuationKernel } from './tomo/kernels/attenuation.js';
import { averageKernel } from './tomo/kernels/average.js';
import { backprojectKernel } from './tomo/kernels/backproject.js';
import { binningKernel } from './tomo/kernels/binning.js';
import { correctKernel } from './tomo/kernels/correct.js';
import { exportKernel } from './tomo/kernels/export.js';
import { filterKernel } from './tomo/kernels/filter.js';
import { fourierKernel } from './tomo/kernels/fourier.js';
import { outlierKernel } from './tomo/kernels/outliers.js';
import { paganinKernel } from './tomo/kernels/paganin.js';
import { ringKernel } from './tomo/kernels/rings.js';
import { simulateKernel } from './tomo/kernels/simulate.js';

/** Every kernel. One that is listed here is tested against its twin and timed by `bench`. */
export const KERNELS: readonly Kernel<unknown>[] = [
  averageKernel,
  correctKernel,
  outlierKernel,
  binningKernel,
  paganinKernel,
  attenuationKernel,
  ringKernel,
  filterKernel,
  backprojectKernel,
  fourierKernel,
  exportKernel,
  simulateKernel,
  unpackKernel,
  integrateKernel,
  gatherKernel,
  strongKernel,
  listKernel,
];
