// Takes a script's arrays out of its parameters, and leaves their names there.
import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import {
  arrayName,
  arrayTypeOf,
  valueCount,
  type ArrayInFile,
  type Arrays,
  type ArraysInFiles,
  type NdArray,
} from '../common/arrays.js';
import { InputError } from '../common/errors.js';
import { infoOf } from './fields.js';
import { nameOfField, type JobKind } from './kind.js';

type Values = Readonly<Record<string, unknown>>;

/** Stands among the parameters for an array in a file. Whoever makes one has checked its layout. */
export class FileArgument {
  constructor(readonly array: ArrayInFile) {}
}

interface Separated {
  readonly params: Values;
  readonly arrays: Arrays;
  readonly arraysInFiles: ArraysInFiles;
}

function isMeantAsArray(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (value instanceof FileArgument) return true;
  if (Array.isArray(value)) return value.some((item) => typeof item === 'number');
  return ArrayBuffer.isView(value) || 'data' in value || 'shape' in value;
}

/** What is wrong with an array, to follow its field's name. */
function faultOf({
  data,
  shape,
  stride,
  strides = stride,
  offset,
}: Record<string, unknown>): string | undefined {
  if (!arrayTypeOf(data)) {
    return 'must be { data, shape }, with a typed array such as a Float32Array as its data';
  }
  const isLength = (length: unknown): boolean => Number.isInteger(length) && Number(length) > 0;
  if (!Array.isArray(shape) || shape.length === 0 || !shape.every(isLength)) {
    return 'needs a shape of whole numbers above 0, such as [frames, rows, columns]';
  }
  // Libraries of arrays have these for a transposed or cropped view.
  const inOrder = shape.map((_, axis) => valueCount(shape.slice(axis + 1) as number[]));
  if (offset || (strides !== undefined && !isDeepStrictEqual(strides, inOrder))) {
    return 'must have its values in C order, without an offset or other strides';
  }
  const [wanted, found] = [valueCount(shape as number[]), (data as NdArray['data']).length];
  if (wanted === found) return undefined;
  return `has ${found} values, but its shape ${shape.join(' x ')} needs ${wanted}`;
}

export function separateArrays(kind: JobKind, given: Values): Separated {
  const arrays: Record<string, NdArray> = {};
  const arraysInFiles: Record<string, ArrayInFile> = {};
  const named = (key: string, value: unknown, place?: number): unknown => {
    const type = kind.schema.shape[key] as z.ZodType | undefined;
    if (!type || !isMeantAsArray(value)) return value;
    // The schema says what such a field takes in place of a list.
    if (Array.isArray(value) && !infoOf(type).takesArray) return value;
    if (value instanceof FileArgument && infoOf(type).takesArray) {
      arraysInFiles[arrayName(key, place)] = value.array;
      return arrayName(key, place);
    }
    const fault = infoOf(type).takesArray
      ? faultOf(value as Record<string, unknown>)
      : 'cannot be an array';
    if (fault) throw new InputError(`${nameOfField(kind, key)} ${fault}.`, { field: key });
    const { data, shape } = value as NdArray;
    arrays[arrayName(key, place)] = { data, shape: [...shape] };
    return arrayName(key, place);
  };
  const entries = Object.entries(given).map(([key, value]) => [
    key,
    Array.isArray(value) && !isMeantAsArray(value)
      ? value.map((item, place) => named(key, item, place))
      : named(key, value),
  ]);
  return { params: Object.fromEntries(entries) as Values, arrays, arraysInFiles };
}
