// The features and matches that the views draw, from the jobs that would write them.
import type { Picture } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import type { MatchResult } from '../../../main/jobs/features/match/schema.js';
import { call } from '../../bridge.js';
import { paramsFor } from '../../forms/values.js';
import type { Params } from '../../state.js';
import { readPlane } from '../../widgets/planes.js';
import { preview, type Columns } from '../../widgets/preview.js';

export type Side = 'a' | 'b';

export interface Matches {
  readonly columns: Columns;
  readonly result: MatchResult;
  readonly notices: readonly string[];
}

/** The options of `features` for one of the two images that `match` is given. */
export function sideParams(pair: Params, side: Side): Params {
  const own =
    side === 'a'
      ? { input: pair.a, frame: pair.frameA }
      : { input: pair.b, frame: pair.frameB, mask: pair.maskB ?? pair.mask };
  return paramsFor('features', { ...pair, ...own, descriptors: false });
}

/** `frame` is a number in the whole stack, some of whose frames may be missing. */
export async function readFrame(
  paths: readonly string[],
  frame: number | undefined,
  view: string,
): Promise<Picture> {
  const source: Source = { role: 'images', paths: [...paths] };
  const { numbers = [] } = await call('stack', { source });
  const place = frame === undefined ? 0 : numbers.indexOf(frame);
  if (place < 0) throw new Error(`There is no frame ${frame}.`);
  return readPlane(source, 0, place, view);
}

export function readSide({ input, frame }: Params, view: string): Promise<Picture> {
  return readFrame([String(input)], frame === undefined ? undefined : Number(frame), view);
}

export async function previewKeypoints(params: Params): Promise<Columns> {
  return (await preview('features', params, 'keypoints')).arrays;
}

export async function previewMatches(params: Params): Promise<Matches> {
  const { arrays, result, notices } = await preview('match', params, 'matches');
  return { columns: arrays, result, notices };
}
