// What each dispatch of a side is, and how long it takes.
import { median } from '../../main/common/numbers.js';
import type { Variant } from '../core/kernel.js';
import type { Trial } from '../core/trial.js';
import { shaderNameOf, type Contender } from './contender.js';
import { workgroupOf, type Workgroup } from './workgroup.js';

const ROUNDS = 3;

export interface DispatchProfile extends Workgroup {
  /** Its file's name. */
  readonly shader: string;
  readonly entry: string;
  readonly workgroups: number;
  /** Null for one of several on a device without timestamps. */
  readonly milliseconds: number | null;
}

/** The passes run in their order, so each finds what it would, but with timestamps of its own. */
async function timePasses<Problem>(
  trial: Trial<Problem>,
  { variant, plan }: Contender<Problem>,
  launches: number,
): Promise<(number | null)[]> {
  const { executor } = trial;
  const steps = plan.passes.map((pass, place): Variant<Problem> => ({
    ...variant,
    name: String(place),
    plan: () => ({ ...plan, passes: [pass], cleared: place === 0 ? plan.cleared : [] }),
  }));
  const rounds: (number | null)[][] = [];
  await executor.timer.collect();
  while (rounds.length < ROUNDS) {
    for (let launch = 0; launch < launches; launch++) {
      for (const step of steps) await trial.launch(step);
    }
    rounds.push((await executor.timer.collect()).map(({ milliseconds }) => milliseconds));
    await executor.finish();
  }
  return steps.map((_, place) => {
    const times = rounds.flatMap((round) => round[place] ?? []);
    return times.length > 0 ? median(times) / launches : null;
  });
}

/** `whole` is how the session has timed all of them together. */
export async function profileOf<Problem>(
  trial: Trial<Problem>,
  contender: Contender<Problem>,
  whole: { readonly launches: number; readonly milliseconds: number },
): Promise<DispatchProfile[]> {
  const { passes } = contender.plan;
  const times =
    passes.length === 1 ? [whole.milliseconds] : await timePasses(trial, contender, whole.launches);
  const profiles: DispatchProfile[] = [];
  for (const [place, pass] of passes.entries()) {
    profiles.push({
      shader: shaderNameOf(pass).replace(/.*[\\/]/, ''),
      entry: pass.entry ?? 'main',
      workgroups: pass.workgroups,
      milliseconds: times[place],
      ...(await workgroupOf(trial.executor.gpu, pass)),
    });
  }
  return profiles;
}
