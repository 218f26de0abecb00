import type { Run } from '../../main/bridge/replies.js';
import { jobs, workspace } from '../state.js';
import { typedParams } from '../widgets/job-form.js';
import { SCAN_FIELDS } from './form.js';
import {
  found,
  ownParams,
  reopened,
  scanParams,
  showHit,
  task,
  TASKS,
  type Task,
} from './state.js';

function reopenSearch({ kind: name, parameters: params, result }: Run): void {
  const kind = name as Task;
  const { out, ...typed } = typedParams(kind, params);
  const entries = Object.entries(typed);
  const scan = entries.filter(([key]) => SCAN_FIELDS.includes(key));
  if (scan.length > 0) scanParams.value = Object.fromEntries(scan);
  ownParams[kind].value = Object.fromEntries(entries.filter((entry) => !scan.includes(entry)));
  reopened.value = {
    search: { kind, params, status: result ? 'done' : 'cancelled', result: result ?? undefined },
    afterJob: jobs.value.at(-1)?.id ?? 0,
  };
  showHit(found.value?.hits.at(0));
  task.value = kind;
  workspace.value = 'slime';
}

export const SLIME_REOPENERS: Readonly<Record<string, (run: Run) => void>> = Object.fromEntries(
  Object.keys(TASKS).map((kind) => [kind, reopenSearch]),
);
