// Numbers in memory, as scripts give and get them and as the window draws them.
import { SAMPLE_ARRAYS } from './samples.js';

export const ARRAY_TYPES = {
  ...SAMPLE_ARRAYS,
  float64: Float64Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
} as const;

export type ArrayType = keyof typeof ARRAY_TYPES;
export type TypedArray = (typeof ARRAY_TYPES)[ArrayType]['prototype'];

/** The last axis varies fastest, as in C and NumPy. */
export interface NdArray<Data extends TypedArray = TypedArray> {
  readonly data: Data;
  readonly shape: readonly number[];
}

export type Arrays = Readonly<Record<string, NdArray>>;

/** An array that another program holds in a file, such as one in shared memory. It is in C order. */
export interface ArrayInFile {
  readonly file: string;
  /** Of its first value, in bytes. */
  readonly offset: number;
  readonly type: ArrayType;
  readonly shape: readonly number[];
}

export type ArraysInFiles = Readonly<Record<string, ArrayInFile>>;

/** The arrays that a script has given to a job, wherever their numbers are. */
export type GivenArrays = Readonly<Record<string, NdArray | ArrayInFile>>;

/** All of an array but its numbers, which travel as binary. */
export interface ArrayHeader {
  readonly name: string;
  readonly type: ArrayType;
  readonly length: number;
  readonly shape: readonly number[];
}

/** By its tag, since an array from another realm is no instance of this one's classes. */
export function arrayTypeOf(data: unknown): ArrayType | undefined {
  const tag = ArrayBuffer.isView(data) ? (data as TypedArray)[Symbol.toStringTag] : undefined;
  const types = Object.keys(ARRAY_TYPES) as ArrayType[];
  return types.find((type) => ARRAY_TYPES[type].name === tag);
}

export function valueCount(shape: readonly number[]): number {
  return shape.reduce((product, length) => product * length, 1);
}

export function headersOf(arrays: Arrays): ArrayHeader[] {
  return Object.entries(arrays).map(([name, { data, shape }]) => ({
    name,
    type: arrayTypeOf(data) as ArrayType,
    length: data.length,
    shape,
  }));
}

/** Stands for a script's array among a job's parameters, in messages and in the history. */
export function arrayName(key: string, place?: number): string {
  return `<${key} array${place === undefined ? '' : ` ${place}`}>`;
}

/** The frames from which a series of jobs is planned. */
export const EXAMPLE_ARRAY = arrayName('example');

export function isArrayName(text: string): boolean {
  return /^<\w+ array( \d+)?>$/.test(text);
}
