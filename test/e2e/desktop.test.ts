// The shell in a real Electron. Only the system's own dialogs are answered for the user.
// playwright-core is pinned: later versions cannot reach into Electron 25, the test runtime.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { builtScript } from '../../main/installation.js';
import { beambenchJson } from '../support/command.js';
import { newPath } from '../support/files.js';
import { DATA } from '../support/measured-data.js';
import { driverOf } from '../support/window.js';

/** Electron's own download, unless a runtime is named or is offered beside the measured data. */
function findElectron() {
  const offer = join(DATA, '../tools/electron-runtime');
  const folder =
    process.env.ELECTRON_OVERRIDE_DIST_PATH ??
    (existsSync(offer) && execFileSync(offer).toString().trim());
  return folder ? join(folder, 'electron') : createRequire(import.meta.url)('electron');
}

async function virtualDisplay() {
  if (process.platform !== 'linux') return {};
  const server = spawn('Xvfb', [
    '-displayfd',
    '1',
    '-screen',
    '0',
    '1600x1000x24',
    '-nolisten',
    'tcp',
  ]);
  onTestFinished(() => void server.kill());
  return { DISPLAY: `:${parseInt((await once(server.stdout, 'data'))[0])}` };
}

async function launch(display) {
  const app = await _electron.launch({
    executablePath: findElectron(),
    args: [
      builtScript('desktop/main.cjs'),
      '--disable-gpu-compositing',
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ],
    env: { ...process.env, ...display, BEAMBENCH_NODE: process.execPath },
  });
  const child = app.process();
  const gone = once(child, 'exit');
  // Playwright starts it in a process group of its own.
  onTestFinished(() => void spawnSync('pkill', ['-KILL', '-g', child.pid]));
  const menu = (...labels) =>
    app.evaluate(({ Menu }, path) => {
      const find = (item, label) => item.submenu.items.find((child) => child.label.includes(label));
      path.reduce(find, { submenu: Menu.getApplicationMenu() }).click();
    }, labels);
  return { app, gone, menu, ...driverOf(await app.firstWindow()) };
}

test('the window is sealed, runs a job, asks before quitting, and remembers', async () => {
  const scan = newPath('scan.h5');
  await beambenchJson('sample', 'tomo', '--out', scan, '--size', 32, '--rows', 8);
  const display = await virtualDisplay();
  const { app, gone, menu, page, click, ready, count, field } = await launch(display);
  await page.getByText('Drop a scan').waitFor();
  expect(
    await page.evaluate(() => [typeof require, typeof process, Object.keys(window.desktop)]),
  ).toEqual(['undefined', 'undefined', ['call', 'pick', 'pathOf', 'onMenu']]);
  const preferences = await app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
  });
  expect(
    await page.evaluate(async () =>
      new TextDecoder().decode(await window.desktop.call('cancel', 'all')),
    ),
  ).toContain('not a valid request');
  expect(await page.evaluate(() => open('about:blank'))).toBeNull();

  await app.evaluate(
    ({ dialog }, path) => (dialog.showOpenDialog = async () => ({ filePaths: [path] })),
    scan,
  );
  await menu('File', 'Open…');
  await ready('Preview');
  await field('filter').selectOption('hann');
  await click('Reconstruct');
  await ready('3-D');
  await expect.poll(() => count('3-D')).toBeGreaterThan(2000);
  await menu('View', 'History');
  await expect
    .poll(() => page.locator('.runs tbody tr').first().textContent())
    .toMatch(/reconstruct.*scan.h5.*done/);

  await menu('View', 'Kernel Lab');
  await field('timeLimit').fill('170');
  await page.getByText('Advanced').click();
  await field('precision').fill('0.001');
  await click('Compare');
  await page.getByText('Timing integrate').waitFor();
  const close = (answer) =>
    app.evaluate(({ dialog, BrowserWindow }, choice) => {
      let asked;
      dialog.showMessageBoxSync = (_, { message }) => ((asked = message), choice);
      BrowserWindow.getAllWindows()[0].close();
      return asked;
    }, answer);
  expect(await close(0)).toBe('Quit with 1 job unfinished?');
  expect(await page.locator('.status').textContent()).toContain('Timing integrate');
  await Promise.all([gone, close(1).catch(() => undefined)]);
  expect((await beambenchJson('history')).runs[0]).toMatchObject({
    kind: 'ab',
    status: 'cancelled',
  });

  const again = await launch(display);
  expect(await again.field('timeLimit').inputValue()).toBe('170');
  await again.menu('File', 'Open Recent', 'scan.h5');
  expect(await again.field('filter').inputValue()).toBe('hann');
  const stayed = await again.app.evaluate(async ({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    const navigation = new Promise((resolve) => webContents.once('will-navigate', resolve));
    void webContents.executeJavaScript("location.href = 'app.css'");
    return (await navigation).defaultPrevented;
  });
  expect(stayed).toBe(true);
});

test('a window that has run nothing quits when it is closed', async () => {
  rmSync(join(process.env.BEAMBENCH_HOME, 'workbench/state.json'), { force: true });
  const { app, gone, page } = await launch(await virtualDisplay());
  await page.getByText('Drop a scan').waitFor();
  app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close()).catch(() => {});
  expect(await gone).toEqual([0, null]);
});
