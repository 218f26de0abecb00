// Frames that were never written are found, whichever index of chunks an HDF5 dataset has.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { readSamples } from '../../../main/common/frame-source.js';
import { indicesOf, upTo } from '../../../main/common/numbers.js';
import { Files } from '../../../main/formats/files.js';
import { unwrittenIn } from '../../../main/formats/hdf5/stack.js';
import { openStack } from '../../../main/formats/open-stack.js';
import { framesOf } from '../../support/diffraction.js';
import { FIXTURES, newPath, readContext } from '../../support/files.js';

const WRITTEN = [0, 1, 3, 4];
const VALUES = [
  ...framesOf(
    Uint16Array,
    WRITTEN.length,
    { height: 4, width: 8 },
    (place, row, column) => 100 * WRITTEN[place] + 10 * row + column,
  ),
];
const DATASETS = [
  'fixed',
  'frames-grow',
  'rows-grow',
  'columns-grow',
  'all-grow',
  'all-grow-gzip',
  'all-grow-bitshuffle',
  'rows-first',
];

const files = new Files(0);
afterAll(() => files.close());

function fixture(name: string): string {
  return join(FIXTURES, 'unwritten', name);
}

async function open(input: string): Promise<object> {
  const context = readContext(files);
  const { images } = await openStack(context, [input]);
  const values = [...(await readSamples(images, upTo(images.frames), upTo(images.height)))];
  return { numbers: images.numbers, values, notices: context.notices };
}

describe.each(['earliest', 'latest', 'user-block-earliest', 'user-block-latest'])('%s', (name) => {
  test.each(DATASETS)('%s gives the frames that exist', async (dataset) => {
    expect(await open(`${fixture(`${name}.h5`)}::/${dataset}`)).toEqual({
      numbers: WRITTEN,
      values: VALUES,
      notices: [expect.stringContaining('2 frames were never written')],
    });
  });

  test.each(DATASETS)('%s has two projections missing, as a scan', async (dataset) => {
    const paths = { dataPath: `/${dataset}` };
    const scan = await openStack(readContext(files), fixture(`${name}.h5`), 'scan', { paths });
    expect(await unwrittenIn(scan.projections)).toEqual([2, 5]);
  });
});

describe('a version 2 B-tree of three levels', () => {
  const sound = gunzipSync(readFileSync(fixture('deep.h5.gz')));
  const saved = (bytes: Buffer): string => {
    const path = newPath('deep.h5');
    writeFileSync(path, bytes);
    return path;
  };

  test('is walked to every leaf', async () => {
    expect(sound.readUInt16LE(sound.indexOf('BTHD') + 12)).toBe(2);
    const numbers = indicesOf(upTo(4000)).filter((frame) => frame % 1000 !== 999);
    expect(await open(saved(sound))).toMatchObject({ numbers, values: numbers });
  });

  test.each(['BTHD', 'BTIN', 'BTLF'])('with a changed %s is refused', async (signature) => {
    const bytes = Buffer.from(sound);
    bytes[bytes.indexOf(signature) + 14] ^= 1;
    await expect(open(saved(bytes))).rejects.toThrow(/damaged/);
  });
});
