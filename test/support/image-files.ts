// Writers of the image formats, in all the forms that the readers take, for property tests.
import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { cut, upTo } from '../../main/common/numbers.js';
import { seededRandom } from '../../main/common/random.js';
import { SAMPLE_ARRAYS, viewBytes } from '../../main/common/samples.js';

const ARRAYS = {
  ...SAMPLE_ARRAYS,
  float64: Float64Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
};
const TYPES = Object.keys(ARRAYS);

export const oneOf = (...values) => fc.noBias(fc.constantFrom(...values));

/** Frames with runs of equal pixels, and values of every size. `values` is what a reader gives. */
export function stacksOf(types, mostFrames = 3) {
  const side = fc.integer({ min: 1, max: 40 });
  const frames = fc.integer({ min: 1, max: mostFrames });
  const sizes = fc.record({ type: oneOf(...types), frames, height: side, width: side });
  return fc.tuple(sizes, fc.nat()).map(([shape, seed]) => {
    const random = seededRandom(seed);
    const draw = () => (random() - 0.5) * 2 ** (34 * random());
    const stored = (value) => (shape.type.endsWith('int64') ? BigInt(Math.round(value)) : value);
    let value = 0;
    const image = () =>
      new ARRAYS[shape.type](shape.height * shape.width).map(() =>
        stored(random() < 0.3 ? (value = draw()) : value),
      );
    const images = Array.from({ length: shape.frames }, image);
    const read = (pixel) => (shape.type.endsWith('64') ? Math.fround(Number(pixel)) : pixel);
    return { ...shape, images, values: images.flatMap((pixels) => Array.from(pixels, read)) };
  });
}

function bytesOf(pixels, bigEndian) {
  const bytes = Buffer.from(viewBytes(pixels));
  return bigEndian ? (bytes[`swap${8 * pixels.BYTES_PER_ELEMENT}`]?.() ?? bytes) : bytes;
}

function packLzw(bytes) {
  let table = new Map();
  let bits = '100000000';
  const put = (code) => {
    bits += code.toString(2).padStart((258 + table.size).toString(2).length, '0');
  };
  let code = bytes[0];
  for (const byte of bytes.subarray(1)) {
    const key = 256 * code + byte;
    if (table.has(key)) code = table.get(key);
    else {
      put(code);
      table.set(key, 258 + table.size);
      code = byte;
    }
    if (table.size < 3800) continue;
    put(256);
    table = new Map();
  }
  put(code);
  return Buffer.from(bits.match(/.{1,8}/g).map((byte) => parseInt(byte.padEnd(8, '0'), 2)));
}

function packBits(bytes) {
  const runs = bytes.toString('latin1').match(/([^])\1{2,127}|[^]{1,3}/g);
  const coded = runs.map((run) =>
    /^([^])\1+$/.test(run) ? [257 - run.length, run[0]] : [run.length - 1, run],
  );
  return Buffer.from(
    coded.map(([head, body]) => String.fromCharCode(head) + body).join(''),
    'latin1',
  );
}

const PACKERS = { 1: (bytes) => bytes, 5: packLzw, 8: deflateSync, 32773: packBits };

function tiffBlocks({ height, width }, pixels, { tile, stripRows, differences, bigEndian }) {
  const across = tile ?? width;
  return cut(upTo(height), tile ?? stripRows).flatMap((rows) =>
    cut(upTo(width), across).map((columns) => {
      const block = new pixels.constructor((tile ?? rows.end - rows.start) * across);
      for (let row = rows.start; row < rows.end; row++) {
        const part = pixels.subarray(row * width + columns.start, row * width + columns.end);
        block.set(part, (row - rows.start) * across);
      }
      const stored = block.map((value, at) =>
        differences && at % across > 0 ? value - block[at - 1] : value,
      );
      return bytesOf(stored, bigEndian);
    }),
  );
}

