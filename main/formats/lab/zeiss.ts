// A .txrm file as a scan.
import { InputError } from '../../common/errors.js';
import { HeaderReader } from '../../io/header-reader.js';
import { bareImages } from '../bare-images.js';
import { FileStack } from '../file-stack.js';
import type { ReadContext } from '../read-context.js';
import type { ScanParts } from '../scan-parts.js';
import { coneRecords } from './cone.js';
import { REFERENCE_PAGE, TxrmFile } from './txrm.js';

/** In pixels: lesser shifts are not worth a notice. */
const LEAST_SHIFT = 0.5;

async function recordsOf(file: TxrmFile, frames: number): Promise<Partial<ScanParts>> {
  const first = async (name: string): Promise<number> =>
    Math.abs((await file.floats(`ImageInfo/${name}`))?.[0] ?? NaN);
  const [sourceToAxis, axisToDetector] = [
    await first('StoRADistance'),
    await first('DtoRADistance'),
  ];
  const values = (await file.floats('ImageInfo/Angles'))?.slice(0, frames);
  const isParallel = (await file.integer('ImageInfo/XrayGeometry')) === 0;
  return {
    ...coneRecords({
      sourceToAxis,
      axisToDetector,
      pixelAtAxis: (await first('PixelSize')) / 1000,
    }),
    isCone: !isParallel,
    angles: values && { values, units: 'degrees' },
  };
}

export async function zeissParts(context: ReadContext, path: string): Promise<ScanParts> {
  context.addInputs([path]);
  const images = await bareImages(context, path, [path]);
  const { frames } = images.projections;
  return HeaderReader.use(path, async (reader) => {
    const file = await TxrmFile.open(reader);
    const announced = (await file.integer('ImageInfo/NoOfImages')) ?? frames;
    if (announced > frames)
      context.notice(`${path} holds only ${frames} of its ${announced} images.`);
    if (/\.txm$/i.test(path)) throw new InputError(`${path} is a volume, and no scan.`);
    const [across, down] = [
      await file.floats('Alignment/X-Shifts'),
      await file.floats('Alignment/Y-Shifts'),
    ];
    const furthest = (shifts: readonly number[] = []): number =>
      shifts
        .slice(0, frames)
        .reduce((most, shift) => Math.max(most, Math.abs(shift - shifts[0])), 0);
    const moved = Math.max(furthest(across), furthest(down));
    if (moved > LEAST_SHIFT) {
      context.notice(
        `${path} records shifts of up to ${moved.toFixed(1)} pixels between its projections, which are not applied. ` +
          '--jitter reproject takes out the sideways ones.',
      );
    }
    const reference = await file.reference();
    const stored = [{ kind: 'image', file: path, page: REFERENCE_PAGE } as const];
    return {
      ...images,
      ...(await recordsOf(file, frames)),
      flats: reference
        ? [{ stack: new FileStack(context.files, path, reference.shape, stored), after: 0 }]
        : [],
      isBare: false,
    };
  });
}
