// A kernel with its input, and the way to enter what was typed for a side.
import { createHash } from 'node:crypto';
import type { DeviceInfo } from '../../../gpu/core/device-info.js';
import type { Example, Kernel } from '../../../gpu/core/kernel.js';
import { kernelNamed } from '../../../gpu/kernels.js';
import type { Contender } from '../../../gpu/lab/contender.js';
import { checkFileLengths, ownKernel } from '../../../gpu/lab/own-kernel.js';
import { InputError } from '../../common/errors.js';
import { cut, MIB, upTo } from '../../common/numbers.js';
import { viewBytes } from '../../common/samples.js';
import { keeping, reuse } from '../../formats/reuse.js';
import type { JobContext } from '../context.js';
import { readManifest } from './ab/manifest.js';
import { exampleFromData } from './ab/own-data.js';
import { MANIFEST_NAME, type InputParams } from './ab/schema.js';
import { builtInContender, checkSide, ownContender, type SideChoice } from './ab/sides.js';
import { noticeOnce } from './notices.js';
import { defaultSize, type Subject } from './session.js';

const HASHED_AT_ONCE = 256 * MIB;
const SIZES = { least: 16, most: 8192 };

export interface Match extends Subject {
  readonly kernel: Kernel<unknown>;
  readonly example: Example<unknown>;
  /** A file that names no variant gets the dispatches of `other`. */
  enter(own: SideChoice, other: SideChoice, device: DeviceInfo): Contender<unknown>;
  /** Refuses another size for which its input is too short. */
  checkSize?(size: number): void;
}

function withNotices(context: JobContext, contender: Contender<unknown>): Contender<unknown> {
  noticeOnce(context, contender.notices ?? []);
  return contender;
}

/** A manifest or a file can change under its name, and times on other values are not comparable. */
function hashOf(kernel: Kernel<unknown>, { problem, inputs }: Example<unknown>): string {
  const hash = createHash('sha256').update(JSON.stringify(kernel.output(problem)));
  for (const values of Object.values(inputs)) {
    const bytes = viewBytes(values);
    for (const { start, end } of cut(upTo(bytes.length), HASHED_AT_ONCE))
      hash.update(bytes.subarray(start, end));
  }
  return hash.digest('hex').slice(0, 8);
}

async function builtInMatch(
  context: JobContext,
  params: InputParams,
  choices: readonly SideChoice[],
): Promise<Match> {
  const kernel = kernelNamed(params.kernel);
  for (const choice of choices) checkSide(kernel, choice);
  const size = params.size ?? defaultSize(await context.gpu());
  const own =
    (params.data ?? params.run) === undefined
      ? undefined
      : await exampleFromData(context, kernel, params);
  // Generating it can take longer than the timing, and one comparison follows another.
  const example =
    own?.example ??
    (await reuse(keeping(context), ['example', kernel.name, size], () => kernel.example(size)));
  return {
    kernel,
    example,
    reference: 'twin',
    input: own ? { data: own.data, values: hashOf(kernel, example) } : { size },
    enter: (side, other, device) =>
      withNotices(context, builtInContender(kernel, side, other, example.problem, device)),
  };
}

async function ownMatch(
  context: JobContext,
  params: InputParams,
  choices: readonly SideChoice[],
): Promise<Match> {
  if ((params.data ?? params.run) !== undefined) {
    throw new InputError(
      'A manifest takes data through a buffer\'s "file", and not from --data or --run.',
    );
  }
  const shaders = choices.flatMap(({ shader }) => shader ?? []);
  const manifest = await readManifest(context, params.kernel, shaders);
  const size = params.size ?? manifest.size ?? defaultSize(await context.gpu());
  noticeOnce(context, checkFileLengths(manifest, size));
  const kernel = ownKernel(manifest);
  const example = kernel.example(size);
  return {
    kernel,
    example,
    reference: 'A',
    input: { size, values: hashOf(kernel, example) },
    enter: (side, _, device) =>
      withNotices(context, ownContender(manifest, side, { size }, device)),
    checkSize: (other) => void checkFileLengths(manifest, other),
  };
}

/** Refuses a size that the examples of beambench's own kernels do not have. */
export function checkSize(kernel: string, size: number | undefined, option = '--size'): void {
  if (size === undefined || MANIFEST_NAME.test(kernel)) return;
  if (size >= SIZES.least && size <= SIZES.most) return;
  const { name } = kernelNamed(kernel);
  throw new InputError(
    `${option} must be from ${SIZES.least} to ${SIZES.most} for ${name}, not ${size}.`,
  );
}

export function matchOf(
  context: JobContext,
  params: InputParams,
  choices: readonly SideChoice[],
): Promise<Match> {
  checkSize(params.kernel, params.size);
  return MANIFEST_NAME.test(params.kernel)
    ? ownMatch(context, params, choices)
    : builtInMatch(context, params, choices);
}
