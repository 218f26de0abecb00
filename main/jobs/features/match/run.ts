import { withExecutor } from '../../../../gpu/core/executor.js';
import { motionOfMiddle } from '../../../../gpu/features/fit/matrix.js';
import { fitPairs } from '../../../../gpu/features/fit/ransac.js';
import type { Match } from '../../../../gpu/features/keypoints.js';
import { matchFeatures } from '../../../../gpu/features/matcher.js';
import { writeOutput } from '../../../outputs/outputs.js';
import { withDecimals, type Column } from '../../../outputs/table.js';
import { shortNumber } from '../../../outputs/text-output.js';
import type { JobContext } from '../../context.js';
import { sinkFor } from '../../sink-for.js';
import { findFeatures } from '../detect.js';
import { readImage } from '../open-images.js';
import { encodeMatches } from './picture.js';
import type { MatchParams, MatchResult } from './schema.js';

const COLUMNS: readonly Column<Match & { readonly isInlier: boolean }>[] = [
  { name: 'xa', number: ({ xa }) => xa, text: withDecimals(3) },
  { name: 'ya', number: ({ ya }) => ya, text: withDecimals(3) },
  { name: 'xb', number: ({ xb }) => xb, text: withDecimals(3) },
  { name: 'yb', number: ({ yb }) => yb, text: withDecimals(3) },
  { name: 'distance', number: ({ distance }) => distance, text: shortNumber },
  { name: 'inlier', number: ({ isInlier }) => Number(isInlier) },
];

export async function run(params: MatchParams, context: JobContext): Promise<MatchResult> {
  const { method, model } = params;
  context.progress('Opening', 0, 1);
  const a = await readImage(context, params.a, params.frameA, params.mask);
  const b = await readImage(context, params.b, params.frameB, params.maskB ?? params.mask);
  const table = await sinkFor(context, params.out).table(COLUMNS);
  const picture =
    params.draw === undefined ? undefined : await context.outputs.claimFile(params.draw);

  context.progress('Finding features', 0, 2);
  const ofA = await findFeatures(context, params, a);
  context.progress('Finding features', 1, 2);
  const ofB = await findFeatures(context, params, b);
  context.progress('Matching', 0, 1);
  const matches = await withExecutor(await context.gpu(), context.signal, async (executor) => {
    const found = await matchFeatures(executor, ofA, ofB, params);
    context.addKernelTimes(await executor.timer.collect());
    return found;
  });
  const { matrix, isInlier, inliers, residual } = fitPairs(matches, params);
  if (!matrix && matches.length > 0) {
    context.notice(
      `No ${model} transform can be trusted: at most ${inliers} of ${matches.length} matches agree on one.`,
    );
  }

  await table.write(matches.map((pair, index) => ({ ...pair, isInlier: isInlier[index] })));
  await table.finish();
  if (picture) await writeOutput(picture, encodeMatches(a, b, matches, isInlier));
  return {
    method,
    model,
    features: [ofA.keypoints.length, ofB.keypoints.length],
    matches: matches.length,
    inliers: matrix ? inliers : 0,
    residual: residual ?? null,
    homography: matrix ? [0, 3, 6].map((row) => matrix.slice(row, row + 3)) : null,
    motion: matrix ? motionOfMiddle(matrix, a) : null,
  };
}
