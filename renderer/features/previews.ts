// The features and matches that the views draw, from the jobs that would write them.
import type { Picture } from '../../main/bridge/replies.js';
import type { Source } from '../../main/bridge/requests.js';
import type { MatchResult } from '../../main/jobs/match/schema.js';
import { call } from '../bridge.js';
import type { Params } from '../state.js';
import { paramsFor } from '../widgets/job-form.js';
import { readPlane } from '../widgets/planes.js';

export type Side = 'a' | 'b';
/** A CSV file's columns, by name. */
export type Columns = Readonly<Record<string, readonly number[]>>;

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
  const source: Source = { role: 'frames', paths: [...paths] };
  const { numbers = [] } = await call('stack', { source });
  const place = frame === undefined ? 0 : numbers.indexOf(frame);
  if (place < 0) throw new Error(`There is no frame ${frame}.`);
  return readPlane(source, 0, place, view);
}

export function readSide({ input, frame }: Params, view: string): Promise<Picture> {
  return readFrame([String(input)], frame === undefined ? undefined : Number(frame), view);
}

export async function previewKeypoints(params: Params): Promise<Columns> {
  const request = { kind: 'features', params, ending: 'csv', view: 'keypoints' } as const;
  return (await call('table', { path: (await call('preview', request)).path })).columns;
}

export async function previewMatches(params: Params): Promise<Matches> {
  const request = { kind: 'match', params, ending: 'csv', view: 'matches' } as const;
  const { path, result, notices } = await call('preview', request);
  const { columns } = await call('table', { path });
  return { columns, result: result as MatchResult, notices };
}
