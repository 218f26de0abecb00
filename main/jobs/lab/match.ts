// A kernel with its input, and the way to enter what was typed for a side.
import type { DeviceInfo } from '../../../gpu/core/device-info.js';
import type { Example, Kernel } from '../../../gpu/core/kernel.js';
import { kernelNamed } from '../../../gpu/kernels.js';
import type { Contender } from '../../../gpu/lab/contender.js';
import { ownKernel } from '../../../gpu/lab/own-kernel.js';
import { InputError } from '../../common/errors.js';
import type { JobContext } from '../context.js';
import { readManifest } from './ab/manifest.js';
import { exampleFromData } from './ab/own-data.js';
import { MANIFEST_NAME, type InputParams } from './ab/schema.js';
import { builtInContender, checkSide, ownContender, type SideChoice } from './ab/sides.js';
import { defaultSize, type Subject } from './session.js';

const SIZES = { least: 16, most: 8192 };

export interface Match extends Subject {
  readonly kernel: Kernel<unknown>;
  readonly example: Example<unknown>;
  /** A file that names no variant gets the dispatches of `other`. */
  enter(own: SideChoice, other: SideChoice, device: DeviceInfo): Contender<unknown>;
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
  const example = own?.example ?? kernel.example(size);
  return {
    kernel,
    example,
    reference: 'twin',
    input: own ? { data: own.data } : { size },
    enter: (side, other, device) => builtInContender(kernel, side, other, example.problem, device),
  };
}

async function ownMatch(context: JobContext, params: InputParams): Promise<Match> {
  if ((params.data ?? params.run) !== undefined) {
    throw new InputError(
      'A manifest takes data through a buffer\'s "file", and not from --data or --run.',
    );
  }
  const manifest = await readManifest(context, params.kernel);
  const size = params.size ?? manifest.size ?? defaultSize(await context.gpu());
  const kernel = ownKernel(manifest);
  return {
    kernel,
    example: kernel.example(size),
    reference: 'A',
    input: { size },
    enter: (side, _, device) => ownContender(manifest, side, { size }, device),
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
    ? ownMatch(context, params)
    : builtInMatch(context, params, choices);
}
