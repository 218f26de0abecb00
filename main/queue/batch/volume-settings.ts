import { mapPaths } from '../../jobs/paths.js';
import { forComparison, forPreview } from '../../jobs/roles.js';
import { reconstruct, type ReconstructParams } from '../../jobs/tomography/reconstruct/schema.js';
import { changedOption } from '../../parts/plan.js';
import { realPath } from '../../system/paths.js';

/** Whether a volume that is there already is the one that is wanted. */
export type Verdict =
  | { readonly center: number; readonly warnings: readonly string[] }
  /** Why it is not, such as `it was made from day1/scan.h5`. */
  | { readonly clash: string };

export type VolumeParams = ReconstructParams & { readonly out: string };

type Values = Readonly<Record<string, unknown>>;

/** Options that a later release has added count as their defaults. */
function settingsIn(params: Values): Values {
  const fields = Object.entries(reconstruct.schema.shape);
  const filled = fields.map(([key, type]) => [key, params[key] ?? type.safeParse(undefined).data]);
  return forComparison(reconstruct, forPreview(reconstruct, Object.fromEntries(filled) as Values));
}

/** How the input or a setting differs. The paths in `earlier` have their links resolved. */
export function changedSettings(earlier: Values, params: Values): string | undefined {
  const now = mapPaths(reconstruct, params, realPath);
  if (earlier.input !== now.input) return `it was made from ${String(earlier.input)}`;
  return changedOption(settingsIn(earlier), settingsIn(now));
}
