// playwright-core is pinned: later versions cannot reach into Electron 25, the test runtime.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { DATA } from './measured-data.js';
import { driverOf } from './window.js';

/** Electron's own download, unless a runtime is named or is offered beside the measured data. */
export function findElectron() {
  const offer = join(DATA, '../tools/electron-runtime');
  const folder =
    process.env.ELECTRON_OVERRIDE_DIST_PATH ??
    (existsSync(offer) && execFileSync(offer).toString().trim());
  return folder ? join(folder, 'electron') : createRequire(import.meta.url)('electron');
}

/** Skips a test where Electron cannot be had. `.ci/run` sets the variable that makes that a failure. */
export function electronOrSkip({ skip, task }) {
  try {
    return findElectron();
  } catch (error) {
    if (process.env.BEAMBENCH_TEST_NEEDS_ELECTRON) throw error;
    const reason =
      `Electron's runtime could not be had (${error.message.split('\n')[0]}). ` +
      'Name a folder with it in ELECTRON_OVERRIDE_DIST_PATH.';
    task.meta.skipReason = reason;
    return skip(reason);
  }
}

export async function virtualDisplay() {
  if (process.platform !== 'linux') return {};
  const server = spawn('Xvfb', '-displayfd 1 -screen 0 1600x1000x24 -nolisten tcp'.split(' '));
  onTestFinished(() => void server.kill());
  return { DISPLAY: `:${parseInt((await once(server.stdout, 'data'))[0])}` };
}

/** Starts Electron until the test ends, with the gestures of `driverOf` and its menus. */
export async function launchElectron(executablePath, args, env) {
  const app = await _electron.launch({
    executablePath,
    args: [...args, '--disable-gpu-compositing'],
    env,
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
  const driver = driverOf(await app.firstWindow());
  const { page, click, ready, count } = driver;

  /** Reconstructs the scan.h5 that is open, and expects it in 3-D and in the history. */
  async function reconstruct() {
    await click('Reconstruct');
    await ready('3-D');
    await expect.poll(() => count('3-D')).toBeGreaterThan(2000);
    await menu('View', 'History');
    await expect
      .poll(() => page.locator('.runs tbody tr').first().textContent())
      .toMatch(/reconstruct.*scan.h5.*done/);
  }
  return { app, gone, menu, reconstruct, ...driver };
}
