import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { parse } from 'csv-parse/sync';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { start } from './command.js';
import { newFolder } from './files.js';

const PATIENCE_MS = 90_000;
const LAG_MS = Number(process.env.BEAMBENCH_TEST_LAG ?? 0);

/** Runs in the page. Holds back requests, replies and measurements, as a busy machine would. */
function lagBy(mostMs) {
  const pause = () => new Promise((resolve) => setTimeout(resolve, mostMs * Math.random() ** 2));
  const { fetch, ResizeObserver } = window;
  window.fetch = async (address, options) => {
    // A page that is going would not live to send it later.
    if (!options.keepalive) await pause();
    const response = await fetch(address, options);
    await pause();
    return response;
  };
  window.ResizeObserver = class extends ResizeObserver {
    constructor(listener) {
      let earlier = Promise.resolve();
      super((...args) => (earlier = earlier.then(pause).then(() => listener(...args))));
    }
  };
}

/** Runs in the page. A canvas learns of its size a frame after its box has changed. */
function hasSizedCanvas(name) {
  const canvas = document.querySelector(`.panel[aria-label="${name}"] .contents canvas`);
  const isSized = (pixels, length) => Math.abs(pixels / devicePixelRatio - length) <= 1;
  return (
    !canvas ||
    (isSized(canvas.width, canvas.clientWidth) && isSized(canvas.height, canvas.clientHeight))
  );
}

/** Starts `beambench serve` with a home of its own, until the test ends. */
export async function startServer(args = ['serve'], env = {}) {
  const home = newFolder();
  const server = start(args, { env: { BEAMBENCH_HOME: home, ...env } });
  onTestFinished(async () => {
    server.child.kill();
    await server.done;
  });
  await expect.poll(() => server.output.stdout).toContain('\n');
  return { ...server, home, url: server.output.stdout.trim() };
}

/** The words and gestures of the tests, on a page of Chromium's or Electron's. */
export function driverOf(page) {
  const faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (line) => /Content Security|THREE\./.test(line.text()) && faults.push(line.text()),
  );
  onTestFinished(() => expect(faults).toEqual([]));

  const panel = (name) => page.getByRole('region', { name, exact: true });
  const canvasOf = (name) => panel(name).locator('.contents canvas');
  const click = (name, within = page) => within.getByRole('button', { name, exact: true }).click();
  /** Waits until a panel shows its latest contents, on a canvas that has taken its size. */
  const ready = async (name) => {
    await panel(name)
      .and(page.locator('[aria-busy=false]:not(:has(.placeholder:not(.error)))'))
      .waitFor();
    expect(await panel(name).locator('.error').allTextContents()).toEqual([]);
    await page.waitForFunction(hasSizedCanvas, name);
  };
  /** What is read from a panel or done in it waits for that. */
  const onCanvas = async (name, read, argument) => {
    await ready(name);
    return canvasOf(name).evaluate(read, argument);
  };
  const pointAt = async (name, across, down) => {
    await ready(name);
    const { x, y, width, height } = await canvasOf(name).boundingBox();
    // A wheel's events have whole coordinates, and a pointer's need not.
    return [x + across * width, y + down * height].map(Math.round);
  };
  const download = async (name, button) => {
    const [file] = await Promise.all([page.waitForEvent('download'), click(button, panel(name))]);
    return file.path();
  };
  return {
    page,
    panel,
    click,
    ready,
    pointAt,
    field: (name) => page.locator(`[data-name=${name}] :is(input, select)`),

    /** A side's editor in the kernel lab. It draws only the lines in view, so its state is asked. */
    source(side) {
      const editor = page.getByLabel(`Source of ${side}`);
      const isEditable = async () => (await editor.getAttribute('contenteditable')) === 'true';
      return {
        editor,
        isEditable,
        text: () => editor.evaluate((content) => content.cmTile.root.view.state.doc.toString()),
        async fill(code) {
          await expect.poll(isEditable).toBe(true);
          await editor.press('ControlOrMeta+a');
          await editor.evaluate((content, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData('text/plain', text);
            content.dispatchEvent(new ClipboardEvent('paste', { clipboardData, cancelable: true }));
          }, code);
        },
      };
    },

    async choose(path) {
      await page.getByLabel('Folder', { exact: true }).fill(dirname(path));
      await page.keyboard.press('Tab');
      await page
        .getByRole('dialog')
        .getByRole('button', { name: basename(path), exact: true })
        .dblclick();
    },

    /** Red, green, blue and alpha of what a panel has drawn, at shares of its width and height. */
    colourAt: (name, across, down) =>
      onCanvas(
        name,
        (canvas, [x, y]) => {
          const copy = new OffscreenCanvas(1, 1).getContext('2d');
          copy.drawImage(canvas, -Math.floor(x * canvas.width), -Math.floor(y * canvas.height));
          return [...copy.getImageData(0, 0, 1, 1).data];
        },
        [across, down],
      ),

    /** How many drawn pixels are within 40 of a colour; without one, how many there are at all. */
    count: (name, colour = undefined) =>
      onCanvas(
        name,
        (canvas, wanted) => {
          const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
          copy.drawImage(canvas, 0, 0);
          const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
          const isNear = (at) =>
            wanted?.every((part, channel) => Math.abs(data[at + channel] - part) < 40) ?? true;
          let found = 0;
          for (let at = 0; at < data.length; at += 4)
            found += Number(data[at + 3] > 128 && isNear(at));
          return found;
        },
        colour,
      ),

    async readout(name, across, down) {
      await page.mouse.move(...(await pointAt(name, across, down)), { steps: 2 });
      return panel(name).locator('.readout').textContent();
    },

    async drag(name, from, to) {
      await page.mouse.move(...(await pointAt(name, ...from)));
      await page.mouse.down();
      await page.mouse.move(...(await pointAt(name, ...to)), { steps: 2 });
      await page.mouse.up();
    },

    download,

    /** The columns of a panel's CSV file, with null for an empty cell. */
    async curves(name) {
      await ready(name);
      const [, ...rows] = parse(readFileSync(await download(name, 'CSV')));
      return rows[0].map((_, at) => rows.map((row) => (row[at] === '' ? null : Number(row[at]))));
    },

    /** What is said of the result that is shown. */
    standing: () => page.locator('.result[aria-busy=false]').textContent(),
  };
}

/** A served workbench in Chromium, until the test ends. */
export async function openWindow(env = {}) {
  const server = await startServer(['serve'], env);
  const browser = await chromium.launch({
    executablePath:
      process.env.BEAMBENCH_CHROMIUM ?? execFileSync('which', ['chromium']).toString().trim(),
    args: [
      '--enable-unsafe-swiftshader',
      // Without a GPU, these two make a page several times faster.
      '--disable-gpu-compositing',
      '--disable-accelerated-2d-canvas',
      '--disable-background-networking',
      '--disable-component-update',
    ],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    reducedMotion: 'reduce',
  });
  const driver = driverOf(page);
  if (LAG_MS > 0) await page.addInitScript(lagBy, LAG_MS);
  await page.goto(server.url);
  /** `as` answers the question that an unclear file brings up. */
  const open = async (path, as = undefined) => {
    await driver.click('Start');
    await driver.click('Open files…');
    await driver.choose(path);
    if (as) await driver.click(as, page.getByRole('dialog', { name: 'Open as' }));
  };
  return { ...driver, server, open };
}
