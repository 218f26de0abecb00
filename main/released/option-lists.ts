// Lists of options by name, from before fields had roles.
import type { Stamps } from '../io/stamps.js';
import { partFields, withoutPartFields } from '../jobs/part-fields.js';
import { resourceFields } from '../jobs/tomography/fields.js';
import { newPlan as planOf, type Plan } from '../parts/plan.js';

/** Outputs besides `out`, which a rerun into another place, or a preview, must not write again. */
export const SIDE_OUTPUTS: readonly string[] = [
  'preview',
  'saveSettings',
  'saveMask',
  'hits',
  'cxi',
  'profiles',
  'difference',
  'transforms',
  'draw',
];

/** What belongs to one scan or one machine, and so is left out of saved settings. */
export const NOT_SETTINGS: readonly string[] = [
  'input',
  'out',
  'center',
  'rows',
  'axisShifts',
  ...['exclude', 'keep', 'asFlats', 'asDarks', 'monitor', 'turn'],
  'preview',
  'saveSettings',
  'variant',
  ...Object.keys({ ...resourceFields, ...partFields }),
];

/** These change how fast a job runs, or where, and never what it computes. */
const RESOURCES = ['device', 'memory', 'gpuMemory', 'cacheSize', 'force'];

/** The parameters that a result depends on. */
function withoutResources(params: object): Readonly<Record<string, unknown>> {
  const kept = Object.entries(withoutPartFields(params));
  return Object.fromEntries(kept.filter(([key]) => !RESOURCES.includes(key)));
}

export function newPlan(kind: string, params: object, inputs: Stamps): Plan {
  return planOf(kind, withoutResources(params), inputs);
}