/** Each page's directory, its lists and then its blocks. */
function writeTiff(stack, options) {
  const { isBig, bigEndian, tile, stripRows, compression } = options;
  const differences = options.differences && compression !== 1 && stack.type.includes('int');
  const word = isBig ? 8 : 4;
  const number = (value, length) => {
    const bytes = bytesOf(BigUint64Array.of(BigInt(value)), false).subarray(0, length);
    return bigEndian ? bytes.reverse() : bytes;
  };
  const magic = isBig ? [43, 8, 0] : [42];
  const parts = [Buffer.from(bigEndian ? 'MM' : 'II'), ...magic.map((value) => number(value, 2))];
  parts.push(number(2 * word, word));
  stack.images.forEach((pixels, page) => {
    const blocks = tiffBlocks(stack, pixels, { ...options, differences }).map((block) =>
      PACKERS[compression](block),
    );
    const fields = {
      256: stack.width,
      257: stack.height,
      258: 8 * pixels.BYTES_PER_ELEMENT,
      259: compression,
      317: differences ? 2 : 1,
      339: 1 + 'uif'.indexOf(stack.type[0]),
      ...(tile ? { 322: tile, 323: tile } : { 278: stripRows }),
    };
    const count = Object.keys(fields).length + 2;
    const listsAt = Buffer.concat(parts).length + (isBig ? 16 + 20 * count : 6 + 12 * count);
    let end = listsAt + 2 * word * blocks.length;
    const lists = [
      blocks.map(({ length }) => (end += length) - length),
      blocks.map(({ length }) => length),
    ];
    const entry = (tag, length, value) => [
      ...[number(tag, 2), number(isBig ? 16 : 4, 2), number(length, word), number(value, word)],
    ];
    const listed = lists.flatMap((list, index) => {
      const value = list.length > 1 ? listsAt + index * word * list.length : list[0];
      return entry((tile ? [324, 325] : [273, 279])[index], list.length, value);
    });
    parts.push(number(count, isBig ? 8 : 2), ...listed);
    parts.push(...Object.entries(fields).flatMap(([tag, value]) => entry(tag, 1, value)));
    parts.push(number(page + 1 < stack.frames ? end : 0, word));
    parts.push(...lists.flat().map((value) => number(value, word)), ...blocks);
  });
  return Buffer.concat(parts);
}

function cbfStep(step) {
  const marks = [];
  for (const Type of [Int8Array, Int16Array, Int32Array]) {
    const limit = 2 ** (8 * Type.BYTES_PER_ELEMENT - 1);
    if (Math.abs(step) < limit) return [...marks, viewBytes(Type.of(step))];
    marks.push(viewBytes(Type.of(-limit)));
  }
  return [...marks, viewBytes(BigInt64Array.of(BigInt(step)))];
}

function writeCbf({ height, width, type, images: [pixels] }, { hasChecksum }) {
  const data = Buffer.concat(
    [...pixels].flatMap((value, at) => cbfStep(value - (pixels[at - 1] ?? 0))),
  );
  const lines = [
    '###CBF: VERSION 1.5\n# Exposure_time 0.5 s\n--CIF-BINARY-FORMAT-SECTION--',
    'conversions="x-CBF_BYTE_OFFSET"',
    `X-Binary-Size: ${data.length}`,
    `X-Binary-Element-Type: "${type[0] === 'u' ? 'un' : ''}signed ${8 * pixels.BYTES_PER_ELEMENT}-bit integer"`,
    ...(hasChecksum ? [`Content-MD5: ${createHash('md5').update(data).digest('base64')}`] : []),
    `X-Binary-Number-of-Elements: ${pixels.length}`,
    `X-Binary-Size-Fastest-Dimension: ${width}`,
    `X-Binary-Size-Second-Dimension: ${height}`,
    '\x0c\x1a\x04\xd5',
  ];
  return Buffer.concat([Buffer.from(lines.join('\r\n'), 'latin1'), data]);
}

