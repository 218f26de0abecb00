// Some programs give a file its full length first, and fill it afterwards. Until they have, it is
// well-formed, and only its last pixels tell.
import type { Samples } from '../common/samples.js';

/** A shorter run of pixels says nothing. */
const SHORTEST = 16;
/** By chance, the last run of zeros is hardly ever this many times as long as any other. */
const STANDS_OUT = 4;
/** The last two are those of 32 bits as float32 has them. */
const LARGEST_INTEGERS = [2 ** 16 - 1, 2 ** 31 - 1, 2 ** 32 - 1, 2 ** 31, 2 ** 32];

function isSame(value: number, other: number): boolean {
  return value === other || Object.is(value, other);
}

function tailOf(values: Samples, blank: number): number {
  return values.length - 1 - values.findLastIndex((value) => !isSame(value, blank));
}

/**
 * Whether an image ends in a run of `blank` that its other pixels do not account for. A frame with
 * few photons, or with a round field of view, has such runs elsewhere too.
 */
export function hasBlankTail(values: Samples, blank = 0): boolean {
  const tail = tailOf(values, blank);
  const end = values.length - tail;
  if (tail < Math.min(SHORTEST, values.length)) return false;
  let run = 0;
  for (let pixel = 0; pixel < end; pixel++) {
    run = isSame(values[pixel], blank) ? run + 1 : 0;
    if (STANDS_OUT * run >= tail) return false;
  }
  return true;
}

/** What a writer may choose to mean "no data": NaN, a negative whole number, or the largest of a type. */
function isMarker(value: number): boolean {
  if (!Number.isFinite(value)) return true;
  return Number.isInteger(value) && (value < 0 || LARGEST_INTEGERS.includes(value));
}

/**
 * Whether a stack's last image ends in a fill value other than 0. A detector's own markers, such as
 * those of a gap, are in its first image too.
 */
export async function endsInFill(
  last: Samples,
  readFirst: () => Promise<Samples>,
): Promise<boolean> {
  const fill = last[last.length - 1];
  const tail = tailOf(last, fill);
  const isWhole = tail === last.length;
  if (isWhole && isMarker(fill)) return true;
  if (!isWhole && !(isMarker(fill) && hasBlankTail(last, fill))) return false;
  const first = await readFirst();
  if (isWhole) return tailOf(first, first[first.length - 1]) < first.length;
  return tail > STANDS_OUT * tailOf(first, fill);
}
