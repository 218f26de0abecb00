// Grids, tunings, the compiler's output and imports. Verdicts are by the scripted clock.
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { saveTunings } from '../../main/device/tunings.js';
import { History } from '../../main/history/history.js';
import { parseAxes } from '../../main/jobs/lab/grid/axes.js';
import { importSession } from '../../main/jobs/lab/ab/session-import.js';
import { beambench, beambenchJson, start } from '../support/command.js';
import { writeFrames, writePoni, writeText } from '../support/diffraction.js';
import { newFolder, newPath } from '../support/files.js';
import { history, refusal, succeed, toCsv } from '../support/jobs.js';
import { BRIEF, edited, HISTOGRAM, manifest, SCRIPTED_CLOCK, slowed } from '../support/lab.js';

Object.assign(process.env, SCRIPTED_CLOCK);

const TIMING = { warmUp: 0, timeLimit: 0.5, clock: 'wall' };
const INTEGRATE = { kernel: 'integrate', a: 'plain-first', b: 'plain-first', size: 32, ...TIMING };

test.each([
  ['A=1,2,B=3', { A: [1, 2], B: [3] }],
  [' A = 1, 2, 2; B=true,false ', { A: [1, 2], B: [1, 0] }],
  ['A=-0.5 1e3', { A: [-0.5, 1000] }],
  ...['1,2', 'A=', 'A=1,A=2', 'A=1,x', 'A=1..4', ','].map((text) => [text, undefined]),
])('the grid "%s" is %j', (text, expected) => {
  const axes = parseAxes(text);
  expect(axes && Object.fromEntries(axes.map(({ name, values }) => [name, values]))).toEqual(
    expected,
  );
});

test('a grid leaves out what is wrong or cannot run, drops the slow, and times its winner anew', async () => {
  const [a, slow] = ['a.wgsl', '=slow.wgsl'].map((name) => writeText(name, slowed(HISTOGRAM)));
  const quick = writeText('quick.wgsl', HISTOGRAM.replace('% 16u], 1u', '% 16u], REPEATS'));
  const params = {
    kernel: manifest(),
    a,
    b: [slow, quick],
    constants: 'THREADS=32,4096,REPEATS=1,2',
  };
  const out = newPath('grid.csv');
  const { result, run } = await succeed('grid', { ...params, ...TIMING, out });
  expect(result.contenders.map(({ standing }) => standing).join(' ')).toBe(
    'dropped dropped failed failed winner wrong failed failed',
  );
  expect(result.contenders[0]).toMatchObject({ blocks: 6, ratio: expect.closeTo(1, 1) });
  expect(result.winner).toMatchObject({
    label: 'quick.wgsl:THREADS=32,REPEATS=1',
    verdict: 'faster',
    ratio: expect.closeTo(4, 1),
  });
  expect(await history.timingsOf(run)).toMatchObject([
    { sides: { B: { label: result.winner.label } } },
  ]);
  expect(readFileSync(out, 'utf8').split('\n')[1]).toMatch(
    /^"'=slow.wgsl:THREADS=32,REPEATS=1",32,1,dropped,/,
  );

  const page = newPath('grid.html');
  await succeed('grid', { ...params, ...TIMING, out: page });
  expect(readFileSync(page, 'utf8').match(/<td style/g)).toHaveLength(8);
});

test('a grid with no right contender ends with status 1', async () => {
  const { status, stdout } = await beambench(
    'grid',
    'integrate',
    'plain-first',
    'queued',
    '--constants',
    'TREADS=1,2',
  );
  expect([status, stdout]).toEqual([1, expect.stringContaining('there is no constant TREADS')]);
});

test.each([
  [{ constants: 'AHEAD=1,2', keep: true }, /may set only THREADS=32,64/],
  [{ constants: 'THREADS=33', keep: true }, /THREADS=33 cannot be kept/],
  [{ b: writeText('mine.wgsl', edited('integrate', 'queued')), keep: true }, /own variants/],
  [{ a: 'plain-first:BINS=2' }, /baseline plain-first:BINS=2 is wrong/],
])('the grid %j is refused', async (params, words) => {
  expect(await refusal({ ...INTEGRATE, ...params }, 'grid', 'grid.csv')).toMatch(words);
});

test('a winner is kept only if it beats what jobs use, and they then give the same bits', async () => {
  const shape = { height: 40, width: 40 };
  const input = writeFrames(Uint16Array, 2, shape, (...place) => (7 * place[1] + place[0]) % 90);
  const integrate = async () => {
    const { kernelTimes, out } = await toCsv('integrate', {
      input,
      poni: writePoni(shape),
      bins: 9,
    });
    return [kernelTimes[0].variant, readFileSync(out, 'utf8')];
  };
  const [, untuned] = await integrate();
  const even = await succeed('grid', { ...INTEGRATE, constants: 'THREADS=64', keep: true });
  expect(even.result.tuning.tried).toMatchObject({ isKept: false, verdict: 'same' });
  expect(await integrate()).toEqual(['plain-first', untuned]);

  const words =
    'grid integrate plain-first queued --size 32 --clock wall --warm-up 0 --keep --constants THREADS=32,64,128';
  const env = { SCRIPTED_FASTER_WITH: '"THREADS":64' };
  expect((await start(words.split(' '), { env }).done).stdout).toContain(
    'now use queued:THREADS=64',
  );
  expect(await integrate()).toEqual(['queued:THREADS=64', untuned]);

  const constants = { THREADS: 4096, BINS: 1 };
  await saveTunings(even.device, [{ kernel: 'integrate', size: 32, variant: 'queued', constants }]);
  expect(await integrate()).toEqual(['queued', untuned]);
});

