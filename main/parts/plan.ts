import { isDeepStrictEqual } from 'node:util';
import { flagOf } from '../common/text.js';
import type { Stamps } from '../io/stamps.js';
import { VERSION } from '../system/installation.js';

/** What all the parts of a job have in common. */
export interface Plan {
  readonly version: string;
  readonly kind: string;
  readonly params: Readonly<Record<string, unknown>>;
  readonly inputs: Stamps;
  readonly decisions: Map<string, unknown>;
}

type Values = Readonly<Record<string, unknown>>;

export function newPlan(kind: string, params: object, inputs: Stamps): Plan {
  return {
    version: VERSION,
    kind,
    params: { ...params },
    inputs: { ...inputs },
    decisions: new Map<string, unknown>(),
  };
}

function differingKey(before: Values, now: Values): string | undefined {
  return Object.keys({ ...before, ...now }).find(
    (key) => !isDeepStrictEqual(before[key], now[key]),
  );
}

/** The first option that differs, in words. */
export function changedOption(before: Values, now: Values): string | undefined {
  const key = differingKey(before, now);
  if (key === undefined) return undefined;
  const [was, is] = [before, now].map((params) =>
    params[key] !== undefined ? JSON.stringify(params[key]) : 'not given',
  );
  return `${flagOf(key)} has changed from ${was} to ${is}`;
}

/** The first file that differs, in words. */
export function changedInput(before: Stamps, now: Stamps): string | undefined {
  const path = differingKey(before, now);
  if (path === undefined) return undefined;
  if (!Object.hasOwn(before, path)) return `the input has changed: ${path} is new`;
  return Object.hasOwn(now, path)
    ? `${path} has changed`
    : `the input has changed: ${path} is gone`;
}

/** Why parts of the earlier plan would not fit the present one, if they would not. */
export function changeOf(earlier: Plan, now: Plan): string | undefined {
  if (earlier.version !== now.version) return `its parts are from beambench ${earlier.version}`;
  if (earlier.kind !== now.kind) return `its parts are those of a ${earlier.kind} job`;
  if (!isDeepStrictEqual(earlier.params.input, now.params.input)) {
    return 'its parts are from another input';
  }
  return changedOption(earlier.params, now.params) ?? changedInput(earlier.inputs, now.inputs);
}
