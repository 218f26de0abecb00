import { InputError } from '../../common/errors.js';
import { indicesOf, upTo } from '../../common/numbers.js';
import { readList } from '../../formats/lists.js';
import type { ReadContext } from '../../formats/read-context.js';
import type { ScanParts } from '../../formats/scan-stacks.js';
import { isInterval, parseInterval } from '../fields.js';
import type { ScanParams } from './fields.js';

const DEGREE = Math.PI / 180;

/** One value for each projection, from a list of just those or of every stored frame. */
function perProjection(
  values: readonly number[],
  parts: ScanParts,
  count: number,
  name: string,
): number[] {
  const { frames } = parts;
  const coversAll = values.length !== count && values.length === frames?.stored;
  const own = coversAll ? frames.projections.map((frame) => values[frame]) : [...values];
  if (own.length !== count) {
    throw new InputError(`${name} has ${values.length} values for ${count} projections.`);
  }
  const bad = own.findIndex((value) => !Number.isFinite(value));
  if (bad >= 0) throw new InputError(`${name} has ${own[bad]} for projection ${bad}.`);
  return own;
}

function spreadOf(values: readonly number[]): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[sorted.length - 1] - sorted[0];
}

function toRadians(
  context: ReadContext,
  values: number[],
  units: string | undefined,
  name: string,
): number[] {
  const spread = spreadOf(values);
  if (spread === 0)
    throw new InputError(`${name} has the same value for every projection. Use --angles.`);
  if (units && /^rad/i.test(units)) return values;
  if (units && !/^(deg|°)/i.test(units)) {
    throw new InputError(`${name} is in "${units}", which is no unit of angle. Use --angles.`);
  }
  // Nobody scans between three and seven degrees.
  if (!units && spread > 0.9 * Math.PI && spread < 2.05 * Math.PI) {
    context.notice(
      `${name} has no unit and spans ${spread.toFixed(2)}, so it is taken as radians.`,
    );
    return values;
  }
  return values.map((degrees) => degrees * DEGREE);
}

/** The angle of each of `count` projections, in radians. */
export async function resolveAngles(
  context: ReadContext,
  params: ScanParams,
  parts: ScanParts,
  count: number,
): Promise<number[]> {
  let { angles } = params;
  if (angles === undefined && !parts.angles?.values.length) {
    angles = params.halfAcquisition ? '0:360' : '0:180';
    context.notice(`${params.input} has no angles: taking ${angles} degrees, both ends included.`);
  }
  if (angles !== undefined && isInterval(angles)) {
    const [first, last] = parseInterval(angles);
    if (first === last || !Number.isFinite(last - first)) {
      throw new InputError(`--angles ${angles} covers no range of angles.`);
    }
    return indicesOf(upTo(count)).map(
      (at) => (first + (at * (last - first)) / (count - 1)) * DEGREE,
    );
  }
  const name = angles ?? `The angle list of ${params.input}`;
  const list = angles === undefined ? parts.angles : await readList(context, angles);
  return toRadians(
    context,
    perProjection(list?.values ?? [], parts, count, name),
    list?.units,
    name,
  );
}

/** How far the axis has moved in each projection, in detector columns. */
export async function readShifts(
  context: ReadContext,
  name: string,
  parts: ScanParts,
  { frames, width }: { frames: number; width: number },
): Promise<number[]> {
  const shifts = perProjection((await readList(context, name)).values, parts, frames, name);
  const wild = shifts.find((shift) => Math.abs(shift) > width / 2);
  if (wild !== undefined) {
    throw new InputError(`${name} moves the axis by ${wild} columns, on a detector of ${width}.`);
  }
  return shifts;
}
