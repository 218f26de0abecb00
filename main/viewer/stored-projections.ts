// Every frame that a scan stores as a projection, for looking at. No pixel is checked.
import type { StackInfo } from '../bridge/replies.js';
import type { Source } from '../bridge/requests.js';
import { InputError } from '../common/errors.js';
import { DEGREE, indicesOf, upTo } from '../common/numbers.js';
import { inMetres } from '../common/units.js';
import type { FileStack } from '../formats/file-stack.js';
import type { ReadContext } from '../formats/read-context.js';
import { parseParams } from '../jobs/kind.js';
import { evenlySpaced } from '../jobs/tomography/angles.js';
import { center } from '../jobs/tomography/center/schema.js';
import { asProjections, statedArrangement } from '../jobs/tomography/plan/arrange.js';
import { Findings } from '../jobs/tomography/plan/findings.js';
import { statedAngles, type AngleQuery } from '../jobs/tomography/plan/stated-angles.js';
import { openStored } from '../jobs/tomography/plan/stored-scan.js';

/** Undefined if the scan's list is at fault, which `inspect` tells of. */
function degreesOf(query: AngleQuery): number[] | undefined {
  try {
    const radians = statedAngles(query)?.radians ?? evenlySpaced([0, 180], query.scanned);
    return radians.map((angle) => angle / DEGREE);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return undefined;
  }
}

export async function storedProjections(
  context: ReadContext,
  { paths: [input], scan = {} }: Source,
): Promise<{ images: FileStack } & Pick<StackInfo, 'angles' | 'pixelMicrons'>> {
  const { arrangement, ...datasets } = scan;
  const params = parseParams(center, { input, ...datasets });
  const stored = await openStored(context, params);
  const images = asProjections(
    stored.projections,
    arrangement ?? statedArrangement(stored, params),
  );
  const scanned = indicesOf(upTo(images.frames));
  const pixel = inMetres(stored.parts.pixelSize);
  return {
    images,
    angles: degreesOf({ params, stored, findings: new Findings(), count: images.frames, scanned }),
    pixelMicrons: pixel && 1e6 * pixel,
  };
}
