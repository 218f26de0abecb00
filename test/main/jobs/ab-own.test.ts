import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sessionText } from '../../../main/jobs/lab/ab/session-text.js';
import { ab } from '../../../main/jobs/lab/ab/schema.js';
import { writeTemplate } from '../../../main/jobs/lab/template.js';
import { writeText } from '../../support/diffraction.js';
import { newFolder, newPath } from '../../support/files.js';
import { queue, succeed } from '../../support/jobs.js';
import { BRIEF, edited, HISTOGRAM, manifest } from '../../support/lab.js';

const COPY = { ...BRIEF, kernel: 'copy', a: 'vectors', b: 'vectors' };

test('each size has its point, and the words say where the sides cross', async () => {
  const { result } = await succeed('ab', { ...COPY, sizes: '32,16,24,16' });
  expect(result.points.map(({ size }) => size)).toEqual([16, 24, 32]);
  expect(result.points[2]).toMatchObject({ ratio: result.ratio, verdict: result.verdict });

  const verdicts = ['slower', 'same', 'faster'];
  const points = result.points.map((point, at) => ({ ...point, verdict: verdicts[at] }));
  const crossing = { ...result, verdict: 'faster', points };
  expect(sessionText(crossing, '').findings.at(-1)).toBe(
    'The sides cross between sizes 16 and 32: B becomes faster.',
  );
  expect(ab.failureOf(crossing, { failOnRegression: true })).toContain('at size 16');
});

test('a sweep ends at the size where a side is wrong', async () => {
  const [a, b] = [HISTOGRAM, HISTOGRAM.replace('>= count', '>= min(count, 500u)')];
  const sides = { a: writeText('a.wgsl', a), b: writeText('b.wgsl', b) };
  const { result } = await succeed('ab', {
    ...BRIEF,
    ...sides,
    kernel: manifest(),
    sizes: '400,600,800',
  });
  expect(result.points.map(({ size, ratio }) => [size, ratio === null])).toEqual([
    [400, false],
    [600, true],
  ]);
  expect([result.verdict, result.sources]).toEqual([null, { a, b }]);
});

test.each([
  [{ sizes: '16,large' }, 'whole numbers'],
  [{ sizes: '16,9000' }, '--sizes must be from 16 to 8192 for copy, not 9000'],
  [{ sizes: '16', size: 32 }, '--sizes does not go with'],
])('%j is refused', async (params, words) => {
  const refusal = async () => {
    throw new Error((await queue.submit('ab', { ...COPY, ...params }).outcome).error);
  };
  await expect(refusal()).rejects.toThrow(words);
});

test('the page of a session keeps names and sources as text', async () => {
  const b = writeText('<i>.wgsl', `${edited('copy', 'vectors')}// </pre><script>\n`);
  const out = newPath('s.html');
  const { result } = await succeed('ab', { ...COPY, b, size: 16, out });
  const page = readFileSync(out, 'utf8');
  expect(page).toContain('&lt;/pre&gt;&lt;script&gt;');
  expect(page).not.toMatch(/<script|<i>/);
  expect(page.match(/<circle/g)).toHaveLength(4 * result.blocks);
});

test('the template is right as it is, and writes over nothing', async () => {
  const folder = newFolder();
  const [kernel, a, b] = await writeTemplate(join(folder, 'mine'));
  const { result } = await succeed('ab', { ...BRIEF, kernel, a, b: `${b}:THREADS=8`, size: 1001 });
  expect([result.between, result.b.fault]).toEqual([0, null]);

  writeFileSync(join(folder, 'next-b.wgsl'), 'mine');
  await expect(writeTemplate(join(folder, 'next.json'))).rejects.toThrow('next-b.wgsl exists');
  expect(existsSync(join(folder, 'next.json'))).toBe(false);
});

test('valid declarations that the reflection library refuses are timed', async () => {
  const unusual = `diagnostic(off, derivative_uniformity,);
    @id(1 + 2) override UNUSED = 1u;
    struct Padded { @align(2 * 8) value: u32 }
    var<workgroup> tile: array<array<u32, 4>, 4,>;
    alias Count = Whole;
    alias Whole = u32;
    ${HISTOGRAM.replace('read_write>', 'read_write,>').replace('count: u32', 'count: Count')}`;
  const sides = { a: writeText('a.wgsl', HISTOGRAM), b: writeText('b.wgsl', unusual) };
  const { result } = await succeed('ab', { ...BRIEF, ...sides, kernel: manifest() });
  expect([result.between, result.b.fault]).toEqual([0, null]);
});

test("attributes may hold arithmetic, and a dispatch's workgroup is as its constants make it", async () => {
  const code = `const FIRST = 1;
    struct Uniforms { size: u32, @align(2 * 8) @size(max(4, 8)) count: u32 }
    var<workgroup> tile: array<u32, 3 * THREADS>;
    ${HISTOGRAM}`
    .replace('@binding(2)', '@binding(FIRST + 1)')
    .replace('count: u32;', 'uniforms: Uniforms;')
    .replace('if (id.x >= count)', 'tile[0] = 1u; if (id.x >= uniforms.count)')
    .replace('(THREADS) fn', '(min(THREADS << 1, 999) / 2, 1,) /* fn main { */ fn');
  const sides = { a: writeText('a.wgsl', HISTOGRAM), b: `${writeText('b.wgsl', code)}:THREADS=20` };
  const { result } = await succeed('ab', { ...BRIEF, ...sides, kernel: manifest() });
  expect([result.between, result.b.fault]).toEqual([0, null]);
  expect([...result.a.dispatches, ...result.b.dispatches]).toMatchObject([
    { shader: 'a.wgsl', workgroups: 16, workgroupSize: [64, 1, 1], workgroupBytes: 0 },
    { shader: 'b.wgsl', workgroups: 50, workgroupSize: [20, 1, 1], workgroupBytes: 240 },
  ]);
});
