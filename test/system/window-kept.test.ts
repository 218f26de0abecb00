// What the window keeps through a restart or an upgrade, and its layout.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { translation } from '../../gpu/features/fit/matrix.js';
import { identityOf } from '../../main/system/processes.js';
import { beambenchJson } from '../support/command.js';
import { readCsv, writePoni } from '../support/diffraction.js';
import { discScan, exchangeOf } from '../support/faulty-scans.js';
import { view, writeStack } from '../support/features.js';
import { newFolder, newPath } from '../support/files.js';
import { integrated, near, series, shape } from '../support/ring-frames.js';
import { openWindow } from '../support/window.js';

test('the matches follow Frames and give the homography, and results outlast a restart', async () => {
  const size = { width: 160, height: 112 };
  const stack = writeStack(
    [0, 1, 3, 6].map((step) => view(size, { move: translation(2 * step, 0), seed: step })),
    size,
  );
  const [crystal, home] = [newPath('crystal.h5'), newFolder()];
  await beambenchJson('sample', 'crystal', '--out', crystal, '--size', 100, '--frames', 3);
  const first = await openWindow({ BEAMBENCH_HOME: home });
  await first.open(stack, 'Images');
  await first.field('method').selectOption('orb');
  await first.field('frames').fill('2:4');
  const options = [
    '--method',
    'orb',
    '--model',
    'shift',
    '--frame-a',
    2,
    '--frame-b',
    3,
    '--max-features',
    2000,
  ];
  const { homography } = await beambenchJson(
    'match',
    stack,
    stack,
    '--out',
    newPath('m.csv'),
    ...options,
  );
  expect(homography[0][2]).toBeCloseTo(6, 0);
  expect(await first.curves('Homography')).toEqual(
    [0, 1, 2].map((at) => near(homography.map((row) => row[at]))),
  );
  await first.click('Align all frames');
  const drift = await first.curves('Drift');

  await first.open(crystal);
  await first.click('Spots');
  await first.click('Find spots in all frames');
  const { perFrame } = await beambenchJson('spots', crystal, '--out', newPath('s.csv'));
  const counts = [[0, 1, 2], perFrame.map(({ spots }) => spots)];
  expect(await first.curves('Spots a frame')).toEqual(counts);
  await first.click('Kernel lab');
  await first.page.getByLabel('Kernel', { exact: true }).selectOption('copy');
  await first.field('timeLimit').fill('0.5');
  await first.click('Compare');
  await first.ready('Verdict');
  const verdict = await first.panel('Verdict').locator('.contents').textContent();
  await expect
    .poll(() => readFileSync(join(home, 'workbench/state.json'), 'utf8'))
    .toContain('"lab.session":{"run"');
  first.server.child.kill();
  await first.server.done;

  const { click, panel, ready, curves, field, standing } = await openWindow({
    BEAMBENCH_HOME: home,
  });
  await ready('Verdict');
  expect([await panel('Verdict').locator('.contents').textContent(), await standing()]).toEqual([
    verdict,
    'run 3',
  ]);
  await click('Alignment');
  expect(await curves('Drift')).toEqual(drift);
  await click('Diffraction');
  expect([await curves('Spots a frame'), await standing()]).toEqual([
    counts,
    'crystal_spots.csv, run 2',
  ]);
  await field('flipRows').check();
  expect(await standing()).toContain('“Flip rows” has changed');
});

