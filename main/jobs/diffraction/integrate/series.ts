// Plans once for a script that integrates frame after frame. Looking at a frame takes far longer than
// integrating it, so the script may give an example, which stands for them all as a file's first do.
import { EXAMPLE_ARRAY, isArrayName } from '../../../common/arrays.js';
import { InputError } from '../../../common/errors.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { keeping, reuse } from '../../../formats/reuse.js';
import type { JobContext } from '../../context.js';
import type { Measurement } from '../open-measurement.js';
import { Account } from '../plan/account.js';
import type { SweepPlan } from '../plan/make-plan.js';
import type { Sample } from '../plan/sample.js';
import { openSweep, planSweep } from '../planned.js';
import type { IntegrateParams } from './schema.js';

/** A plan without what belongs to one job: its frames, and who listens to its notices. */
interface KeptPlan extends Omit<SweepPlan, 'measurement' | 'account'> {
  readonly valid: Measurement['valid'];
  readonly said: Pick<Account, 'facts' | 'notices' | 'corrects'>;
}

function layoutWords({ height, width, type, fromInt64 }: Omit<Sample, 'frames'>): string {
  return `${height} x ${width} pixels of ${fromInt64 ? 'int64' : type}`;
}

async function planExample(context: ReadContext, params: IntegrateParams): Promise<KeptPlan> {
  // The stacks that are opened on the way read through this job's files, and must not be kept.
  const own = { ...context, recent: undefined, computed: context.recent };
  const example = await openSweep(
    own,
    { ...params, input: [EXAMPLE_ARRAY] },
    { frames: undefined },
  );
  const { measurement, account, ...plan } = await planSweep(own, params, example);
  const { facts, notices, corrects } = account;
  return { ...plan, valid: measurement.valid, said: { facts, notices, corrects } };
}

/** It depends only on the example and the options, so no bit changes if it has to be made again. */
export async function planOfSeries(
  context: JobContext,
  params: IntegrateParams,
  measurement: Measurement,
): Promise<SweepPlan> {
  const { input, ...options } = params;
  // A file's header may have a mask and limits, of which the example knows nothing.
  const file = input.find((name) => !isArrayName(name));
  if (file !== undefined) {
    throw new InputError(`Only arrays can be planned from an example, and ${file} is a file.`);
  }
  const key = ['series', context.series, options];
  const kept = await reuse(keeping(context), key, (own) => planExample(own, params));
  const { valid, said, ...plan } = kept;
  const [found, expected] = [measurement.sweep, plan.sample].map(layoutWords);
  if (found !== expected) {
    throw new InputError(
      `${measurement.sweep.name} has ${found}, but the example has ${expected}.`,
    );
  }
  const account = new Account(context);
  account.facts.push(...said.facts);
  account.notices.push(...said.notices);
  account.corrects = said.corrects;
  return { ...plan, measurement: { ...measurement, valid }, account };
}
