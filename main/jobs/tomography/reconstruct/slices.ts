import { InputError } from '../../../common/errors.js';
import { divideUp, parseSpan, upTo, type Span } from '../../../common/numbers.js';
import { binnedDetector } from '../make-recipe.js';
import type { OpenScan } from '../open-scan.js';
import type { ReconstructParams } from './schema.js';

/** The slices that hold the wanted detector rows. */
export function slicesOf(open: OpenScan, params: ReconstructParams): Span {
  const height = open.rowCopies ? 1 : open.scan.projections.height;
  const rows = params.rows === undefined ? upTo(height) : parseSpan(params.rows, height);
  const start = Math.floor(rows.start / params.bin);
  const end = Math.min(divideUp(rows.end, params.bin), binnedDetector(open, params).height);
  if (rows.end > height || start >= end) {
    throw new InputError(`--rows ${params.rows} is outside the ${height} rows of ${params.input}.`);
  }
  return { start, end };
}
