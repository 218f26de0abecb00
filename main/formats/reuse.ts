import { isArrayName } from '../common/arrays.js';
import { changeOf } from '../io/stamps.js';
import type { ReadContext } from './read-context.js';
import type { Entry } from './recent.js';

/** A file's time may not show a second change that follows the first within this. */
const CLOCK_TICK_MS = { fine: 50, whole: 2000 };

function isSettled(time: number, began: number): boolean {
  return began - time > (time % 1000 === 0 ? CLOCK_TICK_MS.whole : CLOCK_TICK_MS.fine);
}

/**
 * Calls `make`, unless an earlier job has done so with an equal key and the files that it read are
 * still the same: those given to `addInputs`, and `alsoWatched`, which may be absent. The key must
 * hold all else that the value depends on, and nobody may change the value.
 */
export async function reuse<Value>(
  context: ReadContext,
  key: readonly unknown[],
  make: (context: ReadContext) => Promise<Value> | Value,
  alsoWatched: (value: Value) => readonly string[] = () => [],
): Promise<Value> {
  const { recent, files, signal } = context;
  if (!recent) return make(context);
  const name = recent.keyOf(key);
  const found = recent.find(name) as Entry<Value> | undefined;
  if (found) {
    for (const paths of found.inputs) context.addInputs(paths);
    for (const text of found.notices) context.notice(text);
    return found.value;
  }

  const began = Date.now();
  const inputs: (readonly string[])[] = [];
  const notices: string[] = [];
  // The value may hold on to its context, but must not keep this job alive by that.
  let job: ReadContext | undefined = context;
  const recording: ReadContext = {
    recent,
    files,
    signal,
    addInputs(paths): void {
      inputs.push(paths);
      job?.addInputs(paths);
    },
    notice(text): void {
      notices.push(text);
      job?.notice(text);
    },
  };
  const value = await make(recording);
  job = undefined;

  const paths = [...new Set([...inputs.flat(), ...alsoWatched(value)])];
  if (paths.some(isArrayName)) return value;
  const watched = new Map(paths.map((path) => [path, changeOf(path)]));
  // A file that has changed since the reading began may have been read before that.
  if ([...watched.values()].every(({ time }) => isSettled(time, began))) {
    recent.add(name, { value, inputs, notices, watched });
  }
  return value;
}

/**
 * Lets `reuse` keep a value for a job with a script's arrays too. Such a value must hold no stack,
 * and its key must have all that it takes from the arrays, whose names tell nothing.
 */
export function keeping(context: ReadContext): ReadContext {
  return context.computed ? { ...context, recent: context.computed } : context;
}
