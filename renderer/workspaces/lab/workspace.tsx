import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { MANIFEST_NAME, type AbResult } from '../../../main/jobs/lab/ab/schema.js';
import { call } from '../../bridge.js';
import { fileName } from '../../format.js';
import { CopyCommand, Fields, MoreFields } from '../../forms/job-form.js';
import { Sidebar } from '../../forms/sidebar.js';
import { change } from '../../forms/values.js';
import { attempt, say, starting } from '../../state.js';
import { Choices } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad } from '../../widgets/hooks.js';
import { Views } from '../../widgets/views.js';
import { gridJobParams, gridParams, startRace } from './grid-state.js';
import { GridView } from './grid-view.js';
import { ProfileView } from './profile-view.js';
import { SessionView } from './session-view.js';
import { SourceView } from './source-view.js';
import { useSources } from './sources.js';
import {
  chooseManifest,
  compare,
  jobParams,
  params,
  partsOf,
  reopenSession,
  session,
  view,
  VIEWS,
  type SideKey,
} from './state.js';
import { TimesView } from './times-view.js';

const MAIN_FIELDS = ['size', 'sizes', 'data', 'cache', 'timeLimit'];
const GRID_FIELDS = ['constants', 'b', 'out'];
/** A grid takes none of these from the comparison's form. */
const ONLY_FOR_TWO = ['sizes', 'against', 'out', 'difference', 'force'];
const LISTED_SESSIONS = 30;
const OWN_FILE = '…';

interface ChooserProps {
  readonly label: string;
  readonly value: string;
  readonly options: readonly string[];
  readonly fileLabel: string;
  readonly onChange: (value: string) => void;
}

/** One of the options, or a file of the user's. */
function Chooser({ label, value, options, fileLabel, onChange }: ChooserProps): JSX.Element {
  const choose = (select: HTMLSelectElement): void => {
    if (select.value !== OWN_FILE) return onChange(select.value);
    select.value = value;
    attempt(async () =>
      (await pick({ title: fileLabel, mode: 'file' })).forEach((path) => onChange(path)),
    );
  };
  return (
    <label class="field">
      <span>{label}</span>
      <select aria-label={label} value={value} onChange={(event) => choose(event.currentTarget)}>
        {[...new Set([...options, value])].map((option) => (
          <option key={option} value={option}>
            {fileName(option)}
          </option>
        ))}
        <option value={OWN_FILE}>{fileLabel}…</option>
      </select>
    </label>
  );
}

function Side({ side, variants }: { side: SideKey; variants: readonly string[] }): JSX.Element {
  const { base, settings } = partsOf(side);
  const name = side.toUpperCase();
  const set = (next: string, constants: string): void =>
    change(params, { [side]: constants ? `${next}:${constants}` : next });
  return (
    <>
      <Chooser
        label={`Side ${name}`}
        value={base}
        options={variants}
        fileLabel="A .wgsl file"
        onChange={(next) => set(next, '')}
      />
      <label class="field">
        <span>Its constants</span>
        <input
          aria-label={`Constants of ${name}`}
          placeholder="NAME=VALUE,…"
          spellcheck={false}
          value={settings}
          onInput={(event) => set(base, event.currentTarget.value)}
        />
      </label>
    </>
  );
}

function EarlierSessions(): JSX.Element {
  const runs = useLoad(
    session.value.run,
    async () => (await call('runs', { search: '', kind: 'ab' })).runs,
  );
  const finished = runs.value?.filter(({ result }) => result).slice(0, LISTED_SESSIONS) ?? [];
  return (
    <details open>
      <summary>Earlier sessions</summary>
      {finished.length === 0 && <p class="caption">None yet.</p>}
      {finished.map((run) => {
        const { kernel, a, b, verdict, ratio } = run.result as AbResult;
        return (
          <button
            key={run.id}
            class="item"
            aria-pressed={run.id === session.value.run}
            title={`${a.label} against ${b.label}`}
            onClick={() => reopenSession(run)}
          >
            <span>
              {run.id} · {kernel} · {b.label}
            </span>
            <span class={verdict ?? 'wrong'}>{ratio?.toFixed(2) ?? 'wrong'}</span>
          </button>
        );
      })}
    </details>
  );
}

async function newKernel(): Promise<void> {
  const [path] = await pick({ title: "Name the new kernel's manifest", mode: 'save' });
  if (!path) return;
  const [kernel, a, b] = (await call('newKernel', { path })).paths;
  change(params, { kernel, a, b });
  say(`Wrote ${kernel} and its two shaders.`);
}

function Shown(): JSX.Element {
  // They are followed in every view, so that what is timed is never an edit that a file has overtaken.
  const sources = useSources();
  if (view.value === 'profile') return <ProfileView />;
  if (view.value === 'grid') return <GridView />;
  if (view.value === 'times') return <TimesView />;
  return (
    <Views name="lab">
      <SourceView sources={sources} />
      <SessionView />
    </Views>
  );
}

export function Lab(): JSX.Element {
  const isGrid = view.value === 'grid';
  const hidden = isGrid ? ONLY_FOR_TWO : [];
  const start = isGrid ? startRace : compare;
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      if (!event.repeat) attempt(start);
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [start]);
  const kernels = useLoad(0, async () => (await call('kernels', {})).kernels).value ?? [];
  const kernel = String(params.value.kernel);
  const variantsOf = (wanted: string): readonly string[] =>
    kernels.find(({ name }) => name === wanted)?.variants ?? [];
  const chooseKernel = (next: string): void => {
    if (MANIFEST_NAME.test(next)) return chooseManifest(next);
    const [fastest, second = fastest] = variantsOf(next);
    change(params, fastest ? { kernel: next, a: second, b: fastest } : { kernel: next });
  };
  return (
    <>
      <Sidebar title="Compare two kernels">
        <div class="form">
          <div class="fields">
            <Chooser
              label="Kernel"
              value={kernel}
              options={kernels.map(({ name }) => name)}
              fileLabel="A manifest"
              onChange={chooseKernel}
            />
            <Side side="a" variants={variantsOf(kernel)} />
            <Side side="b" variants={variantsOf(kernel)} />
          </div>
          <button class="quiet" onClick={() => attempt(newKernel)}>
            New kernel…
          </button>
          {isGrid && <Fields kind="grid" values={gridParams} names={GRID_FIELDS} />}
          <Fields
            kind="ab"
            values={params}
            names={MAIN_FIELDS.filter((name) => !hidden.includes(name))}
          />
          <MoreFields
            kind="ab"
            values={params}
            names={['kernel', 'a', 'b', 'failOnRegression', ...MAIN_FIELDS, ...hidden]}
          />
          <EarlierSessions />
        </div>
        <div class="actions">
          <button class="primary" title="Ctrl+Enter" onClick={starting(start)}>
            {isGrid ? 'Race' : 'Compare'}
          </button>
          <CopyCommand kind={isGrid ? 'grid' : 'ab'} params={isGrid ? gridJobParams : jobParams} />
        </div>
      </Sidebar>
      <main>
        <div class="bar">
          <Choices
            label="View"
            options={VIEWS}
            value={view.value}
            onChange={(next) => (view.value = next)}
          />
        </div>
        <Shown />
      </main>
    </>
  );
}