export function writeEdf(
  { height, width, type, images },
  { bigEndian, isZipped, lineEnd = '\n' } = {},
) {
  const parts = images.flatMap((pixels) => {
    const data = (isZipped ? deflateSync : Buffer.from)(bytesOf(pixels, bigEndian));
    const entries = {
      ByteOrder: bigEndian ? 'HighByteFirst' : 'LowByteFirst',
      DataType: type.replace('uint', 'Unsigned').replace('int', 'Signed'),
      Dim_1: width,
      Dim_2: height,
      Size: data.length,
      Compression: isZipped ? 'Z' : 'None',
    };
    const lines = Object.entries(entries).map((entry) => `${entry.join(' = ')} ;`);
    return [Buffer.from(['{', ...lines, '}', ''].join(lineEnd)), data];
  });
  return Buffer.concat(parts);
}

export function writeNpy(
  { frames, height, width, type, images },
  { bigEndian, version = 1, fortran } = {},
) {
  const byColumn = fortran && frames === 1;
  const shape = frames === 1 ? [height, width] : [frames, height, width];
  const code = `${bigEndian ? '>' : '<'}${type[0]}${images[0].BYTES_PER_ELEMENT}`;
  const text = `{'descr': '${code}', 'fortran_order': ${byColumn ? 'True' : 'False'}, 'shape': (${shape}), }\n`;
  const ordered = (pixels) =>
    byColumn
      ? pixels.map((_, at) => pixels[(at % height) * width + Math.floor(at / height)])
      : pixels;
  return Buffer.concat([
    Buffer.from(`\x93NUMPY${String.fromCharCode(version)}\0`, 'latin1'),
    viewBytes((version === 1 ? Uint16Array : Uint32Array).of(text.length)),
    Buffer.from(text),
    ...images.map((pixels) => bytesOf(ordered(pixels), bigEndian)),
  ]);
}

function writeFit2d({ height, width, values }) {
  const rowBytes = 4 * Math.ceil(width / 32);
  const bytes = Buffer.alloc(1024 + height * rowBytes);
  bytes.set(viewBytes(Int32Array.of(...Buffer.from('MASK'), width, height)));
  values.forEach((value, at) => {
    const column = at % width;
    bytes[1024 + Math.floor(at / width) * rowBytes + (column >> 3)] |= value << (column % 8);
  });
  return bytes;
}

const filesOf = (stacks, options, write) =>
  fc.tuple(stacks, fc.record(options)).map(([stack, chosen]) => {
    const { frames, height, width, values } = stack;
    return { bytes: write(stack, chosen), holds: { frames, height, width, values } };
  });

const bigEndian = fc.boolean();
const masks = stacksOf(['uint8'], 1).map((stack) => ({
  ...stack,
  values: stack.values.map((value) => value % 2),
}));

/** By format: the bytes of a file, and what it holds. */
export const IMAGE_FILES = {
  TIFF: filesOf(
    stacksOf(TYPES),
    {
      bigEndian,
      isBig: fc.boolean(),
      differences: fc.boolean(),
      compression: oneOf(1, 5, 8, 32773),
      tile: oneOf(undefined, undefined, 16),
      stripRows: oneOf(1, 7, 40, 2 ** 32 - 1),
    },
    writeTiff,
  ),
  CBF: filesOf(
    stacksOf(
      TYPES.filter((type) => /int(8|16|32)/.test(type)),
      1,
    ),
    { hasChecksum: fc.boolean() },
    writeCbf,
  ),
  EDF: filesOf(
    stacksOf(TYPES),
    { bigEndian, isZipped: fc.boolean(), lineEnd: oneOf('\n', '\r\n') },
    writeEdf,
  ),
  NumPy: filesOf(
    stacksOf(TYPES),
    { bigEndian, version: oneOf(1, 2, 3), fortran: fc.boolean() },
    writeNpy,
  ),
  Fit2D: filesOf(masks, {}, writeFit2d),
};
