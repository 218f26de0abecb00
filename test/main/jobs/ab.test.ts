import { describe, expect, test } from 'vitest';
import { fixture, writeText } from '../../support/diffraction.js';
import { queue, succeed } from '../../support/jobs.js';
import { BRIEF, edited, HISTOGRAM, manifest, tutorialShaders } from '../../support/lab.js';

const INTEGRATE = { kernel: 'integrate', a: 'per-pixel-atomics', size: 33 };
const session = (params) => succeed('ab', { ...BRIEF, ...params });
const shader = (code) => writeText('mine.wgsl', code);

async function refusal(params) {
  const outcome = await queue.submit('ab', { ...BRIEF, ...params }).outcome;
  expect(outcome).toMatchObject({ status: 'failed', badInput: true });
  return outcome.error;
}

test.each([
  { clock: 'wall', cache: 'hot' },
  { clock: 'wall', cache: 'flushed' },
  { clock: 'timestamps', cache: 'flushed' },
])('a session runs with %j, and says so', async (conditions) => {
  const { result } = await session({ ...INTEGRATE, b: 'plain-first', ...conditions });
  expect(result.conditions).toEqual({ size: 33, ...conditions });
  expect(result.b.speed.minimum).toBeGreaterThan(1e-4);
});

describe('a wrong kernel gets no verdict', () => {
  const copy = (to) => ({
    kernel: 'copy',
    a: 'vectors',
    size: 64,
    b: shader(
      edited(
        'copy',
        'vectors',
        'copy[itemIndex(thread)] = source[itemIndex(thread)];',
        `let i = itemIndex(thread); ${to}`,
      ),
    ),
  });

  test.each([
    ['copy[i] = 1.001 * source[i];', /is 0.001 from the reference/],
    ['if (i != 5000u) { copy[i] = source[i]; }', /never writes output 20000/],
    [
      'copy[i] = source[i]; if (i == 5000u) { copy[i].y = 0.5; }',
      /output 20001 is 0.5, and should be/,
    ],
    ['copy[i] = bitcast<vec4f>(vec4u(0x7fc00000u + i));', /not a finite number/],
  ])('%s', async (code, fault) => {
    const { result, timings } = await session(copy(code));
    expect(result).toMatchObject({
      verdict: null,
      ratio: null,
      a: { fault: null, speed: null },
      b: { fault: expect.stringMatching(fault) },
    });
    expect(timings).toBeUndefined();
  });

  test('nor does one that leans on what the other side left in its working space', async () => {
    const b = shader(edited('list-pixels', 'count-and-place', 'counts[block] = before;', ''));
    expect(
      (await session({ kernel: 'list-pixels', a: 'count-and-place', b, size: 100 })).result.b.fault,
    ).not.toBeNull();
  });
});

test("the tutorial's mistake is caught, and its mended kernel is right", async () => {
  const { mistaken, mended } = tutorialShaders();
  expect((await session({ ...INTEGRATE, b: shader(mistaken) })).result.b).toMatchObject({
    rerun: 0,
    fault: expect.stringContaining('from the reference'),
  });
  expect((await session({ ...INTEGRATE, b: shader(mended) })).result.b).toMatchObject({
    fault: null,
    error: 0,
  });
});

test('constants, literals and uniforms can be set without a file', async () => {
  const right = await session({
    ...INTEGRATE,
    a: 'plain-first',
    b: 'plain-first:THREADS=64,AHEAD=4',
  });
  expect(right.result.b.fault).toBeNull();
  expect(right.result.b.sourceHash).not.toBe(right.result.a.sourceHash);
  for (const b of ['plain-first:NORM_UNITS=1024', 'plain-first:highest=20']) {
    expect((await session({ ...INTEGRATE, b })).result.b.fault, b).not.toBeNull();
  }
});

describe('a kernel of your own', () => {
  const a = shader(HISTOGRAM);

  test('has A as its reference, and a dispatch that follows its constants', async () => {
    const { result } = await session({ kernel: manifest(), a, b: `${a}:THREADS=8` });
    expect(result).toMatchObject({
      kernel: 'histogram',
      reference: 'A',
      between: 0,
      b: { fault: null },
      conditions: { size: 1000 },
    });
    const short = await session({ kernel: manifest(), a, b: `${a}:count=999` });
    expect(short.result).toMatchObject({ verdict: null, a: { fault: null } });
  });

  test('takes a buffer from a file', async () => {
    const buffers = {
      values: { file: fixture('frames.npy'), type: 'uint32' },
      counts: { type: 'uint32', length: 16 },
    };
    const params = { kernel: manifest({ buffers, size: 252 }), a };
    // The file's first value is 0, and its last is 386.
    const without = (value) =>
      shader(HISTOGRAM.replace('id.x >= count', `id.x >= count || values[id.x] == ${value}`));
    expect((await session({ ...params, b: without(387) })).result.b.fault).toBeNull();
    expect((await session({ ...params, b: without(386) })).result.b.fault).not.toBeNull();
  });

  test('whose runs differ is called a race', async () => {
    const kernel = manifest({ accumulates: false });
    expect((await session({ kernel, a, b: a })).result.a.fault).toMatch(/two runs differ/);
  });

  test('that never ends is stopped, and the queue goes on', async () => {
    const endless = shader(HISTOGRAM.replace('turn < REPEATS', 'values[0] < 99u'));
    expect(await refusal({ kernel: manifest(), a, b: endless, timeout: 2 })).toMatch(
      /mine.wgsl did not finish within 2 s/,
    );
    expect((await session({ kernel: manifest(), a, b: a })).result.b.fault).toBeNull();
  });

  test.each([
    [{ output: 'sums' }, /output: must name one of the buffers/],
    [{ tolerance: undefined }, /tolerance: /],
    [{ dispatch: 'size / LANES' }, /"LANES" is none of size, THREADS/],
    [{ dispatch: [1e6] }, /1000000 x 1 x 1 workgroups/],
    [{ entry: 'start' }, /cannot run.*start/],
    [{ buffers: { counts: { type: 'uint32', length: 16 } } }, /no buffer named values/],
    [{ buffers: { counts: { length: '1e12' } } }, /can have 2 GiB/],
  ])('is refused with %j', async (changes, message) => {
    expect(await refusal({ kernel: manifest(changes), a, b: a })).toMatch(message);
  });
});

test.each([
  [{ kernel: 'frobnicate', b: 'x' }, /no kernel "frobnicate". The kernels are/],
  [{ b: 'fastest' }, /no variant "fastest". Its variants are/],
  [{ b: 'ring-runs:SPEED=11' }, /no constant SPEED. It has .*THREADS/],
  [{ b: 'ring-runs:THREADS' }, /NAME=NUMBER/],
  [{ b: 'ring-runs:THREADS=5000' }, /ring-runs:THREADS=5000 cannot run/],
  [{ b: '/absent.wgsl' }, /Cannot read \/absent.wgsl/],
  [{ b: shader(edited('copy', 'vectors')) }, /is for copy, not for integrate/],
  [{ b: shader('// #include lib/nothing.wgsl\n') }, /includes lib\/nothing.wgsl/],
  [
    { b: shader('\r\nfn main() {\r\n  let x = y;\r\n}') },
    /mine.wgsl:3:11: unresolved value 'y'\n {4}let x = y;\n {12}\^/,
  ],
  [{ b: 'ring-runs', against: 99999 }, /no run 99999/],
  [{ b: 'ring-runs', size: 9000 }, /from 16 to 8192/],
])('%j is refused', async (params, message) => {
  expect(await refusal({ ...INTEGRATE, ...params })).toMatch(message);
});
