// The shell in a real Electron. Only the system's own dialogs are answered for the user.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { builtScript } from '../../main/system/installation.js';
import { beambench, beambenchJson, start } from '../support/command.js';
import { electronOrSkip, launchElectron, virtualDisplay } from '../support/electron.js';
import { newPath } from '../support/files.js';

/** As root, Playwright adds --no-sandbox, without which Chromium does not start. */
function launch(electron, display) {
  const env = { ...process.env, ...display, BEAMBENCH_NODE: process.execPath };
  return launchElectron(electron, [builtScript('desktop/main.cjs')], env);
}

test('the window is sealed, runs a job, asks before quitting, and remembers', async (context) => {
  const electron = electronOrSkip(context);
  const scan = newPath('scan.h5');
  await beambenchJson('sample', 'tomo', '--out', scan, '--size', 32, '--rows', 8);
  const display = await virtualDisplay();
  const { app, gone, menu, page, click, ready, reconstruct, field } = await launch(
    electron,
    display,
  );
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
  await reconstruct();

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

  const again = await launch(electron, display);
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

test('a window that has run nothing quits when it is closed, and keeps its last change', async (context) => {
  const electron = electronOrSkip(context);
  const state = join(process.env.BEAMBENCH_HOME, 'workbench/state.json');
  rmSync(state, { force: true });
  const { app, gone, page } = await launch(electron, await virtualDisplay());
  await page.getByText('Drop a scan').waitFor();
  app
    .evaluate(async ({ BrowserWindow }) => {
      const [window] = BrowserWindow.getAllWindows();
      await window.webContents.executeJavaScript("document.querySelector('nav .end').click()");
      window.close();
    })
    .catch(() => {});
  expect(await gone).toEqual([0, null]);
  expect(JSON.parse(readFileSync(state, 'utf8')).theme).toMatch(/^(dark|light)$/);
});

test('`open` refuses a file that is not there, and does not serve where there is no display', async () => {
  const absent = newPath('absent.h5');
  expect(await beambench('open', pathToFileURL(absent))).toMatchObject({
    status: 2,
    stderr: `beambench: Cannot read ${absent}: no such file or folder.\n`,
  });
  if (process.platform !== 'linux') return;
  const { status, stderr } = await start(['open'], { env: { DISPLAY: '', WAYLAND_DISPLAY: '' } })
    .done;
  expect([status, stderr]).toEqual([1, expect.stringMatching(/no display.*beambench serve/)]);
});
