// Bad frames and a changing beam.
import { writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { discs, discScan, exchangeOf, randomOf, times } from '../support/faulty-scans.js';
import { newPath, withHdf5, writeTiff } from '../support/files.js';
import { reconstruct, refusal, succeed } from '../support/jobs.js';
import { against, joined, nexusOf } from '../support/planned.js';
import { evenDegrees } from '../support/scans.js';

const scan = discScan();
const { center } = scan;
/** What noise alone makes of two scans of the same sample. */
const NOISE = 0.05;
let clean;
beforeAll(async () => {
  clean = await reconstruct({ input: exchangeOf(scan), center });
});

const withBeam = (beamOf, more = {}) => discScan({ gain: beamOf, ...more });

test('a clean scan raises no notice, and checking changes none of its bits', async () => {
  const input = exchangeOf(scan);
  const checked = await reconstruct({ input, center });
  const unchecked = await reconstruct({
    input,
    center,
    keep: 'all',
    normalize: 'none',
    tilt: 0,
    jitter: 'ignore',
  });
  expect([checked.notices, (await reconstruct({ input })).notices]).toEqual([[], []]);
  expect(checked.values).toEqual(unchecked.values);
});

describe('frames at fault are named and left out, unless they are kept', () => {
  const blank = withBeam((frame) => Number(frame < 40 || frame > 41));
  const dim = withBeam((frame) => (frame === 7 ? 0.3 : 1), {
    sample: discs(96, { radius: 90, count: 90 }),
  });
  test.each([
    [
      'projections',
      () => exchangeOf(blank),
      /2 projections .*no beam\): 40, 41\. --keep 40:42/,
      '40:42',
    ],
    [
      'darks',
      () => exchangeOf(scan, { data_dark: scan.empty(1, 1, ...times(8, 0)) }),
      /2 darks .*shutter.*: 0, 1\./,
      'd0:2',
    ],
    [
      'flats',
      () => exchangeOf(scan, { data_white: scan.empty(...times(7, 0), 1, 1, 1) }),
      /7 flats .*no beam\): 0 to 6/,
      'f0:7',
    ],
    [
      'a dim flat',
      () => exchangeOf(scan, { data_white: scan.empty(1, 0.2, 1, 1, 1) }),
      /1 flat .*dimmer/,
      'f1',
    ],
  ])('%s', async (_, write, notice, keep) => {
    const input = write();
    const mended = await against(clean, { input, center });
    expect(mended.notices).toEqual([expect.stringMatching(notice)]);
    expect(mended.error).toBeLessThan(NOISE);
    const kept = await against(clean, { input, center, keep, normalize: 'none', pad: 'zero' });
    expect(kept.notices.join()).not.toMatch(/Left out/);
    expect(kept.error).toBeGreaterThan(2 * NOISE);
  });

  test('a dim projection where there is no air', async () => {
    const { notices } = await reconstruct({ input: exchangeOf(dim), center });
    expect(notices).toEqual([expect.stringMatching(/1 projection .*dimmer.*: 7\./)]);
  });
});

test('flats that all lack the beam are refused', async () => {
  const input = exchangeOf(scan, { data_white: scan.empty(0, 0, 0) });
  expect(await refusal({ input })).toMatch(/flats .* show no beam.*--flats/);
});

test('the account is in the result, the metadata and inspect', async () => {
  const input = exchangeOf(withBeam((frame) => Number(frame !== 3)));
  const out = newPath('volume.h5');
  const { result } = await succeed('reconstruct', { input, out });
  const fact = { name: 'projections left out', value: '3', origin: 'inferred', source: 'no beam' };
  expect(result.facts).toContainEqual(fact);
  const { account } = JSON.parse(
    withHdf5(out, (file) => file.get('entry/reconstruction/parameters/json').value),
  );
  expect(account).toEqual({
    facts: result.facts,
    notices: [expect.stringContaining('Left out 1 projection')],
  });

  const inspected = (await succeed('inspect', { input, exclude: 'f2' })).result;
  expect(inspected.facts).toContainEqual(fact);
  expect(inspected.scan.frames.filter(({ role }) => role === 'left out')).toMatchObject([
    { stored: 'flat', index: 2, reason: 'excluded' },
    { stored: 'projection', index: 3, angle: 6, mean: expect.closeTo(100, -1) },
  ]);
});

