import {
  memberArrayName,
  type Group,
  type GroupResult,
  type MemberEnding,
} from '../bridge/group.js';
import type { Arrays } from '../common/arrays.js';
import type { JobName } from '../jobs/kinds.js';
import type { JobQueue } from '../queue/queue.js';

export type MemberOutcome = MemberEnding & { readonly arrays?: Arrays };

function arraysOf(member: number, all: Arrays = {}): Arrays {
  const prefix = memberArrayName(member, '');
  const own = Object.entries(all).filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(own.map(([name, array]) => [name.slice(prefix.length), array]));
}

/** Gives each member's outcome, or none at all if the signal has come. */
export async function runGroup(
  queue: JobQueue,
  kind: JobName,
  group: Group,
  signal: AbortSignal,
): Promise<MemberOutcome[]> {
  if (signal.aborted || group.members.length === 0) return [];
  const job = queue.submitGroup(kind, group);
  const cancel = (): void => job.cancel();
  signal.addEventListener('abort', cancel);
  const outcome = await job.outcome;
  signal.removeEventListener('abort', cancel);
  if (outcome.status === 'cancelled') return [];
  if (outcome.status === 'failed') {
    const { error, badInput } = outcome;
    return group.members.map(() => ({ status: 'failed', error, badInput }));
  }
  const { endings } = outcome.result as unknown as GroupResult;
  // After a fault of its own, neither the driver nor the process is trusted with more.
  if (endings.some((own) => own.status === 'failed' && !own.badInput)) await queue.close();
  return endings.map((ending, member) => ({
    ...ending,
    arrays: outcome.arrays && arraysOf(member, outcome.arrays),
  }));
}
