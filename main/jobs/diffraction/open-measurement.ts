// A detector's frames, with the range of values that are measurements.
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import { extremesOf, type ValidRange } from '../../../gpu/diffraction/kernels/batch.js';
import { InputError } from '../../common/errors.js';
import type { FileSweep } from '../../formats/file-sweep.js';
import type { ImageShape } from '../../formats/frame-file.js';
import type { Selection as FrameSelection, Stack } from '../../formats/frame-stack.js';
import { openStack } from '../../formats/open-stack.js';
import type { ReadContext } from '../../formats/read-context.js';

export interface Selection extends FrameSelection {
  readonly saturation?: number;
  readonly lowest?: number;
}

export interface CheckedRange extends ValidRange {
  /** The least marker that lies within the range and above all that was sampled. Any other frame may hold it. */
  readonly unseenMarker?: number;
}

export interface Measurement extends Omit<Stack, 'images'> {
  readonly sweep: FileSweep;
  readonly valid: CheckedRange;
}

/** Whether frames are stored as integers, though those of 64 bits are read as floats. */
export function holdsIntegers({ type, fromInt64 = false }: ImageShape): boolean {
  return type !== 'float32' || fromInt64;
}

/** The lowest value that the file gives. The 0 of int64 is only a default, as it is for int32. */
export function statedLowest({ sweep, lowest }: Measurement): number | undefined {
  return sweep.fromInt64 ? undefined : lowest;
}

/** An integer type's largest value is the detector's marker, or the sign of an overflow. */
function validRange(stack: Stack, selection: Selection): ValidRange {
  const isFloat = stack.images.type === 'float32';
  const [least, greatest] = extremesOf(stack.images.type);
  const lowest = selection.lowest ?? stack.lowest ?? (holdsIntegers(stack.images) ? 0 : least);
  const saturation = selection.saturation ?? stack.saturation ?? Infinity;
  const highest = Math.min(saturation, isFloat ? greatest : greatest - 1);
  if (lowest > highest)
    throw new InputError(
      `No value is valid: the lowest is ${lowest} and the saturation ${highest}.`,
      { field: selection.lowest === undefined ? 'saturation' : 'lowest' },
    );
  const lastSaturated = Math.min(greatest - 1, stack.lowest === undefined ? Infinity : highest);
  return { lowest, highest, dummy: stack.dummy, lastSaturated };
}

export async function openMeasurement(
  context: ReadContext,
  inputs: readonly string[],
  selection: Selection = {},
): Promise<Measurement> {
  const stack = await openStack(context, inputs, selection);
  return { ...stack, sweep: stack.images, valid: validRange(stack, selection) };
}

/** Opens frames that must have the sweep's size. `role` is for the message. */
export async function openCompanion(
  context: ReadContext,
  role: string,
  path: string,
  { height, width }: FrameShape,
  selection: Selection = {},
): Promise<Measurement> {
  const measurement = await openMeasurement(context, [path], selection);
  const { sweep } = measurement;
  if (sweep.height === height && sweep.width === width) return measurement;
  throw new InputError(
    `The ${role} ${path} has ${sweep.height} x ${sweep.width} pixels (rows x columns), ` +
      `but the frames have ${height} x ${width}.`,
    { field: role },
  );
}
