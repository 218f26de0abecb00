// A lab scanner's numbered TIFF files, as its settings describe them.
import { InputError } from '../../common/errors.js';
import { bareImages } from '../bare-images.js';
import type { ReadContext } from '../read-context.js';
import type { ScanParts } from '../scan-parts.js';
import { coneRecords, type Cone } from './cone.js';

export interface TiffSeries extends Cone {
  readonly format: string;
  /** The settings' file. */
  readonly path: string;
  /** By their numbers, which should be `count` from `firstNumber` on. */
  readonly images: ReadonlyMap<number, string>;
  readonly firstNumber: number;
  readonly count: number;
  /** In degrees, of each of those. */
  degreesAt(place: number): number;
  readonly openBeam?: number;
}

/** Images past the count are the scanner's own checks. A missing one leaves its angle out. */
export async function seriesParts(context: ReadContext, series: TiffSeries): Promise<ScanParts> {
  const { format, path, images, count, openBeam } = series;
  const firstNumber = Math.min(series.firstNumber, ...[...images.keys()].slice(0, 1));
  const used = [...images].filter(([number]) => number - firstNumber < count);
  if (used.length === 0)
    throw new InputError(`${path} has none of its ${count} TIFF files beside it.`);
  if (used.length < count) {
    const missing = used.findIndex(([number], place) => number - firstNumber !== place);
    context.notice(
      `${count - used.length} of the ${count} projections of ${path} are missing, first number ` +
        `${firstNumber + (missing < 0 ? used.length : missing)}. Their angles are left out.`,
    );
  }
  const paths = used.map(([, image]) => image);
  context.addInputs([path, ...paths]);
  const { projections } = await bareImages(context, path, paths);
  if (projections.frames !== paths.length)
    throw new InputError(`The TIFF files of ${path} must hold one projection each.`);
  const values = used.map(([number]) => series.degreesAt(number - firstNumber));
  return {
    ...coneRecords(series),
    format,
    projections,
    flats: [],
    openBeam,
    isBare: false,
    angles: { values, units: 'degrees' },
  };
}