test("the first release's state and queue open whole", async () => {
  const [home, scan, [frames]] = [newFolder(), exchangeOf(discScan({ width: 32 })), series(1)];
  const [volume, profiles, queued, poni] = [
    newPath('v.tif'),
    newPath('p.h5'),
    newPath('q.csv'),
    writePoni(shape),
  ];
  await beambenchJson('reconstruct', scan, '--out', volume);
  await beambenchJson('integrate', frames, '--poni', poni, '--out', profiles);
  mkdirSync(join(home, 'workbench'));
  const state = {
    workspace: 'tomography',
    theme: 'dark',
    recent: [scan],
    'tomography.params': { input: scan, out: volume, center: '15', angles: '0:178' },
    'tomography.step': 'volume',
    'tomography.volume': { path: volume },
    'tomography.sweep': { sweep: '14:16' },
    'diffraction.params': { input: [frames], poni, bins: '12', out: profiles },
    'diffraction.spots': { threshold: '9' },
    'diffraction.task': 'spots',
    'diffraction.step': 'sweep',
    'diffraction.profiles': { path: profiles },
    'features.stack': { input: [volume], reference: '1' },
    'features.pair': { a: frames, ratio: '0.7' },
    'features.task': 'match',
  };
  writeFileSync(join(home, 'workbench/state.json'), JSON.stringify(state));
  const jobs = [
    { kind: 'integrate', params: { input: [frames], poni, out: queued }, hadStarted: false },
  ];
  const owner = { ...identityOf(process.pid), pid: spawnSync('true').pid };
  writeFileSync(join(home, 'workbench/queue-0a.json'), JSON.stringify({ format: 1, owner, jobs }));
  const { page, click, field, ready, open } = await openWindow({ BEAMBENCH_HOME: home });
  await page.locator('.status [data-status=done]').waitFor();
  expect(readCsv(queued)).toEqual(await integrated(frames, '--poni', poni));
  const values = (...names) => Promise.all(names.map((name) => field(name).inputValue()));
  await ready('XY');
  await open(exchangeOf(discScan({ width: 32 }), {}, newPath('next.h5')));
  await page.getByRole('tab', { name: 'scan.h5' }).click();
  await click('Centre');
  expect(await values('center', 'angles', 'sweep')).toEqual(['15', '0:178', '14:16']);
  await click('Diffraction');
  await ready('Waterfall');
  expect(await values('poni', 'threshold')).toEqual([poni, '9']);
  await click('Alignment');
  expect(await values('a', 'ratio')).toEqual([frames, '0.7']);
  await click('Stack');
  expect(await values('reference')).toEqual(['1']);
});

test('panels and the form are resized, banners cover nothing, and a sweep of centres is cancelled', async () => {
  const scan = newPath('scan.h5');
  await beambenchJson('sample', 'tomo', '--out', scan, '--size', 256, '--rows', 2, '--frames', 64);
  const { page, panel, click, field, ready, open } = await openWindow();
  const pull = async (x, y, distance) => {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + distance, y);
    await page.mouse.up();
  };
  const widthOf = async (locator) => (await locator.boundingBox()).width;
  await open(scan);
  await ready('Preview');
  const { x, y, width } = await panel('Projection').boundingBox();
  await pull(x + width + 4, y + 50, 100);
  expect(await widthOf(panel('Projection'))).toBeCloseTo(width + 100, -0.5);
  await pull(x - 4, y, 110);
  await page.reload();
  expect(await widthOf(page.locator('aside'))).toBeCloseTo(x + 106, -0.5);
  await click('Maximise Sinogram');
  expect(await widthOf(panel('Sinogram'))).toBeCloseTo(await widthOf(page.locator('.views')), 0);
  await page.keyboard.press('Escape');

  await field('rows').fill('5:9');
  await click('Reconstruct');
  await page.locator('[data-name=rows] .error', { hasText: '“Rows”' }).waitFor();
  const [banner, views] = await Promise.all(
    [page.getByRole('alert'), page.locator('.workspace')].map((own) => own.boundingBox()),
  );
  expect(banner.y).toBeGreaterThanOrEqual(views.y + views.height - 1);
  await field('rows').fill('');
  await expect.poll(() => page.locator('.banner, .field .error').count()).toBe(0);

  await click('Centre');
  await field('sweep').fill('10:240');
  await panel('Sweep')
    .getByText(/Trying centres: \d+ of 461/)
    .waitFor();
  await click('Cancel', panel('Sweep'));
  await panel('Centre sweep').getByText('Cancelled.').waitFor();
  expect(await panel('Sweep').getByRole('button', { name: 'Start again' }).count()).toBe(1);
});
