import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Run } from '../../../main/bridge/runs.js';
import { duration, localTime } from '../../../main/common/text.js';
import { statusWords } from '../../../main/jobs/kind.js';
import { isJobName } from '../../../main/jobs/kinds.js';
import { call } from '../../bridge.js';
import { firstName } from '../../format.js';
import { CopyCommand } from '../../forms/job-form.js';
import { repeatable } from '../../forms/values.js';
import { reopenerOf } from '../../shell/workspaces.js';
import { attempt, jobs, type Params } from '../../state.js';
import { Panel } from '../../widgets/controls.js';
import { useLoad } from '../../widgets/hooks.js';
import { RunDetails } from './run-details.js';

/** A session's difference image is only for the window. */
function paramsToRepeat({ kind, parameters: { difference, ...others } }: Run): Params {
  return repeatable(kind, others);
}

function subjectOf({ parameters: { input, kernel, a, out } }: Run): string {
  return firstName(input ?? kernel ?? a ?? out);
}

/** Offered while the run's output has finished parts. */
function Resume({ run: { kind, status, parameters } }: { run: Run }): JSX.Element | null {
  const { out, perFrame } = parameters;
  const isCutOff = status !== 'done' && status !== 'running' && typeof out === 'string';
  const changes = jobs.value.map((job) => job.status);
  const kept = useLoad([out, isCutOff, changes], async () =>
    isCutOff ? (await call('kept', { out, perFrame: perFrame === true })).parts : undefined,
  ).value;
  if (!kept || !isCutOff) return null;
  return (
    <button
      title={`${kept.finished} of ${kept.total} parts are finished`}
      onClick={() =>
        attempt(() =>
          call('submit', { kind, params: { ...repeatable(kind, parameters), resume: true } }),
        )
      }
    >
      Resume
    </button>
  );
}

function Actions({ run }: { run: Run }): JSX.Element | null {
  const { kind } = run;
  const reopen = reopenerOf(run);
  if (!isJobName(kind)) return null;
  return (
    <>
      <Resume run={run} />
      {reopen && <button onClick={reopen}>Reopen</button>}
      <button onClick={() => attempt(() => call('submit', { kind, params: paramsToRepeat(run) }))}>
        Run again
      </button>
      <CopyCommand kind={kind} params={() => paramsToRepeat(run)} />
    </>
  );
}

export function History(): JSX.Element {
  const [search, setSearch] = useState('');
  const [chosen, setChosen] = useState<readonly number[]>([]);
  const changes = jobs.value.map(({ status }) => status);
  const listing = useLoad([search, changes], async () => (await call('runs', { search })).runs, {
    delay: 100,
  });
  const runs = listing.value ?? [];
  const picked = runs.filter(({ id }) => chosen.includes(id)).reverse();
  const shown = picked.length > 0 ? picked : runs.slice(0, 1);
  const toggle = (id: number): void => {
    const ids = shown.map((run) => run.id);
    setChosen(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids.slice(-1), id]);
  };
  const searchBox = (
    <input
      type="search"
      aria-label="Search"
      placeholder="Search files, options and errors"
      value={search}
      onInput={(event) => setSearch(event.currentTarget.value)}
    />
  );
  return (
    <main>
      <div class="views history">
        <Panel
          title="Runs"
          loading={listing}
          tools={searchBox}
          empty={runs.length === 0 && (search ? 'No run matches.' : 'Every job is kept here.')}
        >
          <div class="page flush">
            <table class="runs">
              <thead>
                <tr>
                  {['Compare', 'Run', 'Started', 'Job', 'On', 'Status', 'Time'].map((name) => (
                    <th key={name}>{name}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {runs.map((run) => (
                  <tr
                    key={run.id}
                    aria-selected={shown.includes(run)}
                    onClick={({ target }) =>
                      !(target instanceof HTMLInputElement) && setChosen([run.id])
                    }
                  >
                    <td>
                      <input
                        type="checkbox"
                        aria-label={`Compare run ${run.id}`}
                        checked={shown.includes(run)}
                        onChange={() => toggle(run.id)}
                      />
                    </td>
                    <td>{run.id}</td>
                    <td>{localTime(run.startedAt)}</td>
                    <td>{run.kind}</td>
                    <td class="name">{subjectOf(run)}</td>
                    <td class={run.status}>{statusWords(run)}</td>
                    <td>{run.seconds !== null && duration(run.seconds)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        </Panel>
        <Panel
          title={shown.length === 2 ? 'Comparison' : 'Details'}
          tools={shown.length === 1 && <Actions run={shown[0]} />}
          empty={shown.length === 0 && 'Choose a run, or tick two to compare them.'}
        >
          {shown.length > 0 && <RunDetails runs={shown} />}
        </Panel>
      </div>
    </main>
  );
}
