import type { JSX } from 'preact';
import { CopyCommand, Fields, MoreFields } from '../../forms/job-form.js';
import { Sidebar } from '../../forms/sidebar.js';
import { starting, submitForm } from '../../state.js';
import { Choices } from '../../widgets/controls.js';
import {
  AREA_FIELDS,
  jobParams,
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
    <Sidebar title="Find slime chunks">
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
    </Sidebar>
  );
}
