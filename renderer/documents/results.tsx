// A result belongs to the run that made it, and says when it is no longer what the form would give.
import type { JSX } from 'preact';
import type { Standing } from '../../main/bridge/replies.js';
import type { JobName, JobResults } from '../../main/jobs/kinds.js';
import { call } from '../bridge.js';
import { fileName } from '../format.js';
import { labelsOf, listed } from '../forms/labels.js';
import { jobs, type Params } from '../state.js';
import { useLoad, type Loading } from '../widgets/hooks.js';

const MOST_NAMED = 3;

/** A file that was opened has no `run`; nor has that of a job which the history could not take. */
export interface Made {
  readonly path?: string;
  readonly run?: number;
}

export interface Finished<Name extends JobName> {
  readonly params: Params;
  readonly result: JobResults[Name];
  readonly notices: readonly string[];
}

async function finished<Name extends JobName>(
  kind: Name,
  { path, run }: Made,
): Promise<Finished<Name>> {
  const job = jobs.value.findLast(
    (own) =>
      own.kind === kind && own.result && own.run === run && (!path || own.params.out === path),
  );
  if (job)
    return { params: job.params, result: job.result as JobResults[Name], notices: job.notices };
  const stored = run === undefined ? undefined : (await call('run', { id: run })).run;
  if (stored?.kind !== kind || !stored.result)
    throw new Error('This run is no longer in the history.');
  return {
    params: stored.parameters,
    result: stored.result as JobResults[Name],
    notices: stored.notices,
  };
}

/** The options and the result of a run, from the queue or else from the history. */
export function useFinished<Name extends JobName>(
  kind: Name,
  made: Made,
  isMade = (made.path ?? made.run) !== undefined,
): Loading<Finished<Name>> {
  const loading = useLoad(
    made,
    isMade ? async () => ({ made, ...(await finished(kind, made)) }) : undefined,
  );
  // The run before would pass for this one.
  const isOwn = loading.value?.made.run === made.run;
  return { ...loading, value: isOwn ? loading.value : undefined };
}

function hasOrHave(count: number): string {
  return count > 1 ? 'have' : 'has';
}

function reasonsOf(
  kind: JobName,
  { isUnknown, options, inputs, output, writer }: Standing,
): string[] {
  const more = inputs.length > MOST_NAMED ? [`${inputs.length - MOST_NAMED} more files`] : [];
  const files = listed([...inputs.slice(0, MOST_NAMED).map(fileName), ...more]);
  const overwriter = writer === undefined ? 'something else' : `run ${writer}`;
  return [
    isUnknown && 'the run is no longer in the history',
    options.length > 0 && `${labelsOf(kind, options)} ${hasOrHave(options.length)} changed`,
    inputs.length > 0 && `${files} ${hasOrHave(inputs.length)} changed on the disk`,
    output === 'gone' && 'the file is gone',
    output === 'changed' && `${overwriter} has written over the file`,
  ].filter((reason) => typeof reason === 'string');
}

interface LabelProps {
  readonly kind: JobName;
  readonly made: Made;
  /** The options that "Copy as command" would give now. */
  readonly params: Params;
  /** Set if those have yet to be worked out from `params` and `more`. */
  readonly resolve?: { readonly more: unknown; readonly params: () => Promise<Params> };
}

export function ResultLabel({ kind, made, params, resolve }: LabelProps): JSX.Element | null {
  const { path, run } = made;
  const ask = async (id: number): Promise<Standing> =>
    call('standing', { kind, run: id, path, params: (await resolve?.params()) ?? params });
  const ended = jobs.value.findLast(({ status }) => status === 'done')?.id;
  const standing = useLoad(
    [made, params, resolve?.more, ended],
    run === undefined ? undefined : () => ask(run),
  );
  if (path === undefined && run === undefined) return null;

  const reasons = standing.error
    ? [standing.error]
    : standing.value
      ? reasonsOf(kind, standing.value)
      : [];
  const name = [path && fileName(path), run !== undefined && `run ${run}`]
    .filter(Boolean)
    .join(', ');
  return (
    <p
      class={reasons.length > 0 ? 'result stale' : 'result'}
      aria-busy={standing.isBusy}
      title={path}
    >
      {name}
      {reasons.length > 0 && (
        <>
          : <b>out of date</b>, since {listed(reasons)}.
        </>
      )}
    </p>
  );
}
