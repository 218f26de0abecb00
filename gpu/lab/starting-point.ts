// A variant's shader as a file that a user can edit and hand back.
import { InputError } from '../../main/common/errors.js';
import type { DeviceInfo, Limits } from '../core/device-info.js';
import type { Kernel, Plan, Variant } from '../core/kernel.js';
import { flattenedSource, type ShaderName } from '../core/shader-source.js';
import { heaviestPass, shaderNameOf } from './contender.js';

const ORIGIN = /^\/\/ beambench (\S+) (\S+)(?: (\S+))?\s*$/m;
const OUTLINE_SIZE = 16;

/** What every supported device has. A plan's shaders do not depend on more. */
const FLOOR: Limits = {
  maxBufferSize: 2 ** 28,
  maxStorageBufferBindingSize: 2 ** 27,
  maxStorageBuffersPerShaderStage: 8,
  maxTextureDimension2D: 8192,
  maxComputeWorkgroupStorageSize: 32768,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
  maxComputeWorkgroupsPerDimension: 65535,
};

export interface Origin {
  readonly kernel: string;
  readonly variant: string;
  readonly shader?: string;
}

/** What the first line of an exported file says. */
export function originOf(code: string): Origin | undefined {
  const [, kernel, variant, shader] = ORIGIN.exec(code) ?? [];
  return kernel ? { kernel, variant, shader } : undefined;
}

export function variantNamed<Problem>(kernel: Kernel<Problem>, name: string): Variant<Problem> {
  const variant = kernel.variants.find((candidate) => candidate.name === name);
  if (variant) return variant;
  const known = kernel.variants.map((candidate) => candidate.name).join(', ');
  throw new InputError(`${kernel.name} has no variant "${name}". Its variants are ${known}.`);
}

function smallPlan<Problem>(
  kernel: Kernel<Problem>,
  variant: Variant<Problem>,
): { plan: Plan; inputs: string[] } {
  const device: DeviceInfo = {
    name: '',
    backend: '',
    driver: '',
    software: false,
    features: [],
    limits: FLOOR,
  };
  const { problem, inputs } = kernel.example(OUTLINE_SIZE);
  return {
    plan: variant.plan(problem, device),
    inputs: [...Object.keys(inputs), kernel.output(problem).name],
  };
}

/** By default of the shader that does most of the variant's work. */
export function startingPoint<Problem>(
  kernel: Kernel<Problem>,
  variantName: string,
  wanted?: string,
): string {
  const { plan, inputs } = smallPlan(kernel, variantNamed(kernel, variantName));
  const shaders = [...new Set(plan.passes.map(shaderNameOf))];
  const shader =
    wanted === undefined
      ? shaderNameOf(heaviestPass(plan))
      : shaders.find((name) => name.includes(wanted));
  if (shader === undefined)
    throw new InputError(
      `${variantName} has no shader "${wanted}". It runs ${shaders.join(', ')}.`,
    );
  const passes = plan.passes.filter((pass) => pass.shader === shader);
  const listed = (names: readonly string[]): string => [...new Set(names)].join(', ') || 'none';
  const buffers = [
    ...inputs,
    ...Object.keys({ ...plan.tables, ...plan.scratch }),
    ...passes.flatMap(({ bind }) => Object.keys(bind ?? {})),
  ];
  return [
    `// beambench ${kernel.name} ${variantName} ${shader}`,
    '// The line above says whose dispatches and tolerance this file gets in `beambench ab`.',
    `// Entry points: ${listed(passes.map(({ entry }) => entry ?? 'main'))}.`,
    `// Buffers, bound by name: ${listed(buffers)}.`,
    '',
    flattenedSource(shader as ShaderName),
  ].join('\n');
}
