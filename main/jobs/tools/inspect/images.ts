// What is known of any stack of images.
import { counted } from '../../../common/text.js';
import { voxelSizeOf, type Axes } from '../../../formats/axes.js';
import type { FileStack } from '../../../formats/file-stack.js';
import type { Stack } from '../../../formats/frame-stack.js';
import { openStack } from '../../../formats/open-stack.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { axisFacts, geometryFacts, imageFacts, read, wavelengthFacts } from './facts.js';
import type { Fact, InspectResult } from './schema.js';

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
function saturationFacts({ saturation, lowest }: Stack, header: string): Fact[] {
  const facts = read('saturation', saturation && `${saturation} counts`, header);
  if (lowest === undefined) return facts;
  return facts.map((fact) => ({
    ...fact,
    origin: 'inferred',
    source: `${header}, or else 32 bits`,
  }));
}

export async function inspectStack(
  context: ReadContext,
  input: string,
  isVolume: boolean,
): Promise<Findings> {
  const stack = await openStack(context, [input], { channel: 0 });
  const { images, geometry, mask, missing, announced, channels = 1 } = stack;
  const axes = await stack.axes();
  const header = `the header of ${images.name}`;
  const masked = mask?.reduce((count, flag) => count + flag, 0);
  return findings(images, stack.format, axes, [
    ...imageFacts(images, isVolume ? 'slices' : 'frames'),
    ...axisFacts(axes),
    ...read('missing frames', missing > 0 && `${missing} of ${announced}`, images.name),
    ...read('channels', channels > 1 && String(channels), images.name),
    ...(geometry ? geometryFacts(geometry, header) : []),
    ...wavelengthFacts(stack.wavelength, header),
    ...saturationFacts(stack, header),
    ...read('mask', masked && counted(masked, 'pixel'), header),
  ]);
}
