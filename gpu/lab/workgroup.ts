// A pass's workgroup size and workgroup memory. WebGPU has no call for them, and both may be any
// expression of the constants. But Dawn states them when it refuses a pipeline for exceeding a
// limit, so it is given one that does, by a known amount.
import { messageOf } from '../../main/common/errors.js';
import type { Gpu } from '../core/device.js';
import type { Pass } from '../core/kernel.js';
import { argumentEnd, withoutComments } from '../core/wgsl-usage.js';
import { codeOf } from './contender.js';

const EXCESS = { threads: 2 ** 16, bytes: 2 ** 18 };
const PADDING = `var<workgroup> beambenchPadding: array<vec4u, ${EXCESS.bytes / 16}>;`;

/** Each is null if Dawn has not told. */
export interface Workgroup {
  readonly workgroupSize: readonly number[] | null;
  /** With each variable rounded up to 16 bytes, as the limit counts them. */
  readonly workgroupBytes: number | null;
}

function withMoreThreads(code: string, entryStart: number): string {
  const attribute = [...code.slice(0, entryStart).matchAll(/@\s*workgroup_size\s*\(/g)].at(-1);
  if (!attribute) return code;
  const start = attribute.index + attribute[0].length;
  const end = argumentEnd(code, start);
  return `${code.slice(0, start)}(${code.slice(start, end)}) + ${EXCESS.threads}${code.slice(end)}`;
}

function withMoreMemory(code: string, entryStart: number): string {
  const body = code.indexOf('{', entryStart) + 1;
  return `${code.slice(0, body)} beambenchPadding[0] = vec4u(); ${code.slice(body)}\n${PADDING}`;
}

/** The numbers that `pattern` finds in Dawn's refusal. */
async function refusedFor(
  { device }: Gpu,
  { entry = 'main', constants }: Pass,
  code: string,
  pattern: RegExp,
): Promise<number[] | undefined> {
  device.pushErrorScope('validation');
  const compute = { module: device.createShaderModule({ code }), entryPoint: entry, constants };
  const [refusal] = await Promise.all([
    device.createComputePipelineAsync({ layout: 'auto', compute }).then(() => '', messageOf),
    device.popErrorScope(),
  ]);
  return pattern.exec(refusal)?.slice(1).map(Number);
}

export async function workgroupOf(gpu: Gpu, pass: Pass): Promise<Workgroup> {
  const code = withoutComments(codeOf(pass));
  const heads = [...code.matchAll(/\bfn\s+(\p{XID_Continue}+)/gu)];
  const start = heads.find(([, name]) => name === (pass.entry ?? 'main'))?.index ?? 0;
  const size = await refusedFor(
    gpu,
    pass,
    withMoreThreads(code, start),
    /workgroup_size\((\d+), (\d+), (\d+)\)/,
  );
  const memory = await refusedFor(
    gpu,
    pass,
    withMoreMemory(code, start),
    /workgroup storage \((\d+) bytes\)/,
  );
  return {
    workgroupSize: size ? size.with(0, size[0] - EXCESS.threads) : null,
    workgroupBytes: memory ? memory[0] - EXCESS.bytes : null,
  };
}