test('--projections, --exclude and --columns give what a file of just those would', async () => {
  const isKept = (frame) => frame >= 2 && frame < 88 && frame !== 9 && frame !== 10;
  const cut = ({ data, shape }, keeps = () => true) => ({
    data: data.filter((_, at) => at % 96 >= 6 && at % 96 < 92 && keeps(Math.floor(at / 192))),
    shape: [times(shape[0], 0).filter((_, frame) => keeps(frame)).length, 2, 86],
  });
  const [data_white, data_dark] = [scan.empty(1, 1), scan.empty(0, 0)];
  const expected = await reconstruct({
    center: center - 6,
    input: exchangeOf(scan, {
      data: cut({ data: scan.counts, shape: scan.shape }, isKept),
      data_white: cut(data_white),
      data_dark: cut(data_dark),
      theta: Float64Array.from(scan.degrees.filter((_, frame) => isKept(frame))),
    }),
  });
  const options = {
    input: exchangeOf(scan, { data_white, data_dark }),
    projections: '2:88',
    exclude: '9:11',
    columns: '6:92',
  };
  expect((await against(expected, { ...options, center })).error).toBeLessThan(1e-5);
  expect((await succeed('center', { ...options, projections: '0:' })).result.center).toBeCloseTo(
    center,
    0,
  );
});

test.each([
  [{ projections: '0:91' }, /--projections 0:91 is outside the 90/],
  [{ exclude: 'f10' }, /--exclude f10 is no range within the 10 flats/],
  [{ exclude: '1:' }, /Only 1 of the 90/],
  [{ columns: '90:200' }, /--columns 90:200 must keep/],
  [{ columns: '60:', center: 50 }, /outside the columns 60 to 95/],
  [{ asFlats: '0:3', asDarks: '2' }, /both name 2/],
  [{ air: '90:100' }, /--air 90:100 is outside/],
  [{ normalize: 'monitor' }, /--normalize monitor needs/],
  [{ search: '100:120' }, /--search 100:120 is outside/],
  [{ turn: 1 }, /--turn 1 is outside the 1 turn/],
])('%o is refused', async (options, message) => {
  expect(await refusal({ input: exchangeOf(scan), ...options })).toMatch(message);
});

test('flats and darks among the projections of a bare stack are found', async () => {
  const counts = joined(scan.empty(0, 0, 0, 1, 1, 1, 1).data, scan.counts, scan.empty(1, 1).data);
  const params = {
    input: writeTiff(newPath('all.tif'), counts, [99, 2, 96]),
    angles: '0:178',
    center,
  };
  const found = await against(clean, params);
  expect(found.notices).toEqual([
    expect.stringMatching(/Frames 3 to 6, 97, 98 .* flats, and frames 0, 1, 2 as its darks/),
  ]);
  expect(found.error).toBeLessThan(NOISE);
  const typed = await reconstruct({ ...params, asDarks: '0:3', asFlats: '3:7,97:' });
  expect([typed.notices, typed.values]).toEqual([[], found.values]);
});

describe('a changing beam', () => {
  const random = randomOf(5);
  const beams = evenDegrees(90, 0.25).map((fall) => (1 - fall) * (1 + 0.05 * random.normal()));
  const list = (values, first = 1) => Float64Array.from([...times(10, first), ...values]);
  // Padding with edge values would hide most of a wrong level.
  const zero = { center, pad: 'zero' };
  const wandering = withBeam((frame) => beams[frame]);
  const longer = withBeam(() => 2);
  test.each([
    ['the monitor', () => nexusOf(wandering, { 'control/data': list(beams) })],
    [
      'the exposure times',
      () => nexusOf(longer, { 'instrument/detector/count_time': list(times(90, 2)) }),
    ],
    [
      'the monitor and the exposure times',
      () =>
        nexusOf(
          withBeam((frame) => 2 * beams[frame]),
          { 'control/data': list(beams), 'instrument/detector/count_time': list(times(90, 2)) },
        ),
    ],
    [
      'the monitor',
      () =>
        nexusOf(longer, {
          'control/data': list(times(90, 2)),
          'instrument/detector/count_time': list(times(90, 2)),
        }),
    ],
    ['the air', () => nexusOf(wandering)],
  ])('is normalised by %s', async (name, write) => {
    const input = write();
    const expected = await reconstruct({ input: exchangeOf(scan), ...zero });
    const mended = await against(expected, { input, ...zero });
    expect(mended.notices).toEqual([expect.stringContaining(`normalised by ${name}.`)]);
    expect(mended.error).toBeLessThan(NOISE);
    expect((await against(expected, { input, ...zero, normalize: 'none' })).error).toBeGreaterThan(
      2 * NOISE,
    );
  });

  test('is normalised by a list or by columns that are named', async () => {
    const expected = await reconstruct({ input: exchangeOf(scan), ...zero });
    const monitor = newPath('monitor.txt');
    writeFileSync(monitor, list(beams).join('\n'));
    for (const options of [{ monitor }, { air: '0:8' }]) {
      const mended = await against(expected, { input: nexusOf(wandering), ...zero, ...options });
      expect([mended.notices, mended.error < NOISE]).toEqual([[], true]);
    }
  });

  test('is not normalised by a monitor that the frames contradict', async () => {
    const outcome = await against(clean, {
      input: nexusOf(scan, { 'control/data': list(beams) }),
      center,
    });
    expect(outcome.notices).toEqual([expect.stringContaining('do not bear out the monitor')]);
    expect(outcome.error).toBeLessThan(NOISE);
  });
});
