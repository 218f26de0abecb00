// The stages as kernels for the lab. Each one's example is what the references before it make of a scene.
import { sumOf } from '../../../main/common/numbers.js';
import type { Samples } from '../../../main/common/samples.js';
import { keepingLatest, type Example, type Kernel } from '../../core/kernel.js';
import { DEFAULT_SETTINGS, planDetection, type Detection, type Method } from '../detection.js';
import { inputsOf, linksOf, runReference, STAGES } from '../pipeline.js';
import { exposeScene, makeScene } from '../scene.js';
import { packMask } from './grey.js';
import { matchKernel } from './match.js';
import type { Stage } from './stage.js';
import { warpKernel } from './warp.js';

const SMALLEST = { sift: 45, orb: 101 };

/** Goes through the references only as far as it is asked to. */
class ExampleChain {
  private detection: Detection;
  private readonly arrays: Record<string, Samples>;
  private done = 0;

  /** `size` is that of the largest level. */
  constructor(method: Method, size: number) {
    const side = Math.max(method === 'sift' ? Math.ceil(size / 2) : size, SMALLEST[method]);
    const image = { width: side, height: side, type: 'uint16' as const };
    const maxFeatures = Math.ceil(side ** 2 / (method === 'sift' ? 160 : 2048)) + 12;
    this.detection = planDetection(image, true, { ...DEFAULT_SETTINGS, method, maxFeatures });
    const isMasked = (pixel: number): boolean => pixel % 211 === 0 || pixel % side >= 0.9 * side;
    this.arrays = {
      image: exposeScene(makeScene(image, size), image, { flux: 2000, seed: size }),
      mask: packMask(new Uint8Array(side * side).map((_, pixel) => Number(isMasked(pixel)))),
    };
  }

  exampleFor(stage: Stage<unknown>): Example<unknown> {
    const place = linksOf(this.detection).findIndex((link) => link.stage === stage);
    for (; this.done < place; this.done++) {
      runReference(linksOf(this.detection)[this.done], this.arrays);
      if (this.done + 1 === STAGES[this.detection.method].marking.length) this.fitList();
    }
    const link = linksOf(this.detection)[place];
    return { problem: link.problem, inputs: inputsOf(link, this.arrays) };
  }

  /** With no room to spare, rates count real candidates, and samples do not fall on zeros. */
  private fitList(): void {
    const marked = (word: number): number => word.toString(2).replaceAll('0', '').length;
    const candidates = sumOf(this.arrays.marks.filter(Boolean).map(marked));
    this.detection = { ...this.detection, candidates: Math.max(candidates, 1) };
  }
}

const kernels = new Map<Stage<unknown>, Kernel<unknown>>();
for (const method of ['sift', 'orb'] as const) {
  const chainFor = keepingLatest((size) => new ExampleChain(method, size));
  const { marking, describing } = STAGES[method];
  for (const stage of [...marking, ...describing] as Stage<unknown>[]) {
    if (kernels.has(stage)) continue;
    kernels.set(stage, { ...stage, example: (size) => chainFor(size).exampleFor(stage) });
  }
}

/** A stage that is borrowed from another engine is a kernel already. */
export function kernelOf(stage: Stage<unknown>): Kernel<unknown> {
  return kernels.get(stage) ?? (stage as Kernel<unknown>);
}

export const FEATURE_KERNELS = [...kernels.values(), matchKernel, warpKernel] as Kernel<unknown>[];