test('compile gives each message its place', async () => {
  const file = writeText('bad.wgsl', '// #include lib/grid.wgsl\r\nfn f() { let a = b; }\r\n');
  const { status, stdout } = await beambench('compile', 'copy', file);
  expect([status, stdout]).toEqual([1, "bad.wgsl:2:18: error: unresolved value 'b'\n"]);
});

test("a card's clocks come from the vendor's tool, by its name", async () => {
  const { device } = await succeed('ab', { ...INTEGRATE, ...BRIEF });
  const folder = newFolder();
  const rows = [
    'Another card, 00000000:01:00.0, 1, 2, 3, 4, 5, 0x0000000000000000',
    `${device.name}, 00000000:02:00.0, 1410, 1980, 2619, 81, [N/A], 0x0000000000000024`,
  ];
  writeFileSync(join(folder, 'nvidia-smi'), `#!/bin/sh\necho '${rows.join('\n')}'\n`, {
    mode: 0o755,
  });
  const env = { PATH: folder + delimiter + process.env.PATH };
  const { stdout } = await start('ab copy vectors vectors --time-limit 0.1'.split(' '), { env })
    .done;
  expect(stdout).toContain(
    'cores at 1410 of 1980 MHz, memory at 2619 MHz, 81 °C, held down by the power cap and heat.',
  );
});

test.each(['html', 'json'])(
  'a session comes whole through .%s into another history, once',
  async (ending) => {
    const b = writeText(
      'b.wgsl',
      `${edited('copy', 'vectors')}// </template> &lt; <template id="session">\n`,
    );
    const out = newPath(`session.${ending}`);
    const { run } = await succeed('ab', {
      kernel: 'copy',
      a: 'vectors',
      b,
      sizes: '16,32',
      out,
      ...TIMING,
    });
    const other = new History(newPath('history.sqlite'));
    expect(await importSession(other, out)).toEqual({ run: 1, isNew: true });
    expect(await importSession(other, out)).toEqual({ run: 1, isNew: false });
    const [own, imported] = [await history.find(run), await other.find(1)];
    expect([imported.result, imported.device]).toEqual([own.result, own.device]);
    expect(await other.timingsOf(1)).toEqual((await history.timingsOf(run)).slice(-1));
    expect(await other.timesOf('copy')).toMatchObject([
      { label: 'vectors', milliseconds: expect.closeTo(own.result.a.speed.median, 9) },
      { label: 'b.wgsl', input: 'size 32, clock wall, cache hot' },
    ]);

    const text = readFileSync(out, 'utf8');
    for (const damaged of [
      text.slice(0, -200),
      text.replace(/(ratio\S*:) [\d.]+/, '$1 []'),
      'a,b',
    ]) {
      writeFileSync(out, damaged);
      await expect(importSession(other, out)).rejects.toThrow(/is not (a session|JSON)/);
    }
    expect(await other.list(9)).toHaveLength(1);
  },
);

test.each([
  ['queued:THREADS=4096', 1, 'exceeds the maximum'],
  ['queued:TREADS=8', 2, 'no constant TREADS'],
  [writeText('other.wgsl', '@compute @workgroup_size(1) fn other() {}'), 1, 'Entry point'],
])('compile does not pass %s', async (side, expected, words) => {
  const { status, stdout, stderr } = await beambench('compile', 'integrate', side);
  expect([status, stdout + stderr]).toEqual([expected, expect.stringContaining(words)]);
});

test('files of one name race each other, one that is given twice runs once, and repeated flags add up', async () => {
  const [one, other] = [0, 1].map(() => writeText('same.wgsl', HISTOGRAM));
  const { contenders } = await beambenchJson(
    ...['grid', manifest(), one, one, other, one, '--clock', 'wall', '--time-limit', 0.01],
    ...['--constants', 'THREADS=32', '--constants', 'REPEATS=1'],
  );
  expect(contenders.map(({ label }) => label)).toEqual(
    [one, other].map((path) => `${path}:THREADS=32,REPEATS=1`),
  );
});

test('a manifest of the same name with other values is not compared with an earlier session', async () => {
  const a = writeText('a.wgsl', HISTOGRAM);
  const { run } = await succeed('ab', { kernel: manifest(), a, b: a, ...TIMING });
  const buffers = {
    values: { type: 'uint32', length: 'size', range: [0, 2] },
    counts: { type: 'uint32', length: 16 },
  };
  const params = { kernel: manifest({ buffers }), a, b: a, against: run, ...TIMING };
  expect(await refusal(params, 'ab', 's.csv')).toMatch(
    /had size 1000, values .* has size 1000, values/,
  );
});
