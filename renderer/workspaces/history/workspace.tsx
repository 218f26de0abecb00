import type { JSX } from 'preact';
import type { Run } from '../../../main/bridge/runs.js';
import { duration, localTime } from '../../../main/common/text.js';
import { isJobName, outcomeOf } from '../../../main/jobs/kinds.js';
import { call } from '../../bridge.js';
import { useKept } from '../../documents/kept.js';
import { fileName, firstName } from '../../format.js';
import { CopyCommand } from '../../forms/job-form.js';
import { repeatable } from '../../forms/values.js';
import { reopenerOf } from '../../shell/workspaces.js';
import { attempt, jobs, say, starting, type Params } from '../../state.js';
import { Panel } from '../../widgets/controls.js';
import { useLoad } from '../../widgets/hooks.js';
import { Views } from '../../widgets/views.js';
import { RunDetails } from './run-details.js';

const COLUMNS = ['Compare', 'Run', 'Started', 'Job', 'On', 'Status'];

/** A session's difference image is only for the window. */
function paramsToRepeat({ kind, parameters: { difference, ...others } }: Run): Params {
  return repeatable(kind, others);
}

function subjectOf({ kind, parameters: { input, kernel, a, b, out } }: Run): string {
  if (kind === 'ab') return `${firstName(kernel)}: ${firstName(a)} against ${firstName(b)}`;
  return firstName(input ?? kernel ?? a ?? out);
}

/** A run whose output has been written over comes back as its options alone. */
async function reopen(run: Run): Promise<void> {
  const path = run.outputs.at(0);
  const { kind, id, parameters: params } = run;
  if (path === undefined || kind === 'ab' || kind === 'grid') return reopenerOf(run)?.();
  const { output, writer } = await call('standing', { kind, run: id, params, path });
  if (output === undefined) return reopenerOf(run)?.();
  reopenerOf({ ...run, outputs: [] })?.();
  const culprit = writer === undefined ? 'Something else' : `Run ${writer}`;
  const fate =
    output === 'gone'
      ? `${fileName(path)} is gone`
      : `${culprit} has written over ${fileName(path)}`;
  say(`${fate}. The form has the options of run ${id}.`);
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
      onClick={starting(() =>
        call('submit', { kind, params: { ...repeatable(kind, parameters), resume: true } }),
      )}
    >
      Resume
    </button>
  );
}

function Actions({ run }: { run: Run }): JSX.Element | null {
  const { kind } = run;
  if (!isJobName(kind)) return null;
  return (
    <>
      <Resume run={run} />
      {reopenerOf(run) && <button onClick={() => attempt(() => reopen(run))}>Reopen</button>}
      <button onClick={starting(() => call('submit', { kind, params: paramsToRepeat(run) }))}>
        Run again
      </button>
      <CopyCommand kind={kind} params={() => paramsToRepeat(run)} />
    </>
  );
}

export function History(): JSX.Element {
  const [search, setSearch] = useKept('history.search', '');
  const [chosen, setChosen] = useKept<readonly Run[]>('history.chosen', []);
  const changes = jobs.value.map(({ status }) => status);
  const listing = useLoad([search, changes], async () => (await call('runs', { search })).runs, {
    delay: 100,
  });
  const runs = listing.value ?? [];
  // A ticked run stays while the next is searched for.
  const picked = chosen
    .map((run) => runs.find(({ id }) => id === run.id) ?? run)
    .sort((a, b) => a.id - b.id);
  const shown = picked.length > 0 ? picked : runs.slice(0, 1);
  const toggle = (run: Run): void => {
    const others = chosen.filter(({ id }) => id !== run.id);
    setChosen(others.length < chosen.length ? others : [...others.slice(-1), run]);
  };
  const searchBox = (
    <input
      type="search"
      aria-label="Search"
      placeholder="Files, options, dates, errors"
      value={search}
      onInput={(event) => setSearch(event.currentTarget.value)}
    />
  );
  return (
    <main>
      <Views name="history">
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
                  {COLUMNS.map((name) => (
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
                      !(target instanceof HTMLInputElement) && setChosen([run])
                    }
                  >
                    <td>
                      <input
                        type="checkbox"
                        aria-label={`Compare run ${run.id}`}
                        checked={picked.includes(run)}
                        onChange={() => toggle(run)}
                      />
                    </td>
                    <td>{run.id}</td>
                    <td>
                      {localTime(run.startedAt).split(' ')[0]}
                      <small>{localTime(run.startedAt).split(' ')[1]}</small>
                    </td>
                    <td>{run.kind}</td>
                    <td
                      class="name"
                      title={[subjectOf(run), ...run.outputs.slice(0, 1)].join('\n')}
                    >
                      {subjectOf(run)}
                      {run.kind !== 'ab' && run.outputs.length > 0 && (
                        <small>→ {firstName(run.outputs)}</small>
                      )}
                    </td>
                    <td class={outcomeOf(run).tone}>
                      {outcomeOf(run).words}
                      <small>{run.seconds !== null && duration(run.seconds)}</small>
                    </td>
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
      </Views>
    </main>
  );
}
