// From an image of any type, with its mask, to grey values between 0 and 1.
import { clamp, divideUp } from '../../../main/common/numbers.js';
import { bytesPerSample, sampleTypeCode, type SampleType } from '../../../main/common/samples.js';
import {
  ITEM_THREADS,
  onlyVariant,
  threadPerItem,
  type Inputs,
  type Pass,
} from '../../core/kernel.js';
import { mayHaveGaps, type Detection } from '../detection.js';
import { isInside, pixelsOf } from '../levels.js';
import { workOf, type Stage } from './stage.js';

/** One pixel in this many is darker than black, and one brighter than white. */
const RARITY = 1000;
/** As in window.wgsl and grey.wgsl. */
const PIXELS_EACH = 32;
const SEARCH_BYTES = 4 * (4 * 256 + 8);
const REACH = 32;
const AXES = [-1, 1].flatMap((step) => [
  [step, 0],
  [0, step],
]);

export function isGap(grey: number): boolean {
  return grey < 0;
}

export function brightnessOf(grey: number): number {
  return isGap(grey) ? -1 - grey : grey;
}

/** A bit for each pixel, set where `mask` is not 0. */
export function packMask(mask: Uint8Array): Uint32Array {
  const words = new Uint32Array(divideUp(mask.length, 32));
  for (let pixel = 0; pixel < mask.length; pixel++) {
    if (mask[pixel] !== 0) words[pixel >> 5] |= 1 << (pixel & 31);
  }
  return words;
}

function imageTypes({ image, hasMask }: Detection): Record<string, SampleType> {
  return { image: image.type, ...(hasMask && { mask: 'uint32' }) };
}

function readingImage({ image, hasMask }: Detection): Pick<Pass, 'constants' | 'bind'> {
  return {
    constants: { SAMPLE_TYPE: sampleTypeCode(image.type), HAS_MASK: Number(hasMask) },
    // What is not read must still be bound.
    bind: hasMask ? {} : { mask: 'image' },
  };
}

function usableTest({ hasMask }: Detection, { image, mask }: Inputs): (pixel: number) => boolean {
  return (pixel) =>
    Number.isFinite(image[pixel]) && !(hasMask && (mask[pixel >> 5] >>> (pixel & 31)) & 1);
}

export const windowStage: Stage = {
  name: 'grey-window',
  unit: 'pixels',

  variants: onlyVariant('radix-select', 1e-7, (detection) => {
    const pixels = pixelsOf(detection.image);
    const single = {
      shader: 'features/window.wgsl' as const,
      ...readingImage(detection),
      workgroups: 1,
      operations: SEARCH_BYTES,
    };
    const workgroups = divideUp(pixels, ITEM_THREADS * PIXELS_EACH);
    const rounds: Pass[] = [];
    for (let shift = 8 * bytesPerSample(detection.image.type) - 8; shift >= 0; shift -= 8) {
      const params = { pixels, shift, rarity: RARITY };
      rounds.push({ ...single, entry: 'count', params, workgroups, operations: 32 * pixels });
      rounds.push({ ...single, entry: 'pick', params });
    }
    return {
      scratch: { search: SEARCH_BYTES },
      passes: [{ ...single, entry: 'clear' }, ...rounds, { ...single, entry: 'finish' }],
    };
  }),

  output: () => ({ name: 'window', type: 'float32', length: 2 }),
  inputTypes: imageTypes,
  work: ({ image }) => workOf(pixelsOf(image), bytesPerSample(image.type), 8),

  twin(detection, inputs) {
    const isUsable = usableTest(detection, inputs);
    const sorted = Float64Array.from(inputs.image.subarray(0, pixelsOf(detection.image)))
      .filter((_, pixel) => isUsable(pixel))
      .sort();
    const last = sorted.length - 1;
    const tail = Math.floor(sorted.length / RARITY);
    const ranks = sorted[tail] === sorted[last - tail] ? [0, last] : [tail, last - tail];
    return (end) => sorted[ranks[end]];
  },
};

/** NaN where no pixel of the bin is usable. */
function normalisedReference(
  detection: Detection,
  inputs: Inputs,
): (x: number, y: number) => number {
  const { bin, image } = detection;
  const isUsable = usableTest(detection, inputs);
  const [low, high] = inputs.window;
  return (x, y): number => {
    let [sum, usable] = [0, 0];
    for (let within = 0; within < bin * bin; within++) {
      const pixel = (bin * y + Math.floor(within / bin)) * image.width + bin * x + (within % bin);
      if (!isUsable(pixel)) continue;
      sum += clamp(inputs.image[pixel], low, high) - low;
      usable++;
    }
    return sum / usable / (high - low || 1);
  };
}

export const greyStage: Stage = {
  name: 'grey',
  unit: 'pixels',

  variants: onlyVariant('per-pixel', 1e-6, (detection) => {
    const { image, grey, bin } = detection;
    const { constants, bind } = readingImage(detection);
    const pass = {
      shader: 'features/grey.wgsl' as const,
      constants,
      params: { imageWidth: image.width, size: [grey.width, grey.height], bin },
      ...threadPerItem(pixelsOf(grey), 16 * bin * bin),
    };
    if (!mayHaveGaps(detection)) return { passes: [{ ...pass, entry: 'normalise', bind }] };
    return {
      scratch: { gapped: 4 * pixelsOf(grey) },
      passes: [
        { ...pass, entry: 'normalise', bind: { ...bind, grey: 'gapped' } },
        { ...pass, entry: 'bridge' },
      ],
    };
  }),

  output: ({ grey }) => ({ name: 'grey', type: 'float32', length: pixelsOf(grey), image: grey }),
  inputTypes: (detection) => ({ ...imageTypes(detection), window: 'float32' }),
  work: ({ image, bin }) => workOf(pixelsOf(image), bytesPerSample(image.type) + 4 / bin ** 2, 4),

  twin(detection, inputs) {
    const { grey } = detection;
    const valueAt = normalisedReference(detection, inputs);
    return (index) => {
      const [x, y] = [index % grey.width, Math.floor(index / grey.width)];
      const own = valueAt(x, y);
      if (!Number.isNaN(own)) return own;
      let [weights, sum] = [1 / REACH ** 2, 0.5 / REACH ** 2];
      for (const [stepX, stepY] of AXES) {
        for (let distance = 1; distance < REACH; distance++) {
          const [farX, farY] = [x + distance * stepX, y + distance * stepY];
          const value = isInside(grey, farX, farY) ? valueAt(farX, farY) : NaN;
          if (Number.isNaN(value)) continue;
          weights += 1 / distance - 1 / REACH;
          sum += (1 / distance - 1 / REACH) * value;
          break;
        }
      }
      return -1 - sum / weights;
    };
  },
};
