import { isDeepStrictEqual } from 'node:util';
import { flagOf } from '../jobs/fields.js';
import { withoutPartFields } from '../jobs/parts/fields.js';
import { VERSION } from '../installation.js';
import type { Stamps } from './inputs.js';

/** These change how fast a job runs, or where, and never what it computes. */
const RESOURCES = ['device', 'memory', 'gpuMemory', 'cacheSize', 'force'];

/** What all the parts of a job have in common. */
export interface Plan {
  readonly version: string;
  readonly kind: string;
  readonly params: Readonly<Record<string, unknown>>;
  readonly inputs: Stamps;
  readonly decisions: Map<string, unknown>;
}

export function newPlan(kind: string, params: object, inputs: Stamps): Plan {
  const kept = Object.entries(withoutPartFields(params)).filter(
    ([key]) => !RESOURCES.includes(key),
  );
  const decisions = new Map<string, unknown>();
  return {
    version: VERSION,
    kind,
    params: Object.fromEntries(kept),
    inputs: { ...inputs },
    decisions,
  };
}

function differingKey(
  before: Readonly<Record<string, unknown>>,
  now: Readonly<Record<string, unknown>>,
): string | undefined {
  return Object.keys({ ...before, ...now }).find(
    (key) => !isDeepStrictEqual(before[key], now[key]),
  );
}

/** Why parts of the earlier plan would not fit the present one, if they would not. */
export function changeOf(earlier: Plan, now: Plan): string | undefined {
  if (earlier.version !== now.version) return `its parts are from beambench ${earlier.version}`;
  if (earlier.kind !== now.kind) return `its parts are those of a ${earlier.kind} job`;
  const key = differingKey(earlier.params, now.params);
  if (key === 'input') return 'its parts are from another input';
  if (key !== undefined) {
    const [was, is] = [earlier, now].map(({ params }) =>
      params[key] !== undefined ? JSON.stringify(params[key]) : 'not given',
    );
    return `${flagOf(key)} has changed from ${was} to ${is}`;
  }
  const path = differingKey(earlier.inputs, now.inputs);
  if (path === undefined) return undefined;
  if (!Object.hasOwn(earlier.inputs, path)) return `the input has changed: ${path} is new`;
  return Object.hasOwn(now.inputs, path)
    ? `${path} has changed`
    : `the input has changed: ${path} is gone`;
}
