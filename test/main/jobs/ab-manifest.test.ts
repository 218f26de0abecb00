// A kernel of one's own gets the buffers and constants that were asked for, or the user is told.
import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { viewBytes } from '../../../main/common/samples.js';
import { sessionText } from '../../../main/jobs/lab/ab/session-text.js';
import { writeText } from '../../support/diffraction.js';
import { saying } from '../../support/faulty-frames.js';
import { newPath, writeHdf5 } from '../../support/files.js';
import { queue, succeed } from '../../support/jobs.js';
import { BRIEF, edited } from '../../support/lab.js';

const SIZE = 64;

/** Sets each y to an expression, after some statements. */
function shader(name, value, { x = 'f32', y = 'f32', head = '', first = '' } = {}) {
  const code = `${head}
    override THREADS = 16;
    @group(0) @binding(0) var<uniform> count: u32;
    @group(0) @binding(1) var<storage, read_write> x: array<${x}>;
    @group(0) @binding(2) var<storage, read_write> y: array<${y}>;
    @compute @workgroup_size(THREADS) fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.x;
      if (i >= count) { return; }
      let given = x[i];
      ${first}
      y[i] = ${value};
    }`;
  return writeText(`${name}.wgsl`, code);
}

function manifest({ x = { length: 'size', range: [1, 2] }, y = {}, constants = {} } = {}) {
  const written = {
    size: SIZE,
    constants: { THREADS: 16, count: 'size', ...constants },
    buffers: { x, y: { length: 'size', ...y } },
    output: 'y',
    dispatch: 'size / THREADS',
    tolerance: 0,
  };
  return writeText('own.json', JSON.stringify(written));
}

function npy(Type, code, value, shape = '8, 8') {
  const text = `{'descr': '<${code}', 'fortran_order': False, 'shape': (${shape}), }\n`;
  const parts = [
    Buffer.from('\x93NUMPY\x01\0', 'latin1'),
    viewBytes(Uint16Array.of(text.length)),
    Buffer.from(text),
    viewBytes(new Type(SIZE).fill(value)),
  ];
  const path = newPath('x.npy');
  writeFileSync(path, Buffer.concat(parts));
  return path;
}

const attempt = (kind, params) => queue.submit(kind, { ...BRIEF, ...params }).outcome;

async function session(kernel, a, b, more = {}) {
  const { result, notices } = await succeed('ab', { ...BRIEF, kernel, a, b, ...more });
  return { ...result, faults: [result.a.fault, result.b.fault], notices };
}

const RIGHT = { faults: [null, null], notices: [] };
const copy = shader('copy', 'given');
const WORDS = { x: 'u32', y: 'u32' };
const copyWords = shader('words', 'given', WORDS);
const INTEGERS = { type: 'uint32' };

describe('a buffer from a file', () => {
  test.each([
    ['uint16', npy(Uint16Array, 'u2', 100)],
    ['int32', npy(Int32Array, 'i4', 100)],
    ['a list', npy(Float64Array, 'f8', 100, '64,')],
  ])('of %s becomes the floats that the shader declares', async (_, file) => {
    const kernel = manifest({ x: { file } });
    expect(await session(kernel, copy, shader('b', '100.0'))).toMatchObject(RIGHT);
  });

  test.each([INTEGERS, {}])('of int64 keeps its digits with %j', async (type) => {
    const x = { file: npy(BigInt64Array, 'i8', 16777217n), ...type };
    const b = shader('b', '16777217u', WORDS);
    expect(await session(manifest({ x, y: INTEGERS }), copyWords, b)).toMatchObject(RIGHT);
  });

  test('tells of values that its type or its reader changes', async () => {
    const data = { data: new BigInt64Array(SIZE).fill(16777217n), shape: [8, 8] };
    for (const [file, words] of [
      [npy(Float32Array, 'f4', 1.5), /changes 64 of the values .* 1.5 becomes 1\./],
      [writeHdf5(newPath('x.h5'), { data }), /may have lost digits/],
    ]) {
      const kernel = manifest({ x: { file, ...INTEGERS }, y: INTEGERS });
      expect((await session(kernel, copyWords, copyWords)).notices).toEqual(saying(words));
    }
  });

  test.each([
    [{ type: 'uint16' }, []],
    [{}, [/words.wgsl .* gets 2 values in each/, /b.wgsl .* gets 2/]],
  ])('of 16 bits stays packed with %j', async (type, words) => {
    const kernel = manifest({ x: { file: npy(Uint16Array, 'u2', 1), ...type }, y: INTEGERS });
    const b = shader('b', '0x10001u', WORDS);
    const found = await session(kernel, copyWords, b, { size: SIZE / 2 });
    expect(found).toMatchObject({ ...RIGHT, notices: saying(...words) });
  });

  test('is not outgrown without a word', async () => {
    const file = npy(Float32Array, 'f4', 1);
    const sizes = '32,64,128';
    const { notices } = await session(manifest({ x: { file } }), copy, copy, { sizes });
    expect(notices).toEqual(saying(/x has 64 values .* at size 128 .* "length"/));
    const kernel = manifest({ x: { file, length: 'size' } });
    const { error } = await attempt('ab', { kernel, a: copy, b: copy, sizes });
    expect(error).toMatch(/has 64 values, but its "length" is 128 at size 128/);
    expect(await session(kernel, copy, shader('b', '1.0'), { size: 32 })).toMatchObject(RIGHT);
  });
});

