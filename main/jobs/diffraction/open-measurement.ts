// A detector's frames, with the range of values that are measurements.
import { extremesOf, type ValidRange } from '../../../gpu/diffraction/kernels/batch.js';
import { InputError } from '../../common/errors.js';
import type { FileSweep } from '../../formats/file-sweep.js';
import type { Selection as FrameSelection, Stack } from '../../formats/frame-stack.js';
import { openStack } from '../../formats/open-stack.js';
import type { ReadContext } from '../../formats/read-context.js';

export interface Selection extends FrameSelection {
  readonly saturation?: number;
  readonly lowest?: number;
}

export interface Measurement extends Omit<Stack, 'images' | 'axes'> {
  readonly sweep: FileSweep;
  readonly valid: ValidRange;
}

/** An integer type's largest value is the detector's marker, or the sign of an overflow. */
function validRange(stack: Stack, selection: Selection): ValidRange {
  const isFloat = stack.images.type === 'float32';
  const [least, greatest] = extremesOf(stack.images.type);
  const lowest = selection.lowest ?? stack.lowest ?? (isFloat ? least : 0);
  const saturation = selection.saturation ?? stack.saturation ?? Infinity;
  const highest = Math.min(saturation, isFloat ? greatest : greatest - 1);
  if (lowest > highest)
    throw new InputError(
      `No value is valid: the lowest is ${lowest} and the saturation ${highest}.`,
      { field: selection.lowest === undefined ? 'saturation' : 'lowest' },
    );
  return { lowest, highest, dummy: stack.dummy };
}

export async function openMeasurement(
  context: ReadContext,
  inputs: readonly string[],
  selection: Selection = {},
): Promise<Measurement> {
  const stack = await openStack(context, inputs, selection);
  return { ...stack, sweep: stack.images, valid: validRange(stack, selection) };
}
