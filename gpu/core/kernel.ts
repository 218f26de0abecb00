import { InputError } from '../../main/common/errors.js';
import { divideUp } from '../../main/common/numbers.js';
import type { Samples, SampleType } from '../../main/common/samples.js';
import type { DeviceInfo, Tuning } from './device-info.js';
import type { ShaderName } from './shader-source.js';

/** The workgroup size of kernels with one thread an item; see shaders/lib/grid.wgsl. */
export const ITEM_THREADS = 256;

/** Values for a shader's uniform structs, by member name. */
export type Params = Readonly<Record<string, number | readonly number[]>>;

/** A shader that is not part of beambench. `name` is for messages. */
export interface OwnShader {
  readonly name: string;
  readonly code: string;
}

/** One entry point run over a list of workgroups that do not depend on each other. */
export interface Pass {
  readonly shader: ShaderName | OwnShader;
  /** Default: `main`. */
  readonly entry?: string;
  /** Values for the shader's `override` declarations. */
  readonly constants?: Readonly<Record<string, number>>;
  readonly params?: Params;
  /** Shader variables that take a resource of another name. */
  readonly bind?: Readonly<Record<string, string>>;
  readonly workgroups: number;
  /** For a shader that does not use lib/grid.wgsl, and so is never cut: x, y and z of them. */
  readonly grid?: readonly [number, number, number];
  /** A rough count, by which long passes are cut into short submissions. */
  readonly operations: number;
}

export interface TextureShape {
  readonly format: GPUTextureFormat;
  readonly width: number;
  readonly height: number;
}

/** How a variant solves a problem. Shader variables find their resources by name. */
export interface Plan {
  readonly passes: readonly Pass[];
  /** Small read-only arrays. Each array object is uploaded once. */
  readonly tables?: Readonly<Record<string, ArrayBufferView>>;
  /** Working space: a number of bytes, or a texture. */
  readonly scratch?: Readonly<Record<string, number | TextureShape>>;
  /** Buffers that are zeroed before the passes, outside their timing. */
  readonly cleared?: readonly string[];
}

export interface Variant<Problem> {
  readonly name: string;
  /** The largest relative L2 difference from the reference, on the kernel's example. */
  readonly tolerance: number;
  supports(device: DeviceInfo, problem: Problem): boolean;
  /** Set if it is only sometimes worth choosing unasked. */
  suits?(device: DeviceInfo, problem: Problem): boolean;
  /** The values that a tuning may give its `override` constants: those that suit every problem. */
  tunable?(device: DeviceInfo): Readonly<Record<string, readonly number[]>>;
  plan(problem: Problem, device: DeviceInfo): Plan;
}

export interface Work {
  /** In the kernel's `unit`. */
  readonly items: number;
  /** The least that must cross device memory. */
  readonly bytes: number;
  readonly operations: number;
}

export type Inputs = Readonly<Record<string, Samples>>;

export interface Example<Problem> {
  readonly problem: Problem;
  readonly inputs: Inputs;
}

export interface Output {
  /** The shader variable that receives it. */
  readonly name: string;
  readonly type: SampleType;
  readonly length: number;
  /** If it is a stack of images. */
  readonly image?: { readonly height: number; readonly width: number };
}

/** A computation, as data: what it takes, what it must give, and the ways of running it. */
export interface Kernel<Problem> {
  readonly name: string;
  /** What `Work.items` counts, such as `updates`. */
  readonly unit: string;
  /** The fastest first. */
  readonly variants: readonly Variant<Problem>[];
  /** The fastest on a software device, where barriers and workgroup memory only cost. */
  readonly softwareVariant?: string;
  /** How many outputs to compare at full size, if the reference is too slow for the usual number. */
  readonly checkedOutputs?: number;
  output(problem: Problem): Output;
  /** Its example as jobs would give it, if that is in larger batches. */
  inBatch?(example: Example<Problem>): Example<Problem>;
  /** The types of those inputs that are not float32. */
  inputTypes?(problem: Problem): Readonly<Record<string, SampleType>>;
  /** How many of the outputs have a value, if the input decides that. */
  definedOutputs?(problem: Problem, inputs: Inputs): number;
  /** The size of the example that a problem is like, however it is cut. Tuning goes by it. */
  sizeOf?(problem: Problem): number;
  work(problem: Problem): Work;
  /** Generated input for a detector `size` pixels wide. */
  example(size: number): Example<Problem>;
  /**
   * The reference implementation, under its released name: the float64 answer on the CPU, one
   * output element at a time, so that it can be sampled.
   */
  twin(problem: Problem, inputs: Inputs): (index: number) => number;
}

