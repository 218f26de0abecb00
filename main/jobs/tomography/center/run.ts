import { writeOutput } from '../../../outputs/outputs.js';
import type { JobContext } from '../../context.js';
import { sinkFor } from '../../sink-for.js';
import { accepted, applyPlan, tellOf } from '../open-scan.js';
import { chooseAxis } from '../plan/chosen-axis.js';
import { makePlan } from '../plan/make-plan.js';
import { recentPlan } from '../plan/recent-plans.js';
import { openStored } from '../plan/stored-scan.js';
import { reproject, shiftsText, withImpliedJitter } from '../shifts.js';
import type { CenterParams, CenterResult } from './schema.js';
import { trialValues, writeSweep } from './sweep.js';

export async function run(typed: CenterParams, context: JobContext): Promise<CenterResult> {
  const params = withImpliedJitter(typed);
  const { out, sweep: range, vary, saveShifts } = params;
  const stored = await openStored(context, params);
  const wantsSlices = (out ?? range ?? vary) !== undefined;
  const volume = wantsSlices ? await sinkFor(context, out).volume() : undefined;
  const list = saveShifts === undefined ? undefined : await context.outputs.claimFile(saveShifts);
  const plan = await recentPlan(stored, params, () => makePlan(context, stored, params));
  // A sample that changes leaves the centre where it is.
  if (plan.refusal?.topic === 'turns' && !volume) context.notice(plan.refusal.text);
  else accepted(plan);
  tellOf(plan, context);
  if (plan.gap) context.markPartial(plan.gap);

  let open = applyPlan(stored, plan, params);
  let axis = chooseAxis(open, plan, params);
  if (params.jitter === 'reproject') {
    const found = await reproject(context, stored, open, axis, params);
    [open, axis] = [{ ...open, shifts: found.shifts }, found.axis];
  }
  for (const text of axis.notices) context.notice(text);
  if (list) await writeOutput(list, shiftsText(stored, open, params));
  const { confidence, doubt, tilt } = plan.axis;
  const facts = [...plan.facts, ...(axis.facts ?? [])];
  const found = { center: axis.center, confidence, sure: doubt === undefined, tilt, facts };
  if (!volume) return found;

  const sweep = trialValues(params, axis.center, open);
  await writeSweep(context, open, { ...params, tilt: axis.tilt }, volume, axis.center, sweep);
  return { ...found, sweep, varied: vary === 'center' ? undefined : vary };
}
