import { InputError } from '../main/common/errors.js';
import type { Kernel } from './core/kernel.js';
import { coneKernel } from './diffraction/calibrate/kernels/cones.js';
import { profileKernel } from './diffraction/calibrate/kernels/profiles.js';
import { ridgeKernel, shrinkKernel } from './diffraction/calibrate/kernels/ridges.js';
import { settleKernel, sortKernel, totalsKernel } from './diffraction/kernels/arrange-bins.js';
import { gatherKernel } from './diffraction/kernels/gather.js';
import { integrateKernel } from './diffraction/kernels/integrate.js';
import { listKernel } from './diffraction/kernels/list.js';
import { binKernel, weighKernel } from './diffraction/kernels/place-pixels.js';
import { strongKernel } from './diffraction/kernels/strong.js';
import { tallyKernel } from './diffraction/kernels/tally.js';
import { unpackKernel } from './diffraction/kernels/unpack.js';
import { FEATURE_KERNELS } from './features/kernels/all.js';
import { copyKernel, multiplyAddKernel } from './lab/ceilings.js';
import { SLIME_KERNELS } from './slime/kernels/all.js';
import { coneBackprojectKernel, coneWeightKernel } from './tomo/cone/backproject.js';
import { coneAdjointKernel, coneProjectKernel } from './tomo/cone/project.js';
import {
  cropKernel,
  flowKernel,
  joinKernel,
  sharpenKernel,
  smoothKernel,
} from './tomo/iterative/image-kernels.js';
import { adjointKernel, projectKernel } from './tomo/iterative/project.js';
import { combineKernel, totalKernel } from './tomo/iterative/vector-kernels.js';
import { attenuationKernel } from './tomo/kernels/attenuation.js';
import { averageKernel } from './tomo/kernels/average.js';
import { backprojectKernel } from './tomo/kernels/backproject.js';
import { binningKernel } from './tomo/kernels/binning.js';
import { correctKernel } from './tomo/kernels/correct.js';
import { exportKernel } from './tomo/kernels/export.js';
import { halveKernel } from './tomo/kernels/halve.js';
import { filterKernel } from './tomo/kernels/filter.js';
import { fourierKernel } from './tomo/kernels/fourier.js';
import { gainKernel } from './tomo/kernels/gain.js';
import { outlierKernel } from './tomo/kernels/outliers.js';
import { paganinKernel } from './tomo/kernels/paganin.js';
import { ringKernel } from './tomo/kernels/rings.js';
import { simulateKernel } from './tomo/kernels/simulate.js';
import { stripeKernel } from './tomo/kernels/stripes.js';
import { tiltKernel } from './tomo/kernels/tilt.js';

type Kernels = readonly Kernel<unknown>[];

/** Every kernel. One that is listed here is tested against its reference, and is in the lab. */
export const ENGINES = {
  tomography: [
    averageKernel,
    correctKernel,
    gainKernel,
    outlierKernel,
    binningKernel,
    tiltKernel,
    paganinKernel,
    attenuationKernel,
    ringKernel,
    stripeKernel,
    filterKernel,
    backprojectKernel,
    fourierKernel,
    coneWeightKernel,
    coneBackprojectKernel,
    projectKernel,
    adjointKernel,
    coneProjectKernel,
    coneAdjointKernel,
    joinKernel,
    combineKernel,
    totalKernel,
    sharpenKernel,
    flowKernel,
    smoothKernel,
    cropKernel,
    exportKernel,
    halveKernel,
    simulateKernel,
  ] as Kernels,
  diffraction: [
    unpackKernel,
    integrateKernel,
    gatherKernel,
    strongKernel,
    listKernel,
    tallyKernel,
    weighKernel,
    binKernel,
    settleKernel,
    totalsKernel,
    sortKernel,
    shrinkKernel,
    ridgeKernel,
    coneKernel,
    profileKernel,
  ] as Kernels,
  features: FEATURE_KERNELS,
  slime: SLIME_KERNELS,
  lab: [copyKernel, multiplyAddKernel] as Kernels,
};

export type EngineName = keyof typeof ENGINES;

export const KERNELS: Kernels = Object.values(ENGINES).flat();

export function kernelNamed(name: string): Kernel<unknown> {
  const kernel = KERNELS.find((candidate) => candidate.name === name);
  if (kernel) return kernel;
  const known = KERNELS.map((candidate) => candidate.name).join(', ');
  throw new InputError(`There is no kernel "${name}". The kernels are ${known}.`);
}

export function engineOf(kernel: Kernel<unknown>): EngineName {
  const names = Object.keys(ENGINES) as EngineName[];
  return names.find((name) => ENGINES[name].includes(kernel)) ?? 'lab';
}