/** A variant is used without being asked for only if it is at least this close to the reference. */
export const DEFAULT_TOLERANCE = 5e-4;

/** A tuning holds for problems up to this many times larger or smaller. */
const TUNING_REACH = 2;

function nearestTuning<Problem>(
  kernel: Kernel<Problem>,
  device: DeviceInfo,
  problem: Problem,
): Tuning | undefined {
  const size = kernel.sizeOf?.(problem) ?? NaN;
  const distance = (tuning: Tuning): number => Math.max(tuning.size / size, size / tuning.size);
  const near = device.tunings?.filter(
    (tuning) => tuning.kernel === kernel.name && distance(tuning) <= TUNING_REACH,
  );
  return near?.sort((a, b) => distance(a) - distance(b)).at(0);
}

/** A variant with other values for its constants. Any that are not `tunable` on the device are left out. */
export function withConstants<Problem>(
  variant: Variant<Problem>,
  constants: Tuning['constants'],
  device: DeviceInfo,
): Variant<Problem> {
  const allowed = Object.entries(constants ?? {}).filter(([name, value]) =>
    variant.tunable?.(device)[name]?.includes(value),
  );
  if (allowed.length === 0) return variant;
  const tunedPass = (pass: Pass): Pass => {
    const own = allowed.filter(([name]) => name in (pass.constants ?? {}));
    return { ...pass, constants: { ...pass.constants, ...Object.fromEntries(own) } };
  };
  return {
    ...variant,
    name: `${variant.name}:${allowed.map((entry) => entry.join('=')).join(',')}`,
    plan(problem: Problem, on: DeviceInfo): Plan {
      const plan = variant.plan(problem, on);
      return { ...plan, passes: plan.passes.map(tunedPass) };
    },
  };
}

/** The named variant, or else the fastest accurate one: as tuned, or as the kernel lists them. */
export function chooseVariant<Problem>(
  kernel: Kernel<Problem>,
  device: DeviceInfo,
  problem: Problem,
  name?: string,
): Variant<Problem> {
  const supported = kernel.variants.filter((variant) => variant.supports(device, problem));
  const tuning = name === undefined ? nearestTuning(kernel, device, problem) : undefined;
  const preferred = [tuning?.variant, device.software ? kernel.softwareVariant : undefined];
  name ??= preferred.find((wanted) =>
    supported.some((variant) => variant.name === wanted && variant.tolerance <= DEFAULT_TOLERANCE),
  );
  const isUsual = (variant: Variant<Problem>): boolean =>
    variant.tolerance <= DEFAULT_TOLERANCE && (variant.suits?.(device, problem) ?? true);
  const chosen = supported.find((variant) =>
    name === undefined ? isUsual(variant) : variant.name === name,
  );
  if (chosen && chosen.name === tuning?.variant)
    return withConstants(chosen, tuning.constants, device);
  if (chosen) return chosen;
  const wanted = name === undefined ? 'no variant' : `no variant "${name}"`;
  const offered = supported.map((variant) => variant.name).join(', ') || 'none';
  throw new InputError(
    `${kernel.name} has ${wanted} for this size on ${device.name}. Usable variants: ${offered}.`,
  );
}

/** The variant of a kernel that has just one way of running, on any device. */
export function onlyVariant<Problem>(
  name: string,
  tolerance: number,
  plan: Variant<Problem>['plan'],
): Variant<Problem>[] {
  return [{ name, tolerance, supports: (): boolean => true, plan }];
}

/** The size of a pass that gives each of `items` one thread. */
export function threadPerItem(
  items: number,
  operationsEach: number,
): Pick<Pass, 'workgroups' | 'operations'> {
  return { workgroups: divideUp(items, ITEM_THREADS), operations: items * operationsEach };
}

/** Keeps what `compute` gave for each key object, so that tables are built and uploaded once. */
export function memoized<Key extends object, Value>(
  compute: (key: Key) => Value,
): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key: Key): Value => {
    if (!values.has(key)) values.set(key, compute(key));
    return values.get(key) as Value;
  };
}

/** Keeps what `compute` gave for the latest key: references compute a row and are asked in order. */
export function keepingLatest<Value>(compute: (key: number) => Value): (key: number) => Value {
  let latest: { key: number; value: Value } | undefined;
  return (key: number): Value => {
    if (latest?.key !== key) latest = { key, value: compute(key) };
    return latest.value;
  };
}
