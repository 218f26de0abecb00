// What is known of a scan: its plan, as `reconstruct` would follow it.
import { InputError } from '../../../common/errors.js';
import { inKeV, inMetres } from '../../../common/units.js';
import { NO_AXES } from '../../../formats/axes.js';
import { countUnwritten } from '../../../formats/hdf5/stack.js';
import type { ScanParams } from '../../tomography/fields.js';
import type { JobContext } from '../../context.js';
import { applyPlan, tellOf } from '../../tomography/open-scan.js';
import { asProjections } from '../../tomography/plan/arrange.js';
import { chooseAxis } from '../../tomography/plan/chosen-axis.js';
import { makePlan } from '../../tomography/plan/make-plan.js';
import { recentPlan } from '../../tomography/plan/recent-plans.js';
import { openStored } from '../../tomography/plan/stored-scan.js';
import { axisFacts, figure, imageFacts, read } from './facts.js';
import { findings, type Findings } from './images.js';

/** Whatever would make `reconstruct` refuse the frames is a notice here. */
export async function inspectScan(context: JobContext, params: ScanParams): Promise<Findings> {
  const { input } = params;
  const stored = await openStored(context, params);
  const { parts } = stored;
  const plan = await recentPlan(stored, params, () => makePlan(context, stored, params)).catch(
    (error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      context.notice(error.message);
    },
  );
  const axis = plan && chooseAxis(applyPlan(stored, plan, params), plan, params);
  if (plan) tellOf(plan, context);
  for (const text of plan?.refusal ? [plan.refusal.text] : (axis?.notices ?? []))
    context.notice(text);

  const projections = plan
    ? asProjections(stored.projections, plan.arrangement)
    : stored.projections;
  const axes = (await parts.axes?.()) ?? NO_AXES;
  const [energy, distance] = [inKeV(parts.energy), inMetres(parts.distance)];
  const unwritten = await countUnwritten(stored.projections);
  const found = findings(projections, parts.format, axes, [
    ...imageFacts(projections, 'projections'),
    ...axisFacts(axes),
    ...read(
      'missing frames',
      unwritten && `${unwritten} of ${stored.projections.frames}`,
      projections.name,
    ),
    ...(plan?.facts ?? []),
    ...(axis?.facts ?? []),
    ...read('energy', energy && `${figure(energy)} keV`, input),
    ...read('distance', distance && `${figure(1000 * distance)} mm`, input),
  ]);
  if (!plan) return found;
  const { arrangement, frames, refusal } = plan;
  return { ...found, scan: { arrangement, frames, refusal: refusal?.text } };
}
