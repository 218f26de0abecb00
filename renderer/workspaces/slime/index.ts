import type { Run } from '../../../main/bridge/runs.js';
import { typedParams } from '../../forms/values.js';
import type { Workspace } from '../../shell/workspaces.js';
import { jobs } from '../../state.js';
import {
  found,
  ownParams,
  reopened,
  SCAN_FIELDS,
  scanParams,
  showHit,
  task,
  type Task,
} from './state.js';
import { Slime } from './workspace.js';

function reopenSearch({ id, kind: name, parameters: params, result }: Run): void {
  const kind = name as Task;
  const { out, ...typed } = typedParams(kind, params);
  const entries = Object.entries(typed);
  const scan = entries.filter(([key]) => SCAN_FIELDS.includes(key));
  if (scan.length > 0) scanParams.value = Object.fromEntries(scan);
  ownParams[kind].value = Object.fromEntries(entries.filter((entry) => !scan.includes(entry)));
  reopened.value = {
    search: {
      kind,
      params,
      run: id,
      status: result ? 'done' : 'cancelled',
      result: result ?? undefined,
    },
    afterJob: jobs.value.at(-1)?.id ?? 0,
  };
  showHit(found.value?.hits.at(0));
  task.value = kind;
}

export const slime: Workspace = {
  name: 'slime',
  title: 'Slime chunks',
  View: Slime,
  reopen: { slime: reopenSearch, 'slime-afk': reopenSearch, 'slime-seeds': reopenSearch },
};