test('integers that a shader takes for floats are refused, unless it only moves or casts them', async () => {
  const x = { length: 'size', ...INTEGERS };
  const { error } = await attempt('ab', { kernel: manifest({ x }), a: copy, b: copy });
  expect(error).toMatch(/x is uint32, but .*copy.wgsl declares it as f32.*"type": "float32"/);
  const moved = await session(manifest({ x, y: INTEGERS }), copy, copy);
  expect(moved.notices).toEqual(saying(/x is uint32/, /y is uint32/));
  const cast = shader('cast', 'f32(bitcast<u32>(given))');
  expect(await session(manifest({ x }), cast, cast)).toMatchObject(RIGHT);
});

describe('a constant', () => {
  const scaled = shader('scaled', 'given * GAIN', { head: 'const GAIN = 2.0;' });

  test.each([
    '/* /* nested */\nconst GAIN = 5.0;\n*/',
    'fn other() -> f32 {\nconst GAIN = 5.0;\nreturn GAIN; }',
  ])('is set where it is declared, and not in %j', async (before) => {
    const b = shader('b', 'given * GAIN', { head: `${before}\nconst GAIN = 3.0;` });
    expect(await session(manifest(), scaled, `${b}:GAIN=2`)).toMatchObject(RIGHT);
  });

  test.each([
    [{ GAIN: 2 }, '', []],
    [{ GAIN: 3 }, '', [/keeps its const GAIN = 2.0, although the manifest has 3/]],
    [{ count: 'size + 0.5' }, '', [/count is of type u32, which cannot hold 64.5, and makes 64/]],
    [{ SPARE: 1 }, ':SPARE=2', [/setting SPARE has no effect/]],
    [{}, ':count=-1', [/cannot hold -1, and makes 4294967295/]],
  ])('of %j, with "%s", is as it is said to be', async (constants, settings, words) => {
    const found = await session(manifest({ constants }), scaled, scaled + settings);
    expect(found).toMatchObject({ ...RIGHT, notices: saying(...words) });
  });

  test.each([
    ['size=32', /both sides have one size, which --size sets/],
    ['THREADS=16.5', /THREADS is of type i32, which cannot hold 16.5/],
    ['count=1e10', /count is of type u32, which cannot hold 10000000000/],
  ])('%s is refused', async (setting, words) => {
    const outcome = await attempt('ab', { kernel: manifest(), a: copy, b: `${copy}:${setting}` });
    expect(outcome).toMatchObject({ badInput: true, error: expect.stringMatching(words) });
  });

  test("of a side is not dropped for a grid's without a word", async () => {
    const sides = { a: copy, b: [`${copy}:THREADS=4`] };
    const { notices } = await attempt('grid', {
      kernel: manifest(),
      ...sides,
      constants: 'THREADS=8',
    });
    expect(notices).toEqual(saying(/--constants replaces the THREADS=4 of copy.wgsl:THREADS=4/));
  });
});

describe('a side that changes its input', () => {
  const erasing = shader('erasing', 'given', { first: 'x[i] = 0.0;' });

  test('is named, and the other is not blamed', async () => {
    expect(await session(manifest(), erasing, copy)).toMatchObject({
      faults: [expect.stringMatching(/two runs differ .* changes its input x/), null],
      notices: saying(/^erasing.wgsl changes its input x/),
    });
  });

  test('spoils no later contender of a grid', async () => {
    const { result } = await attempt('grid', { kernel: manifest(), a: copy, b: [erasing, copy] });
    expect(result.contenders.map(({ standing }) => standing)).toEqual(['wrong', 'winner']);
    expect(result.winner.label).toBe('copy.wgsl');
  });

  test('gets no notice if the variant that it stands in for does the same', async () => {
    const b = writeText('b.wgsl', edited('correct', 'per-pixel'));
    expect(await session('correct', 'per-pixel', b, { size: 16 })).toMatchObject(RIGHT);
  });

  test('is timed if that is only its working space', async () => {
    const working = shader('working', 'x[i]', { first: 'x[i] = 3.0;' });
    const found = await session(manifest(), working, shader('b', '3.0'));
    expect(found).toMatchObject({ faults: [null, null], notices: saying(/working space/) });
    expect(found.ratio).toBeGreaterThan(0);
  });
});

test('a difference that is no number is put in plain words', async () => {
  const found = await session(manifest(), copy, shader('b', 'given / (given - x[i])'));
  expect(sessionText(found, '').findings[0]).toMatch(/^The relative difference of B from A is not/);
});
