// The stages of a detection in order, and which buffers each takes.
import { SAMPLE_ARRAYS, type Samples } from '../../main/common/samples.js';
import { listKernel } from '../diffraction/kernels/list.js';
import type { Detection, Method } from './detection.js';
import { fastStage, harrisStage, orbPyramidStage } from './kernels/corners.js';
import { extremaStage, refineStage } from './kernels/extrema.js';
import { greyStage, windowStage } from './kernels/grey.js';
import { orbDescribeStage, orbOrientStage } from './kernels/orb-describe.js';
import { scaleSpaceStage } from './kernels/scale-space.js';
import { quantiseStage, siftDescribeStage } from './kernels/sift-describe.js';
import { siftOrientStage } from './kernels/sift-orient.js';
import { asBatch, type Stage } from './kernels/stage.js';
import { keypointStage, strongestStage } from './kernels/strongest.js';

/** From the image to marked places, and from the list of those to descriptors. */
export const STAGES: Record<Method, { marking: Stage[]; describing: Stage[] }> = {
  sift: {
    marking: [windowStage, greyStage, scaleSpaceStage, extremaStage],
    describing: [
      refineStage,
      strongestStage,
      siftOrientStage,
      keypointStage,
      siftDescribeStage,
      quantiseStage,
    ],
  },
  orb: {
    marking: [windowStage, greyStage, orbPyramidStage, fastStage],
    describing: [harrisStage, strongestStage, orbOrientStage, keypointStage, orbDescribeStage],
  },
};

export interface Link {
  readonly stage: Stage<unknown>;
  readonly problem: unknown;
}

/** If the window is given, the caller provides it along with the image and the mask. */
export function linksOf(detection: Detection): Link[] {
  const { marking, describing } = STAGES[detection.method];
  const link = (stage: Stage): Link => ({ stage, problem: detection });
  const listing = { ...asBatch(detection), first: 0, capacity: detection.candidates };
  return [
    ...marking.filter((stage) => stage !== windowStage || !detection.window).map(link),
    { stage: listKernel, problem: listing },
    ...describing.map(link),
  ];
}

/** What a stage reads, of all that the earlier ones have given. */
export function inputsOf<Held>(
  { stage, problem }: Link,
  held: Readonly<Record<string, Held>>,
): Record<string, Held> {
  const names = Object.keys(stage.inputTypes?.(problem) ?? {});
  return Object.fromEntries(
    names.map((name) => [name, held[name === 'frames' ? 'pyramid' : name]]),
  );
}

/** Adds a stage's output to the arrays, as its reference computes it. */
export function runReference(link: Link, arrays: Record<string, Samples>): void {
  const { name, type, length } = link.stage.output(link.problem);
  const twin = link.stage.twin(link.problem, inputsOf(link, arrays));
  const output = new SAMPLE_ARRAYS[type](length);
  for (let index = 0; index < length; index++) output[index] = twin(index);
  arrays[name] = output;
}
