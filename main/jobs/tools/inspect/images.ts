// What is known of any stack of images.
import { InputError } from '../../../common/errors.js';
import { counted } from '../../../common/text.js';
import { voxelSizeOf, type Axes } from '../../../formats/axes.js';
import type { FileStack } from '../../../formats/file-stack.js';
import type { Stack } from '../../../formats/frame-stack.js';
import { openStack } from '../../../formats/open-stack.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { FILE_MASK, noGeometry } from '../../diffraction/detector.js';
import { openSweep, planSweep } from '../../diffraction/planned.js';
import { axisFacts, imageFacts, read, wavelengthFacts } from './facts.js';
import type { Fact, InspectParams, InspectResult } from './schema.js';

export type Findings = Omit<InspectResult, 'kind'>;

export function findings(
  images: FileStack,
  format = '',
  axes: Axes,
  facts: readonly Fact[],
): Findings {
  const { frames, height, width, type } = images;
  return { format, shape: [frames, height, width], type, voxelSize: voxelSizeOf(axes), facts };
}

/** Only 64-bit integers have a lowest value of their own, and their saturation may be a guess. */
function saturationFacts(
  { saturation, lowest }: Pick<Stack, 'saturation' | 'lowest'>,
  header: string,
): Fact[] {
  const facts = read('saturation', saturation && `${saturation} counts`, header);
  if (lowest === undefined) return facts;
  return facts.map((fact) => ({
    ...fact,
    origin: 'inferred',
    source: `${header}, or else 32 bits`,
  }));
}

function stackFacts(stack: Omit<Stack, 'axes'>, axes: Axes, isVolume: boolean): Fact[] {
  const { images, missing, announced, channels = 1, mesh, sources } = stack;
  const sides = mesh?.map(({ name, values }) => `${values.length} ${name}`).join(' x ');
  return [
    ...imageFacts(images, isVolume ? 'slices' : 'frames'),
    ...axisFacts(axes),
    ...read('missing frames', missing > 0 && `${missing} of ${announced}`, images.name),
    ...read('channels', channels > 1 && String(channels), images.name),
    ...read('map', sides, images.name),
    ...read('sources', sources.length > 1 && `${sources.length} files or scans`, images.name),
  ];
}

export async function inspectVolume(context: ReadContext, input: string): Promise<Findings> {
  const stack = await openStack(context, [input]);
  const axes = await stack.axes();
  return findings(stack.images, stack.format, axes, stackFacts(stack, axes, true));
}

/** Whatever would make `integrate` refuse the frames is a notice here. */
export async function inspectFrames(
  context: ReadContext,
  params: InspectParams,
): Promise<Findings> {
  const measurement = await openSweep(context, { ...params, input: [params.input] });
  const { sweep, mask, geometryDoubt } = measurement;
  const stack = { ...measurement, images: sweep };
  const plan = await planSweep(context, params, measurement).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    context.notice(error.message);
  });
  if (geometryDoubt && params.poni === undefined) context.notice(noGeometry(measurement).message);
  const axes = await measurement.axes();
  const header = `the header of ${sweep.name}`;
  const masked = mask?.reduce((count, flag) => count + flag, 0);
  return findings(sweep, stack.format, axes, [
    ...stackFacts(stack, axes, false),
    ...(plan?.geometries ? [] : wavelengthFacts(stack.wavelength, header)),
    ...saturationFacts(stack, header),
    ...read('mask', masked && counted(masked, 'pixel'), header),
    ...(plan?.account.facts.filter(({ source }) => source !== FILE_MASK) ?? []),
  ]);
}
