// Lists with a value for each projection.
import { InputError } from '../../common/errors.js';
import { DEGREE } from '../../common/numbers.js';
import type { ReadContext } from '../../formats/read-context.js';
import type { ScanParts } from '../../formats/scan-parts.js';

/** One value for each projection, from a list of just those or of every stored frame. */
export function perProjection(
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

export function toRadians(
  context: Pick<ReadContext, 'notice'>,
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

/** In radians, for frames at some places of a series that runs from one angle in degrees to another. */
export function evenlySpaced(
  [first, last]: readonly number[],
  places: readonly number[],
  typed = `${first}:${last}`,
): number[] {
  if (first === last || !Number.isFinite(last - first)) {
    throw new InputError(`--angles ${typed} covers no range of angles.`);
  }
  const steps = places[places.length - 1];
  return places.map((place) => (first + (place * (last - first)) / steps) * DEGREE);
}

export function checkShifts(shifts: readonly number[], width: number, name: string): void {
  const wild = shifts.find((shift) => Math.abs(shift) > width / 2);
  if (wild !== undefined) {
    throw new InputError(`${name} moves the axis by ${wild} columns, on a detector of ${width}.`);
  }
}
