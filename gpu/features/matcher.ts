import { viewSamples } from '../../main/common/samples.js';
import type { Executor } from '../core/executor.js';
import { downloadBytes, uploadArray } from '../core/staging.js';
import { countOnly, matchKernel, type MatchRule } from './kernels/match.js';
import { matchesOf, type Features, type Match } from './keypoints.js';

/** For each feature of `a` in turn, its partner in `b` if it has one. */
export async function matchFeatures(
  executor: Executor,
  a: Features,
  b: Features,
  { ratio, crossCheck }: MatchRule,
): Promise<Match[]> {
  const [queries, others] = [a.keypoints.length, b.keypoints.length];
  if (queries === 0 || others === 0) return [];
  const buffers = {
    keypoints: executor.arena.table('count', countOnly(queries)),
    descriptors: await uploadArray(executor, a.descriptors),
    otherKeypoints: executor.arena.table('count', countOnly(others)),
    otherDescriptors: await uploadArray(executor, b.descriptors),
    matches: executor.arena.buffer('matches', 8 * queries),
  };
  await executor.run(
    matchKernel,
    { method: a.method, queries, others, ratio, crossCheck },
    buffers,
  );
  const words = await downloadBytes(executor, buffers.matches, 8 * queries);
  return matchesOf(a, b, viewSamples('uint32', words));
}
