// What is known of a scan, and of any other stack.
import { InputError } from '../../../common/errors.js';
import { sumOf } from '../../../common/numbers.js';
import { counted } from '../../../common/text.js';
import { inKeV, inMetres } from '../../../common/units.js';
import { NO_AXES, voxelSizeOf, type Axes } from '../../../formats/axes.js';
import type { FileStack } from '../../../formats/file-stack.js';
import type { Stack } from '../../../formats/frame-stack.js';
import { countUnwritten } from '../../../formats/hdf5/stack.js';
import { openStack } from '../../../formats/open-stack.js';
import type { ReadContext } from '../../../formats/read-context.js';
import type { ScanParts } from '../../../formats/scan-stacks.js';
import { parseOptions } from '../../kind.js';
import { resolveAngles } from '../../tomography/angles.js';
import { center } from '../../tomography/center/schema.js';
import { axisFacts, figure, geometryFacts, imageFacts, read, wavelengthFacts } from './facts.js';
import type { Fact, InspectResult } from './schema.js';

export type Findings = Omit<InspectResult, 'kind'>;

function findings(images: FileStack, format = '', axes: Axes, facts: readonly Fact[]): Findings {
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

/** The angles as `reconstruct` would take them. Its reason to refuse them is a notice here. */
async function angleFacts(
  context: ReadContext,
  input: string,
  scan: ScanParts,
  count: number,
): Promise<Fact[]> {
  if (!scan.angles?.values.length) {
    return [
      { name: 'angles', value: '0 to 180 degrees', origin: 'assumed', source: 'none are stored' },
    ];
  }
  try {
    const angles = await resolveAngles(context, parseOptions(center, { input }), scan, count);
    const [first, last] = [angles[0], angles[count - 1]].map((angle) =>
      figure((angle * 180) / Math.PI),
    );
    const fact = { name: 'angles', value: `${first} to ${last} degrees` };
    return scan.angles.units
      ? [{ ...fact, origin: 'read', source: input }]
      : [{ ...fact, origin: 'inferred', source: 'they have no unit, so their range decides' }];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    context.notice(error.message);
    return [];
  }
}

function referenceFacts({ darks, flats, isBare }: ScanParts): Fact[] {
  const fact = (name: string, stacks: readonly FileStack[]): Fact[] => {
    if (stacks.length === 0) return [];
    const frames = counted(sumOf(stacks.map((stack) => stack.frames)), 'frame');
    const value = stacks.length > 1 ? `${frames} in ${stacks.length} series` : frames;
    return isBare
      ? [{ name, value, origin: 'inferred', source: 'the names of the files' }]
      : read(name, value, stacks[0].name);
  };
  return [
    ...fact('darks', darks ? [darks] : []),
    ...fact(
      'flats',
      flats.map(({ stack }) => stack),
    ),
  ];
}

export async function inspectScan(context: ReadContext, input: string): Promise<Findings> {
  const scan = await openStack(context, input, 'scan');
  const { projections } = scan;
  if (!projections) throw new InputError(`${input} holds no projections.`);
  const axes = (await scan.axes?.()) ?? NO_AXES;
  const [energy, distance] = [inKeV(scan.energy), inMetres(scan.distance)];
  const unwritten = await countUnwritten(projections);
  return findings(projections, scan.format, axes, [
    ...imageFacts(projections, 'projections'),
    ...axisFacts(axes),
    ...read(
      'missing frames',
      unwritten && `${unwritten} of ${projections.frames}`,
      projections.name,
    ),
    ...(projections.frames > 1 ? await angleFacts(context, input, scan, projections.frames) : []),
    ...referenceFacts(scan),
    ...read('energy', energy && `${figure(energy)} keV`, input),
    ...read('distance', distance && `${figure(1000 * distance)} mm`, input),
  ]);
}
