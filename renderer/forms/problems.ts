// The errors that are about one option, which the form shows at its field.
import { signal } from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';
import type { JobName } from '../../main/jobs/kinds.js';
import { closedFailure, jobs, message, type Params } from '../state.js';
import { withLabels } from './labels.js';

interface Problem {
  readonly field: string;
  readonly text: string;
}

const ofViews = signal<readonly Problem[]>([]);

/** Shows a view's error at a field, for as long as the view has it. */
export function useProblem(field: string | undefined, text: string | undefined): void {
  useLayoutEffect(() => {
    if (field === undefined || text === undefined) return undefined;
    const problem = { field, text };
    ofViews.value = [...ofViews.value, problem];
    return () => void (ofViews.value = ofViews.value.filter((other) => other !== problem));
  }, [field, text]);
}

/** A job's error is for the form that it has come from, and not for another file's. */
function ofLatestJob(kind: JobName, values: Params, name: string): string | undefined {
  const job = jobs.value.at(-1);
  if (job?.field !== name || job.id === closedFailure.value) return undefined;
  const isOwn =
    values.input === undefined
      ? job.kind === kind
      : JSON.stringify(values.input) === JSON.stringify(job.params.input);
  return isOwn ? withLabels(job.kind, job.error ?? '') : undefined;
}

export function problemAt(kind: JobName, values: Params, name: string): string | undefined {
  if (message.value?.field === name) return message.value.text;
  return ofLatestJob(kind, values, name) ?? ofViews.value.find(({ field }) => field === name)?.text;
}
