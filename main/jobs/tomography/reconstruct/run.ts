import { InputError } from '../../../common/errors.js';
import { writeOutput } from '../../../outputs/outputs.js';
import { Parts } from '../../../parts/parts.js';
import type { JobContext } from '../../context.js';
import { openDeviceBeside } from '../../open-early.js';
import { forSettings } from '../../roles.js';
import { sinkFor } from '../../sink-for.js';
import { decodingOnce } from '../decode-once.js';
import { accepted, applyPlan, tellOf } from '../open-scan.js';
import { chooseAxis } from '../plan/chosen-axis.js';
import { makePlan } from '../plan/make-plan.js';
import { recentPlan } from '../plan/recent-plans.js';
import type { ScanPlan } from '../plan/scan-plan.js';
import { openStored, type StoredScan } from '../plan/stored-scan.js';
import { reproject, shiftsText, withImpliedJitter } from '../shifts.js';
import { reconstruct, type ReconstructParams, type ReconstructResult } from './schema.js';
import { turnName } from '../../../common/turn-name.js';
import { reconstructScan, type Claimed } from './volume.js';

function settingsText(params: ReconstructParams): string {
  return `${JSON.stringify(forSettings(reconstruct, params), null, 2)}\n`;
}

async function claim(
  context: JobContext,
  { out, preview, saveShifts }: ReconstructParams,
  parts?: Parts,
): Promise<Claimed> {
  return {
    volume: await sinkFor(context, out).volume(parts),
    preview: preview === undefined ? undefined : await context.outputs.claimFile(preview),
    shifts: saveShifts === undefined ? undefined : await context.outputs.claimFile(saveShifts),
    parts,
  };
}

async function makeVolume(
  context: JobContext,
  stored: StoredScan,
  params: ReconstructParams,
  claimed: Claimed,
): Promise<ReconstructResult> {
  const { parts = new Parts(context) } = claimed;
  const planAnew = async (): Promise<ScanPlan> => {
    // A leader makes no slices.
    if (!parts.isShared) stored = await decodingOnce(context, stored, params);
    return makePlan(context, stored, params);
  };
  const plan = await parts.decide('plan', async () => {
    const made = await (params.out === undefined
      ? recentPlan(stored, params, planAnew)
      : planAnew());
    if (made.corrects && parts.hasDecided('center')) {
      throw new InputError(
        `The finished parts were made without the corrections that ${params.input} needs. ` +
          'Begin again, with --force in place of --resume.',
      );
    }
    return { ...accepted(made), frames: [] };
  });
  tellOf(plan, context);
  if (plan.gap) context.markPartial(plan.gap);
  let open = applyPlan(stored, plan, params);
  let axis = await parts.decide('center', () => chooseAxis(open, plan, params));
  if (params.jitter === 'reproject') {
    const found = await parts.decideOnDevice('shifts', () =>
      reproject(context, stored, open, axis, params),
    );
    [open, axis] = [{ ...open, shifts: found.shifts }, found.axis];
  }
  const result = await reconstructScan(context, { open, axis, gap: plan.gap }, params, claimed);
  if (claimed.shifts) await writeOutput(claimed.shifts, shiftsText(stored, open, params));
  return result;
}

/** One volume for each turn. The result is the first's. */
async function makeTurns(
  context: JobContext,
  opened: StoredScan,
  params: ReconstructParams,
): Promise<ReconstructResult> {
  const { out, preview } = params;
  if (out === undefined) throw new InputError('--turn each needs --out, for its volumes.');
  const stored = await decodingOnce(context, opened, params);
  const { turns } = accepted(await makePlan(context, stored, { ...params, turn: 0 }));
  const jobs: [ReconstructParams, Claimed][] = [];
  for (let turn = 0; turn < turns; turn++) {
    const own = {
      ...params,
      turn,
      out: turnName(out, turn, turns),
      preview: preview && turnName(preview, turn, turns),
    };
    jobs.push([own, await claim(context, own)]);
  }
  const said = new Set<string>();
  const notice = (text: string): void => {
    if (!said.has(text)) context.notice(text);
    said.add(text);
  };
  const results: ReconstructResult[] = [];
  for (const [own, claimed] of jobs)
    results.push(await makeVolume({ ...context, notice }, stored, own, claimed));
  return {
    ...results[0],
    bytesRead: context.files.bytesRead,
    centers: results.map(({ center }) => center),
  };
}

export async function run(
  typed: ReconstructParams,
  context: JobContext,
): Promise<ReconstructResult> {
  const params = withImpliedJitter(typed);
  context.progress('Opening', 0, 1);
  const stored = await openDeviceBeside(context, openStored(context, params));

  const claimed =
    params.turn === 'each' ? undefined : await claim(context, params, new Parts(context));
  if (params.saveSettings !== undefined) {
    await writeOutput(await context.outputs.claimFile(params.saveSettings), settingsText(params));
  }
  return claimed
    ? makeVolume(context, stored, params, claimed)
    : makeTurns(context, stored, params);
}
