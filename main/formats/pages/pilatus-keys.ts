// Other detectors' figures, under the keys and with the units of a Pilatus header.
import type { Fields } from './page.js';

/** One that is missing, NaN or not above 0 is left out. */
export interface DetectorFigures {
  /** From column to column, and from row to row. */
  readonly pixelMm: readonly (number | undefined)[];
  readonly wavelengthAngstroms?: number;
  readonly exposureSeconds?: number;
  readonly saturation?: number;
}

/** A header's own entries under these keys are replaced, since their units may be others. */
export function withPilatusKeys(own: Fields, figures: DetectorFigures): Fields {
  const fields = new Map(own);
  const put = (key: string, values: readonly (number | undefined)[], unit: string): void => {
    const isKnown = values.every((value = NaN) => value > 0 && Number.isFinite(value));
    if (isKnown) fields.set(key, values.map((value) => `${value} ${unit}`).join(' x '));
    else fields.delete(key);
  };
  put('pixel_size', [figures.pixelMm[0], figures.pixelMm[1]], 'mm');
  put('wavelength', [figures.wavelengthAngstroms], 'A');
  put('exposure_time', [figures.exposureSeconds], 's');
  put('count_cutoff', [figures.saturation], 'counts');
  return fields;
}
