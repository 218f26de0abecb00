import { describeEach, readAxes, type Described } from './describe.js';
import { FileStack } from './file-stack.js';
import { joinShapes, type StoredFrame } from './frame-file.js';
import type { ReadContext } from './read-context.js';
import { reuse } from './reuse.js';
import type { ScanParts } from './scan-parts.js';
import { ZARR } from './zarr/describe.js';

type BareImages = Required<Pick<ScanParts, 'projections' | 'axes'>> & Pick<ScanParts, 'format'>;

/** Images that are all alike, from files or an array. */
export function bareImages(
  context: ReadContext,
  name: string,
  names: readonly string[],
): Promise<BareImages> {
  const open = async (own: ReadContext): Promise<BareImages> => {
    const parts: Described[] = [];
    await describeEach(own, names, { channel: 0, wantsMask: false }, (part) => parts.push(part));
    const [first] = parts;
    // Only its description tells which files a Zarr array has.
    if (first.format === ZARR) own.addInputs(parts.flatMap(({ files }) => files));
    const stored = parts.flatMap(({ frames }) => frames as StoredFrame[]);
    return {
      format: first.format,
      projections: new FileStack(own.files, name, joinShapes(parts), stored),
      axes: () => readAxes(own, first),
    };
  };
  return reuse(context, ['images', name, names], open, () => names);
}
