import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import {
  blockLevels,
  blockRatios,
  estimateRatio,
  verdictOf,
} from '../../../../gpu/lab/statistics.js';
import type { RecalledRun, TimingRecord } from '../../../bridge/runs.js';
import { InputError } from '../../../common/errors.js';
import { conditionsText } from '../../../common/text.js';
import type { Comparison } from './schema.js';

/** Sessions differ by more than their own intervals show, so bare times get at least this margin. */
const MARGIN_BETWEEN_SESSIONS = 0.05;

/** The stored session, if it is of this kernel and device. */
export function storedSession(
  { id, kind, device, timings }: RecalledRun,
  kernel: string,
  { name }: DeviceInfo,
): TimingRecord {
  const record = kind === 'ab' ? timings.at(-1) : undefined;
  if (!record) throw new InputError(`Run ${id} is not an A/B session with timings.`);
  if (record.kernel !== kernel || device?.name !== name) {
    throw new InputError(
      `Run ${id} timed ${record.kernel} on ${device?.name}, not ${kernel} on ${name}.`,
    );
  }
  return record;
}

export function compareSessions(
  run: number,
  then: TimingRecord,
  now: TimingRecord,
  margin: number,
): Comparison {
  // The first release stored no hash of the values.
  const { values, ...unhashed } = now.conditions;
  const before = conditionsText(then.conditions);
  const after = conditionsText('values' in then.conditions ? now.conditions : unhashed);
  if (before !== after)
    throw new InputError(`Run ${run} had ${before}, but this session has ${after}.`);
  if (then.sides.A.sourceHash === now.sides.A.sourceHash) {
    const estimate = estimateRatio(blockRatios(now.samples), blockRatios(then.samples));
    return { run, basis: 'ratios', ...estimate, verdict: verdictOf(estimate, margin) };
  }
  const estimate = estimateRatio(blockLevels(then.samples, 'B'), blockLevels(now.samples, 'B'));
  return {
    run,
    basis: 'times',
    ...estimate,
    verdict: verdictOf(estimate, Math.max(margin, MARGIN_BETWEEN_SESSIONS)),
  };
}
