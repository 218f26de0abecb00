// Some programs give a file its full length first, and fill it afterwards. Until they have, it is
// well-formed, and only its last pixels tell.
import type { Samples } from '../common/samples.js';

/** A shorter run of pixels says nothing. */
const SHORTEST = 16;
/** By chance, the last run of zeros is hardly ever this many times as long as any other. */
const STANDS_OUT = 4;

/**
 * Whether an image ends in a run of `blank` that its other pixels do not account for. A frame with
 * few photons, or with a round field of view, has such runs elsewhere too.
 */
export function hasBlankTail(values: Samples, blank = 0): boolean {
  let end = values.length;
  while (end > 0 && values[end - 1] === blank) end--;
  const tail = values.length - end;
  if (tail < Math.min(SHORTEST, values.length)) return false;
  let run = 0;
  for (let pixel = 0; pixel < end; pixel++) {
    run = values[pixel] === blank ? run + 1 : 0;
    if (STANDS_OUT * run >= tail) return false;
  }
  return true;
}
