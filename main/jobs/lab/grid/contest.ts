// Checks every contender, races those that are right, and times the winner anew.
import type { Trial } from '../../../../gpu/core/trial.js';
import type { Contender } from '../../../../gpu/lab/contender.js';
import { race, type Placing } from '../../../../gpu/lab/race.js';
import type { Sampler } from '../../../../gpu/lab/sampling.js';
import { verifySides, type SessionOptions, type Sides } from '../../../../gpu/lab/session.js';
import { summarize } from '../../../../gpu/lab/statistics.js';
import { Stopwatch } from '../../../../gpu/lab/stopwatch.js';
import { InputError } from '../../../common/errors.js';
import type { JobContext } from '../../context.js';
import type { SideChoice } from '../ab/sides.js';
import type { Match } from '../match.js';
import { sessionOptions, timeSides } from '../session.js';
import type { GridEntry, GridParams, GridResult } from './schema.js';

export interface Entrant extends SideChoice {
  readonly base: string;
}

type Exclusion = Pick<GridEntry, 'standing' | 'fault'>;

/** Either its sides, or why it is out. A fault that spoils the device's later work is thrown. */
async function admit(
  trial: Trial<unknown>,
  baseline: Contender<unknown>,
  enter: () => Contender<unknown>,
  options: SessionOptions,
): Promise<Sides<unknown> | Exclusion> {
  try {
    const sides = { A: baseline, B: enter() };
    const { fault } = (await verifySides(trial, sides, options)).sides.B;
    return fault === null ? sides : { standing: 'wrong', fault };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    await trial.executor.faults.check().catch(() => Promise.reject(error));
    return { standing: 'failed', fault: error.message.split('\n')[0] };
  }
}

async function raceAll(
  trial: Trial<unknown>,
  field: readonly Sides<unknown>[],
  options: SessionOptions,
): Promise<Placing[]> {
  const pairs = field.map(({ A, B }) => ({ A: A.variant, B: B.variant }));
  const stopwatch = new Stopwatch(trial, pairs[0], options);
  await stopwatch.warmUp(options.warmUpSeconds);
  const began = performance.now();
  const seconds = (): number => (performance.now() - began) / 1000;
  const samplers = pairs.map((pair): Sampler => ({
    seconds,
    random: Math.random,
    measure(order) {
      options.onProgress(seconds());
      stopwatch.variants = pair;
      return stopwatch.measure(order);
    },
  }));
  return race(samplers, options);
}

function entryOf({ label, base, settings }: Entrant, how: Exclusion, placing?: Placing): GridEntry {
  return {
    label,
    base,
    settings,
    ...how,
    ratio: placing?.ratio ?? null,
    interval: placing?.interval ?? null,
    milliseconds: placing ? summarize(placing.samples, 'B').median : null,
    blocks: placing ? placing.samples.length / 4 : null,
  };
}

export async function holdContest(
  context: JobContext,
  params: GridParams,
  trial: Trial<unknown>,
  match: Match,
  [a, ...entrants]: readonly [SideChoice, ...Entrant[]],
): Promise<Pick<GridResult, 'conditions' | 'contenders' | 'winner'>> {
  const { info } = trial.executor.gpu;
  const options = sessionOptions(context, params, trial, match);
  const conditions = { ...match.input, clock: options.clock, cache: options.cache };
  const baseline = match.enter(a, entrants[0], info);
  const { fault } = (await verifySides(trial, { A: baseline, B: baseline }, options)).sides.A;
  if (fault !== null) throw new InputError(`The baseline ${a.label} is wrong: ${fault}.`);

  const admissions: (Sides<unknown> | Exclusion)[] = [];
  for (const entrant of entrants) {
    context.progress('Checking the contenders', admissions.length, entrants.length);
    admissions.push(await admit(trial, baseline, () => match.enter(entrant, a, info), options));
  }
  const field = admissions.filter((admission) => 'B' in admission);
  const placings =
    field.length > 0
      ? await options.watch('A contender', () => raceAll(trial, field, options))
      : [];
  const [best] = placings
    .filter(({ isDropped }) => !isDropped)
    .sort((one, other) => other.ratio - one.ratio) as (Placing | undefined)[];
  const contenders = admissions.map((admission, place) => {
    if (!('B' in admission)) return entryOf(entrants[place], admission);
    const placing = placings[field.indexOf(admission)];
    const lesser = placing.isDropped ? 'dropped' : 'finalist';
    const standing = placing === best ? 'winner' : lesser;
    return entryOf(entrants[place], { standing, fault: null }, placing);
  });
  if (!best) return { conditions, contenders, winner: null };

  const sides = field[placings.indexOf(best)];
  const { timing, verification } = await timeSides(context, params, trial, sides, match, options);
  if (!timing) {
    const { A, B } = verification.sides;
    throw new Error(
      `${sides[A.fault ? 'A' : 'B'].label} was right at first, and is wrong now: ${A.fault ?? B.fault}.`,
    );
  }
  const { ratio, interval, verdict } = timing;
  return { conditions, contenders, winner: { label: sides.B.label, ratio, interval, verdict } };
}
