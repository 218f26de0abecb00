import type { JSX } from 'preact';
import { CopyCommand, Fields, MoreFields } from '../../forms/job-form.js';
import { paramsFor } from '../../forms/values.js';
import { places, starting, submitForm, type Params } from '../../state.js';
import { Choices } from '../../widgets/controls.js';
import {
  AREA_FIELDS,
  ownParams,
  SCAN_FIELDS,
  scanParams,
  task,
  TASKS,
  type Task,
} from './state.js';

const FORMS: Record<Task, { action: string; names: readonly string[] }> = {
  slime: { action: 'Find squares', names: ['size', 'order', 'limit', 'out'] },
  'slime-afk': { action: 'Find standing places', names: ['threshold', 'order', 'limit', 'out'] },
  'slime-seeds': { action: 'Find all seeds', names: ['size', 'x', 'z', 'out'] },
};

/** Without an output, each search gets a new file among the samples. */
function jobParams(): Params {
  const kind = task.value;
  const { samples, separator } = places.value;
  const time = new Date().toISOString().replace(/\D/g, '');
  const scan = Object.entries(scanParams.value).filter(
    ([key]) => !(scanParams.value.world && AREA_FIELDS.includes(key)),
  );
  return {
    out: `${samples}${separator}${kind}-${time}.csv`,
    ...paramsFor(kind, { ...Object.fromEntries(scan), ...ownParams[kind].value }),
  };
}

export function SearchForm(): JSX.Element {
  const kind = task.value;
  const { action, names } = FORMS[kind];
  const { world, seedText } = scanParams.value;
  const scanNames = [
    'seed',
    ...(seedText === undefined ? [] : ['seedText']),
    'seeds',
    'world',
    ...(world ? [] : AREA_FIELDS),
  ];
  return (
    <aside>
      <div class="form slime">
        <Choices
          label="Task"
          options={TASKS}
          value={kind}
          onChange={(next) => (task.value = next)}
        />
        {kind !== 'slime-seeds' && <Fields kind="slime" values={scanParams} names={scanNames} />}
        <Fields key={kind} kind={kind} values={ownParams[kind]} names={names} />
        <MoreFields kind={kind} values={ownParams[kind]} names={[...names, ...SCAN_FIELDS]} />
      </div>
      <div class="actions">
        <button
          class="primary"
          onClick={starting(() => submitForm(kind, jobParams(), ownParams[kind]))}
        >
          {action}
        </button>
        <CopyCommand kind={kind} params={jobParams} />
      </div>
    </aside>
  );
}
