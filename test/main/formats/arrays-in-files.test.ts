import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ARRAY_TYPES } from '../../../main/common/arrays.js';
import { MIB } from '../../../main/common/numbers.js';
import { Files } from '../../../main/formats/files.js';
import { newFolder } from '../../support/files.js';

test.each(['uint32', 'float64'])(
  'a large array of %s reads the same from a file as from memory',
  async (type) => {
    const shape = [1500, 1500];
    const data = new ARRAY_TYPES[type](1500 * 1500).map((_, at) => at);
    const file = join(newFolder(), 'memory');
    writeFileSync(file, Buffer.concat([Buffer.alloc(64), Buffer.from(data.buffer)]));
    const files = new Files(MIB, Infinity, {
      '<a array>': { data, shape },
      '<b array>': { file, offset: 64, type, shape },
    });
    const read = async (name) => {
      const target = Buffer.alloc(8 * MIB + 400);
      await files.read(name, [{ position: 6000, target }]);
      return target;
    };
    const [expected, found] = [await read('<a array>'), await read('<b array>')];
    expect(found.equals(expected)).toBe(true);
    expect(type === 'uint32' ? found.readUInt32LE(0) : found.readFloatLE(0)).toBe(1500);
  },
);
