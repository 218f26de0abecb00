import type { JobName, JobResults } from '../../main/jobs/kinds.js';
import { call } from '../bridge.js';
import { withLabels } from '../forms/labels.js';
import type { Params } from '../state.js';

/** A table's columns or a job's other arrays, by name. */
export type Columns = Readonly<Record<string, Float32Array | Float64Array>>;

export interface Preview<Name extends JobName> {
  readonly result: JobResults[Name];
  readonly arrays: Columns;
  readonly notices: readonly string[];
}

/** Runs a job beside the queue, for a view. It writes nothing, whatever outputs `params` name. */
export async function preview<Name extends JobName>(
  kind: Name,
  params: Params,
  view: string,
  screen?: string,
): Promise<Preview<Name>> {
  const { result, arrays = {}, notices } = await call('preview', { kind, params, view, screen });
  const columns = Object.entries(arrays).map(([name, { data }]) => [name, data]);
  return {
    result: result as JobResults[Name],
    arrays: Object.fromEntries(columns) as Columns,
    notices: notices.map((notice) => withLabels(kind, notice)),
  };
}
