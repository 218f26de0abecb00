// Checking a compressed scan decodes every frame. What that gives is kept for making the slices.
import { constantSource, rowBytes } from '../../common/frame-source.js';
import { lengthOf, parseSpan, upTo } from '../../common/numbers.js';
import { heldIn, keepingRows } from '../../formats/stack-views.js';
import type { JobContext } from '../context.js';
import type { ResourceParams } from './fields.js';
import type { StoredScan } from './plan/stored-scan.js';
import { decodedBytes, Stager } from './stager.js';

/** The rows beside those wanted that pairs, bins and the removal of outliers may need, in bins. */
const MARGIN = 2;

/** The same scan. `rows` are those that slices will be made of. */
export async function decodingOnce(
  context: JobContext,
  stored: StoredScan,
  params: ResourceParams & { readonly rows?: string; readonly bin: number },
): Promise<StoredScan> {
  const { projections } = stored;
  const { frames, height, width } = projections;
  if (!projections.needsDecoding || 2 * projections.rowsReadTogether <= height) return stored;
  const wanted = params.rows === undefined ? upTo(height) : parseSpan(params.rows, height);

  const alone = {
    projections,
    darks: constantSource(0, height, width),
    flats: [],
    flatPositions: new Float32Array(),
  };
  const stager = new Stager(context, alone, params);
  const wantsMost = 2 * lengthOf(wanted) >= height && wanted.end <= height;
  const whole = await (wantsMost ? stager.stageWhole() : stager.findWhole());
  if (whole) return { ...stored, projections: heldIn(projections, whole) };

  const margin = MARGIN * params.bin;
  const rows = {
    start: Math.max(wanted.start - margin, 0),
    end: Math.min(wanted.end + margin, height),
  };
  // The slices get a copy of their own.
  const fits =
    lengthOf(rows) > 0 &&
    2 * frames * lengthOf(rows) * rowBytes(projections) <= decodedBytes(params);
  return fits ? { ...stored, projections: keepingRows(projections, rows) } : stored;
}
