import { InputError } from '../../../common/errors.js';
import { readList } from '../../../formats/lists.js';
import type { JobContext } from '../../context.js';
import type { Measurement } from '../open-measurement.js';
import type { IntegrateParams } from './schema.js';

/** Frames, and what each one's profile is divided by. */
export interface Normalised {
  readonly measurement: Measurement;
  readonly divisors: readonly number[];
}

/** The figure to read from the headers. A list is the monitor, so they need not have one then. */
export function counterFor({ normalize, monitor }: IntegrateParams): string | undefined {
  return normalize === 'none' || (normalize === 'monitor' && monitor !== undefined)
    ? undefined
    : normalize;
}

function checked(
  { sweep }: Measurement,
  values: readonly number[],
  what: string,
): readonly number[] {
  const bad = values.findIndex((value) => !(value > 0 && Number.isFinite(value)));
  if (bad < 0) return values;
  const found = Number.isNaN(values[bad]) ? 'none' : String(values[bad]);
  throw new InputError(
    `Cannot normalise by ${what}: ${sweep.nameOf(bad)} has ${found}, and needs a value above 0.`,
  );
}

/** What each frame is divided by, from the headers. */
export function headerDivisors(
  measurement: Measurement,
  counter: string | undefined,
): readonly number[] {
  if (counter === undefined) return measurement.counters.map(() => 1);
  return checked(measurement, measurement.counters, counter);
}

/** The same from a text file or an HDF5 dataset, which has a value for every frame of the input. */
export async function listedDivisors(
  context: JobContext,
  measurement: Measurement,
  path: string,
): Promise<readonly number[]> {
  const { sweep, announced } = measurement;
  const { values } = await readList(context, path, 'monitor');
  // The list of an aborted run may end where the frames do.
  const isCutShort = measurement.missing > 0 && values.length > sweep.numbers[sweep.frames - 1];
  const mayFit = measurement.mayHoldMore && values.length > announced;
  if (values.length !== announced && !isCutShort && !mayFit) {
    throw new InputError(
      `${path} has ${values.length} values, but the input has ${announced} frames.`,
      { field: 'monitor' },
    );
  }
  return checked(
    measurement,
    sweep.numbers.map((number) => values[number]),
    path,
  );
}
