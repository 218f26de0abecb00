// The values of a manifest's buffer that come from a file.
import { readSamples } from '../../../common/frame-source.js';
import { upTo } from '../../../common/numbers.js';
import { SAMPLE_ARRAYS, type Samples, type SampleType } from '../../../common/samples.js';
import { readNpyHeader, readNpyValues } from '../../../formats/npy/npy.js';
import { openStack } from '../../../formats/open-stack.js';
import type { StoredType } from '../../../formats/pages/page.js';
import { HeaderReader } from '../../../io/header-reader.js';
import type { JobContext } from '../../context.js';
import { noticeOnce } from '../notices.js';

/** From here on, float32 does not have every whole number. */
const EXACT_IN_FLOAT = 2 ** 24;

export interface StoredValues {
  readonly path: string;
  readonly type: StoredType;
  readonly values: ArrayLike<number | bigint>;
  /** Set if they may have been wider than the float32 as which they were read. */
  readonly mayBeRounded?: boolean;
}

/** A list, or numbers of 64 bits with all their digits. The reader of images gives neither. */
async function readWholeNpy(reader: HeaderReader): Promise<StoredValues | undefined> {
  const header = await readNpyHeader(reader);
  const { type, shape, byColumn } = header;
  if (shape.length > 1 && (byColumn || !type.endsWith('64'))) return undefined;
  return { path: reader.path, type, values: await readNpyValues(reader, header) };
}

export async function readBufferFile(context: JobContext, path: string): Promise<StoredValues> {
  const whole = /\.npy$/i.test(path) ? await HeaderReader.use(path, readWholeNpy) : undefined;
  if (whole) {
    context.addInputs([path]);
    return whole;
  }
  const { images } = await openStack(context, [path]);
  const values = await readSamples(images, upTo(images.frames), upTo(images.height));
  const type = images.fromInt64 ? 'int64' : images.type;
  return { path, type, values, mayBeRounded: images.type === 'float32' };
}

/** With a notice if that changes any value, beyond rounding a wider float. */
export function convertValues(
  context: JobContext,
  name: string,
  stored: StoredValues,
  type: SampleType,
): Samples {
  const { path, values, mayBeRounded } = stored;
  const converted = new SAMPLE_ARRAYS[type](values.length);
  let [changed, first, largest] = [0, 0, 0];
  for (let index = 0; index < values.length; index++) {
    const value = Number(values[index]);
    converted[index] = value;
    largest = Math.max(largest, Math.abs(value));
    if (converted[index] !== value && changed++ === 0) first = index;
  }
  if (type === 'float32' && stored.type.startsWith('float')) return converted;
  if (changed > 0) {
    noticeOnce(context, [
      `The buffer ${name} is ${type}, which changes ${changed} of the values in ${path}: ` +
        `${values[first]} becomes ${converted[first]}. Give it a "type" that holds them.`,
    ]);
  } else if (mayBeRounded && largest >= EXACT_IN_FLOAT) {
    noticeOnce(context, [
      `${path} is read as float32, so values of the buffer ${name} from 2²⁴ on may have lost digits. ` +
        'Save them as integers of 32 bits, or as .npy in C order.',
    ]);
  }
  return converted;
}
