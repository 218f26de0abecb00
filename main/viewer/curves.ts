// Profiles to lay over the one that is shown.
import { basename } from 'node:path';
import type { Curve, Replies } from '../bridge/replies.js';
import { curve, type Request } from '../bridge/requests.js';
import { HDF5_NAME } from '../common/file-names.js';
import type { ReadContext } from '../formats/read-context.js';
import { parsePattern } from '../formats/text/pattern.js';
import { readText } from '../io/read-text.js';
import { keep } from './kept-files.js';
import { readProfile } from './profiles.js';

const KEPT_NAME = 'curve.json';

export function keepCurve(kept: Curve): Promise<string> {
  return keep(KEPT_NAME, JSON.stringify(kept));
}

export async function readCurve(
  context: ReadContext,
  { path, frame }: Request<'curve'>,
): Promise<Replies['curve']> {
  if (HDF5_NAME.test(path)) return readProfile(context, path, frame);
  const text = await readText(path);
  if (basename(path) === KEPT_NAME) return curve.parse(JSON.parse(text));
  const { points, unit } = parsePattern(text, path);
  return {
    radial: points.map(({ place }) => place),
    intensity: points.map(({ intensity }) => intensity),
    unit,
  };
}
