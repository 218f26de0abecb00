import { describeEach, readAxes, type Described } from './describe.js';
import { FileStack } from './file-stack.js';
import { joinShapes, type StoredFrame } from './frame-file.js';
import type { ReadContext } from './read-context.js';
import type { ScanParts } from './scan-parts.js';

/** Images that are all alike, from files or an array. */
export async function bareImages(
  context: ReadContext,
  name: string,
  names: readonly string[],
): Promise<Required<Pick<ScanParts, 'projections' | 'axes'>> & Pick<ScanParts, 'format'>> {
  const parts: Described[] = [];
  await describeEach(context, names, { channel: 0, wantsMask: false }, (part) => parts.push(part));
  const stored = parts.flatMap(({ frames }) => frames as StoredFrame[]);
  return {
    format: parts[0].format,
    projections: new FileStack(context.files, name, joinShapes(parts), stored),
    axes: () => readAxes(context, parts[0]),
  };
}
