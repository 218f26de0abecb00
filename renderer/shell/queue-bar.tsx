// The strip along the bottom: what runs, what waits, and what has gone wrong.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { JobState } from '../../main/bridge/replies.js';
import { duration } from '../../main/common/text.js';
import { outcomeOf } from '../../main/jobs/kinds.js';
import { call } from '../bridge.js';
import { firstName, wordsOf } from '../format.js';
import { withLabels } from '../forms/labels.js';
import { repeatable } from '../forms/values.js';
import { attempt, closedFailure, connection, isActive, jobs, message, starting } from '../state.js';

const MOST_REMARK_LETTERS = 50;
const CONNECTION_WORDS = {
  lost: 'The connection to beambench is lost. Its jobs go on; trying again… If you have restarted it, open the new address that it has printed.',
  refused: 'beambench has been restarted. Open the new address that it has printed.',
};

function titleOf({ kind, params }: JobState): string {
  const subject = firstName(params.input ?? params.kernel ?? params.a ?? params.kind);
  return `${kind === 'ab' ? 'Compare' : wordsOf(kind)} ${subject}`;
}

function keptWords({ kept }: JobState): string {
  return kept ? `${kept.finished} of ${kept.total} parts are finished.` : '';
}

/** Goes on from a job's finished parts, or runs it again if it has none. */
function Resume({ job }: { job: JobState }): JSX.Element {
  const { id, kind, kept } = job;
  const params = repeatable(kind, job.params);
  const resume = async (): Promise<void> => {
    await call('submit', { kind, params: kept ? { ...params, resume: true } : params });
    await call('dismiss', { id });
  };
  return <button onClick={starting(resume)}>{kept ? 'Resume' : 'Run again'}</button>;
}

function Interruption({ job }: { job: JobState }): JSX.Element {
  return (
    <div class="banner" role="status">
      <p>
        <b>{titleOf(job)} was interrupted</b> when beambench last ended. {keptWords(job)}
      </p>
      <Resume job={job} />
      <button class="quiet" onClick={() => attempt(() => call('dismiss', { id: job.id }))}>
        Close
      </button>
    </div>
  );
}

function JobLine({ job }: { job: JobState }): JSX.Element {
  const { id, status, progress, secondsLeft, notices } = job;
  const remarks = [
    withLabels(job.kind, job.error ?? '') || [],
    keptWords(job) || [],
    status === 'done' && job.kind !== 'ab'
      ? (job.outputs?.map((path) => `Wrote ${path}`).slice(0, 1) ?? [])
      : [],
    notices.map((notice) => withLabels(job.kind, notice)),
  ]
    .flat()
    .join(' ');
  return (
    <div class="job" data-status={status}>
      <b>{titleOf(job)}</b>
      <span class={outcomeOf(job).tone}>
        {status === 'running' ? (progress?.stage ?? 'Starting') : outcomeOf(job).words}
      </span>
      {status === 'running' &&
        (progress && progress.total > 1 ? (
          <progress max={progress.total} value={progress.done} />
        ) : (
          <progress />
        ))}
      {status === 'running' && secondsLeft !== undefined && (
        <span>{duration(secondsLeft)} left</span>
      )}
      {isActive(job) && (
        <button class="quiet" onClick={() => attempt(() => call('cancel', { id }))}>
          Cancel
        </button>
      )}
      {job.kept && <Resume job={job} />}
      <span class="caption" title={remarks}>
        {remarks}
      </span>
    </div>
  );
}

function Failure({ job, onClose }: { job: JobState; onClose: () => void }): JSX.Element {
  const { kind, params, error = '', existing = [] } = job;
  // A job can meet an output that it had not foreseen, and is then refused a second time.
  const replaces = [...(job.replaces ?? []), ...existing];
  return (
    <div class="banner error" role="alert">
      <p>
        <b>{titleOf(job)} failed.</b> {withLabels(kind, error.replace(/ Add --force.*/, ''))}{' '}
        {keptWords(job)}
      </p>
      {job.kept && <Resume job={job} />}
      {existing.length > 0 && (
        <button onClick={starting(() => call('submit', { kind, params, replaces }))}>
          {existing.length > 1 ? 'Replace them' : 'Replace it'}
        </button>
      )}
      <button class="quiet" onClick={onClose}>
        Close
      </button>
    </div>
  );
}

export function QueueBar(): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const all = jobs.value;
  const latest = all.at(-1);
  const current = all.find(isActive) ?? latest;
  const waiting = all.filter(({ status }) => status === 'waiting').length;
  const said = message.value;
  // A banner moves the views aside, which a short remark is not worth.
  const isRemark =
    said && !said.isError && !said.actions && said.text.length <= MOST_REMARK_LETTERS;
  return (
    <>
      <div class="banners">
        {connection.value !== 'open' && (
          <div class="banner error" role="alert">
            <p>{CONNECTION_WORDS[connection.value]}</p>
          </div>
        )}
        {all
          .filter(({ status }) => status === 'interrupted')
          .map((job) => (
            <Interruption key={job.id} job={job} />
          ))}
        {latest?.status === 'failed' && latest.id !== closedFailure.value && (
          <Failure job={latest} onClose={() => (closedFailure.value = latest.id)} />
        )}
        {said && !isRemark && (
          <div
            class={said.isError ? 'banner error' : 'banner'}
            role={said.isError ? 'alert' : 'status'}
          >
            <p>{said.text}</p>
            {said.actions?.map(({ label, run }) => (
              <button key={label} onClick={starting(async () => run())}>
                {label}
              </button>
            ))}
            <button class="quiet" onClick={() => (message.value = undefined)}>
              Close
            </button>
          </div>
        )}
      </div>
      {isOpen && all.length > 0 && (
        <div class="queue" aria-label="Queue">
          {all.toReversed().map((job) => (
            <JobLine key={job.id} job={job} />
          ))}
        </div>
      )}
      <footer class="status">
        {current ? (
          <JobLine job={current} />
        ) : (
          <div class="job">
            <span class="caption">No jobs yet</span>
          </div>
        )}
        {isRemark ? (
          <b role="status">{said.text}</b>
        ) : (
          <span class="caption">{all.findLast(({ device }) => device)?.device}</span>
        )}
        <button
          class="quiet"
          aria-pressed={isOpen}
          disabled={all.length === 0}
          onClick={() => setOpen(!isOpen)}
        >
          Queue{waiting > 0 && `, ${waiting} waiting`}
        </button>
      </footer>
    </>
  );
}
