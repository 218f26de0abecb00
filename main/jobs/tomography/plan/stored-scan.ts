// Opens a scan and every list and reference that the options name. No pixel is read.
import { InputError } from '../../../common/errors.js';
import type { Quantity } from '../../../common/units.js';
import type { FileStack } from '../../../formats/file-stack.js';
import { readList } from '../../../formats/lists.js';
import { openStack } from '../../../formats/open-stack.js';
import type { ReadContext } from '../../../formats/read-context.js';
import type { ScanParts } from '../../../formats/scan-parts.js';
import type { ListKind } from '../../../formats/text/columns.js';
import { isInterval } from '../../fields.js';
import type { ScanParams } from '../fields.js';
import { openReferences, type References } from '../references.js';

export interface StoredScan extends References {
  readonly parts: ScanParts;
  readonly projections: FileStack;
  /** The files that it comes from. */
  readonly inputs: readonly string[];
  /** Its stacks as they were opened, which stay the same objects while their files do. */
  readonly origin: readonly unknown[];
  /** Those that options name. */
  readonly lists: Partial<Record<'angles' | 'axisShifts' | 'monitor', Quantity>>;
}

export async function openStored(outer: ReadContext, params: ScanParams): Promise<StoredScan> {
  const inputs: string[] = [];
  const addInputs = (paths: readonly string[]): void => {
    outer.addInputs(paths);
    for (const path of paths) inputs.push(path);
  };
  const context = { ...outer, addInputs };
  const { input, angles, dataPath, keyPath, flatsPath, darksPath, anglesPath } = params;
  const paths = { dataPath, keyPath, flatsPath, darksPath, anglesPath };
  const parts = await openStack(context, input, 'scan', { paths });
  if (!parts.projections) throw new InputError(`${input} holds no projections.`);
  const list = async (name: string | undefined, wanted: ListKind): Promise<Quantity | undefined> =>
    name === undefined ? undefined : readList(context, name, wanted);
  const lists = {
    angles: await list(angles !== undefined && isInterval(angles) ? undefined : angles, 'angles'),
    axisShifts: await list(params.axisShifts, 'shifts'),
    monitor: await list(params.monitor, 'monitor'),
  };
  const references = await openReferences(context, params, parts);
  const { projections } = parts;
  return { ...references, parts, projections, inputs, lists, origin: [projections, references] };
}
