import { isArrayName, valueCount } from '../common/arrays.js';
import { InputError } from '../common/errors.js';
import { checkCount, MAX_FRAMES } from '../common/limits.js';
import { parseLocation } from '../common/location.js';
import type { Quantity } from '../common/units.js';
import { HeaderReader } from '../io/header-reader.js';
import { readNpyList } from './npy/npy.js';
import type { ReadContext } from './read-context.js';
import { examine, HDF5 } from './table.js';
import type { ListKind } from './text/columns.js';
import { readNumberList } from './text/number-list.js';

/**
 * Numbers from a text or .npy file, from `file.h5::/path`, or from a script's array. `wanted`
 * decides between the columns of a text file.
 */
export async function readList(
  context: ReadContext,
  name: string,
  wanted?: ListKind,
): Promise<Quantity> {
  if (isArrayName(name)) {
    const { shape } = context.files.arrayLayout(name);
    if (shape.filter((length) => length > 1).length > 1) {
      throw new InputError(`${name} has the shape [${shape.join(', ')}], and must be a list.`);
    }
    checkCount(name, valueCount(shape), 'values', MAX_FRAMES);
    const data = await context.files.arrayValues(name);
    return { values: Array.from(data as ArrayLike<number | bigint>, Number) };
  }
  const location = parseLocation(name);
  const { file, dataset } = location;
  context.addInputs([file]);
  if (dataset === undefined) {
    if (/\.npy$/i.test(file)) return { values: await HeaderReader.use(file, readNpyList) };
    const notice = (text: string): void => context.notice(text);
    return { values: await readNumberList(file, { wanted, notice }) };
  }
  if (await examine(file, (format) => format !== HDF5)) {
    throw new InputError(`${file} is not an HDF5 file, so it has no ${dataset}.`);
  }
  return context.files.workers.run('hdf5', 'readQuantity', location);
}
