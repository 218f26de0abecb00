// A kernel that beambench does not have, from a user's manifest. It has no twin: A stands in.
import { InputError } from '../../main/common/errors.js';
import { sumOf } from '../../main/common/numbers.js';
import { seededRandom } from '../../main/common/random.js';
import {
  bytesPerSample,
  SAMPLE_ARRAYS,
  type Samples,
  type SampleType,
} from '../../main/common/samples.js';
import type { Example, Kernel, OwnShader, Variant } from '../core/kernel.js';
import { withIncludes } from '../core/shader-source.js';
import type { Settings } from './contender.js';
import { evaluate } from './expression.js';

const MAX_BUFFER_BYTES = 2 ** 31;

/** A number, or arithmetic on `size` and the constants. */
export type Amount = string | number;

export interface BufferSpec {
  readonly type: SampleType;
  readonly length: Amount;
  /** Uniform noise from the first up to the second; the same twice is a constant. */
  readonly range?: readonly [Amount, Amount];
  /** In place of noise. */
  readonly values?: Samples;
  /** Set if `length` is that of the values, and says nothing of how many the kernel reads. */
  readonly hasFileLength?: boolean;
}

export interface Manifest {
  readonly name: string;
  readonly entry: string;
  readonly buffers: Readonly<Record<string, BufferSpec>>;
  readonly output: string;
  /** Whether the kernel adds to its output, which is then zeroed and not poisoned. */
  readonly accumulates: boolean;
  readonly constants: Readonly<Record<string, Amount>>;
  readonly dispatch: readonly Amount[];
  readonly tolerance: number;
  readonly unit: string;
  readonly items?: Amount;
  readonly operations?: Amount;
}

export interface Sized {
  readonly size: number;
}

/** A constant may use those before it. */
function valuesOf(
  { constants }: Manifest,
  size: number,
  settings: Settings = {},
): Record<string, number> {
  const values: Record<string, number> = { size };
  for (const [name, amount] of Object.entries(constants)) {
    values[name] = Object.hasOwn(settings, name) ? settings[name] : evaluate(amount, values);
  }
  return values;
}

function lengthOf(manifest: Manifest, name: string, size: number): number {
  const { type, length } = manifest.buffers[name];
  const count = Math.ceil(evaluate(length, valuesOf(manifest, size)));
  if (count >= 1 && count * bytesPerSample(type) <= MAX_BUFFER_BYTES) return count;
  throw new InputError(
    `The buffer ${name} would have ${count} elements; it needs 1, and can have 2 GiB.`,
  );
}

/**
 * Refuses a size at which a buffer is longer than its file. Gives notices of files that may be too
 * short: those with fewer values than the size, and all if that is beyond the manifest's own.
 */
export function checkFileLengths(manifest: Manifest & Partial<Sized>, size: number): string[] {
  return Object.entries(manifest.buffers).flatMap(([name, { values, hasFileLength }]) => {
    if (!values) return [];
    const finding = `The file of the buffer ${name} has ${values.length} values`;
    const length = lengthOf(manifest, name, size);
    if (length > values.length) {
      throw new InputError(`${finding}, but its "length" is ${length} at size ${size}.`);
    }
    if (!hasFileLength || size <= Math.min(values.length, manifest.size ?? Infinity)) return [];
    return (
      `${finding} at any size, so at size ${size} the kernel may run past its end, and the checks and rates ` +
      'would not hold. Give the buffer a "length" that says how many the kernel reads.'
    );
  });
}

function exampleOf(manifest: Manifest, size: number): Example<Sized> {
  const random = seededRandom(size);
  const names = Object.keys(manifest.buffers).filter((name) => name !== manifest.output);
  const inputs = names.map((name): [string, Samples] => {
    const {
      type,
      values,
      range = type === 'float32' ? [-1, 1] : [0, 100],
    } = manifest.buffers[name];
    const [low, high] = range.map((end) => evaluate(end, valuesOf(manifest, size)));
    const round = type === 'float32' ? Number : Math.floor;
    const draw = (): number => round(low + (high - low) * random());
    const length = lengthOf(manifest, name, size);
    return [name, values?.subarray(0, length) ?? new SAMPLE_ARRAYS[type](length).map(draw)];
  });
  return { problem: { size }, inputs: Object.fromEntries(inputs) };
}

/** The constants serve as `override` values, as uniforms, and in the dispatch. */
export function ownVariant(
  manifest: Manifest,
  shader: OwnShader,
  settings: Settings,
): Variant<Sized> {
  return {
    name: shader.name,
    tolerance: manifest.tolerance,
    supports: () => true,
    plan({ size }, { limits }) {
      const values = valuesOf(manifest, size, settings);
      const [x, y = 1, z = 1] = manifest.dispatch.map((count) =>
        Math.ceil(evaluate(count, values)),
      );
      const most = limits.maxComputeWorkgroupsPerDimension;
      if (Math.min(x, y, z) < 1 || Math.max(x, y, z) > most) {
        throw new InputError(
          `The dispatch is ${x} x ${y} x ${z} workgroups; each must be from 1 to ${most}.`,
        );
      }
      const own = { name: shader.name, code: withIncludes(shader.code, shader.name) };
      const dispatch = { grid: [x, y, z] as const, workgroups: x * y * z, operations: 1 };
      return {
        cleared: manifest.accumulates ? [manifest.output] : [],
        passes: [
          { shader: own, entry: manifest.entry, constants: values, params: values, ...dispatch },
        ],
      };
    },
  };
}

export function ownKernel(manifest: Manifest): Kernel<Sized> {
  const { name, unit, buffers, output, items, operations = 0 } = manifest;
  return {
    name,
    unit,
    variants: [],
    checkedOutputs: 2 ** 20,
    output: ({ size }) => ({
      name: output,
      type: buffers[output].type,
      length: lengthOf(manifest, output, size),
    }),
    work: ({ size }) => ({
      items: evaluate(items ?? lengthOf(manifest, output, size), valuesOf(manifest, size)),
      bytes: sumOf(
        Object.keys(buffers).map(
          (key) => lengthOf(manifest, key, size) * bytesPerSample(buffers[key].type),
        ),
      ),
      operations: evaluate(operations, valuesOf(manifest, size)),
    }),
    example: (size) => exampleOf(manifest, size),
    twin() {
      throw new Error(`${name} has no reference`);
    },
  };
}
