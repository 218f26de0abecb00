// Keeps the latest plans, so that one preview after another need not check the scan again.
import { isArrayName } from '../../../common/arrays.js';
import { stampOf } from '../../../io/stamps.js';
import { scanOptions, type ScanParams } from '../fields.js';
import type { ScanPlan } from './scan-plan.js';
import type { StoredScan } from './stored-scan.js';

const MOST_PLANS = 4;

const plans = new Map<string, ScanPlan>();

/** Calls `make` unless these files, as they are now, have just been planned with these options. */
export async function recentPlan(
  { inputs }: StoredScan,
  params: ScanParams,
  make: () => Promise<ScanPlan>,
): Promise<ScanPlan> {
  const options = scanOptions(params);
  // A script's array has no time of change.
  if (options.some((value) => typeof value === 'string' && isArrayName(value))) return make();
  const key = JSON.stringify([options, inputs.map((path) => [path, stampOf(path)])]);
  const plan = plans.get(key) ?? (await make());
  plans.delete(key);
  plans.set(key, plan);
  for (const old of [...plans.keys()].slice(0, -MOST_PLANS)) plans.delete(old);
  return plan;
}
