// Random opens, edits, runs, changes of tab and reloads. After each, "Copy as command" has to give
// what a model of the documents expects, and the view what that command computes, unless it is
// marked as out of date. BEAMBENCH_TEST_SEED tries another sequence.
import { execFileSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { seededRandom } from '../../main/common/random.js';
import { builtScript } from '../../main/system/installation.js';
import { beambenchJson } from '../support/command.js';
import { readCsv } from '../support/diffraction.js';
import { newFolder, newPath, readTiff } from '../support/files.js';
import { openWindow } from '../support/window.js';

const STEPS = 45;
const SEEDS = process.env.BEAMBENCH_TEST_SEED?.split(',').map(Number) ?? [2];

/** `follows` are the options that go on to the next file. An empty value is the default. */
const WORKSPACES = {
  Tomography: {
    files: { 'rock.h5': ['tomo', '--rows', 4], 'bone.h5': ['tomo', '--rows', 4, '--center', 17] },
    options: {
      filter: ['hann', 'cosine'],
      center: ['', '15', '16.5'],
      'pixel-size': ['', '50'],
      angles: ['', '0:170'],
    },
    follows: ['filter'],
    views: ['Scan', 'Volume'],
    run: 'Reconstruct',
  },
  Diffraction: {
    files: { 'ceria.h5': ['powder', '--frames', 2], 'salt.h5': ['crystal', '--frames', 2] },
    options: {
      bins: ['8', '12'],
      wavelength: ['', '0.7'],
      split: ['bbox', 'full'],
      range: ['', '2:30'],
    },
    follows: ['bins', 'split'],
    views: ['Frame', 'Sweep'],
    run: 'Integrate all frames',
  },
};

const keyOf = (flag) => flag.replace(/-./g, (part) => part[1].toUpperCase());
const setOnly = (options) =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value));
const near = (values) => [...values].map((value) => expect.closeTo(value, 4));

const computed = new Map();

/** Runs a copied command in a shell, to another output. */
async function resultOf(command) {
  if (computed.has(command)) return computed.get(command);
  const isVolume = command.startsWith('beambench reconstruct');
  const out = newPath(isVolume ? 'v.tif' : 'p.csv');
  const words = ['-c', `beambench() { "$NODE" "$SCRIPT" "$@"; }; ${command} --out "$OUT"`];
  const env = {
    ...process.env,
    NODE: process.execPath,
    SCRIPT: builtScript('main/cli/beambench.js'),
    OUT: out,
  };
  execFileSync('sh', words, { env, stdio: 'pipe' });
  computed.set(command, isVolume ? await readTiff(out) : readCsv(out));
  return computed.get(command);
}

async function expectView({ curves, readout, page }, view, command) {
  const result = await resultOf(command);
  const inFrame = (number) => result.intensity.filter((_, at) => result.frame[at] === number);
  if (view === 'Scan') {
    const [, column, row, value] = /^(\d+), (\d+).*: (.*)/.exec(
      await readout('Preview', 0.52, 0.45),
    );
    expect(Number(value) / result.slice(2)[32 * Number(row) + Number(column)]).toBeCloseTo(1, 2);
  } else if (view === 'Volume') {
    const [lengths, values] = await curves('Line profile');
    expect(values).toEqual([...result.slice(2).subarray(16 * 32, 17 * 32)]);
    expect(lengths[1]).toBeCloseTo(command.includes('--pixel-size') ? 50 : 1);
  } else if (view === 'Frame') {
    const [radial, values] = await curves('Profile');
    expect(radial).toEqual(near(result.radial.slice(0, radial.length)));
    expect(values.map((value) => value ?? 0)).toEqual(
      inFrame(0).map((value) => expect.closeTo(value, 2)),
    );
  } else {
    const [radial, , values] = await curves('Waterfall');
    expect([radial, values]).toEqual([
      near(result.radial.slice(0, radial.length)),
      inFrame(1).map((value) => expect.closeTo(value, 2)),
    ]);
  }
  expect(await page.locator('.error').count()).toBe(0);
}

test.each(SEEDS)(
  'what is shown is what the command gives, or is out of date (seed %i)',
  async (seed) => {
    const random = seededRandom(seed);
    const anyOf = (items) => items[Math.floor(random() * items.length)];
    const folder = newFolder();
    for (const [name, options] of Object.values(WORKSPACES).flatMap(({ files }) =>
      Object.entries(files),
    ))
      await beambenchJson('sample', ...options, '--size', 32, '--out', join(folder, name));
    const driver = await openWindow();
    const { page, click, field, open, standing } = driver;

    const model = { Tomography: { documents: new Map() }, Diffraction: { documents: new Map() } };
    const written = new Set();
    let shown;
    let runs = 0;
    const front = () => model[shown].documents.get(model[shown].front);
    const actions = {
      async open() {
        shown = anyOf(Object.keys(WORKSPACES));
        const { files, follows, views } = WORKSPACES[shown];
        const name = anyOf(Object.keys(files));
        const options = Object.fromEntries(follows.map((flag) => [flag, front()?.options[flag]]));
        if (!model[shown].documents.has(name))
          model[shown].documents.set(name, { options: setOnly(options), view: views[0], past: [] });
        model[shown].front = name;
        await open(join(folder, name));
      },
      async edit() {
        const [flag, values] = anyOf(Object.entries(WORKSPACES[shown].options));
        const value = anyOf(values.filter((other) => other !== (front().options[flag] ?? '')));
        const control = field(keyOf(flag));
        if (!(await control.isVisible())) await page.getByText('Advanced').click();
        if (await control.evaluate(({ tagName }) => tagName === 'SELECT'))
          await control.selectOption(value);
        else await control.fill(value);
        await control.blur();
        front().past.push(front().options);
        front().options = setOnly({ ...front().options, [flag]: value });
      },
      async undo() {
        if (front().past.length === 0) return;
        await click('Undo');
        front().options = front().past.pop();
      },
      async run() {
        await click(WORKSPACES[shown].run);
        if (written.has(model[shown].front)) await click('Replace it');
        // A run that is refused has a number too.
        runs += written.has(model[shown].front) ? 2 : 1;
        await page.locator('.result', { hasText: `run ${runs}` }).waitFor();
        written.add(model[shown].front);
        Object.assign(front(), { made: front().options, view: WORKSPACES[shown].views[1] });
      },
      async view() {
        front().view = anyOf(WORKSPACES[shown].views.slice(0, front().made ? 2 : 1));
        await click(front().view);
      },
      async tab() {
        shown = anyOf(Object.keys(model).filter((name) => model[name].front));
        model[shown].front = anyOf([...model[shown].documents.keys()]);
        await click(shown);
        await page.getByRole('tab', { name: model[shown].front }).click();
      },
      async reload() {
        for (const { documents } of Object.values(model))
          for (const own of documents.values()) own.past = [];
        await page.reload();
      },
    };

    const trail = [];
    const seen = { current: 0, stale: 0 };
    for (let step = 0; step < STEPS; step++) {
      trail.push(
        shown
          ? anyOf('open open edit edit edit undo run run view tab tab reload'.split(' '))
          : 'open',
      );
      await actions[trail.at(-1)]();
      await page.getByRole('tab', { name: model[shown].front, selected: true }).waitFor();
      await click('Copy as command');
      const banner = page.locator('.banner', { hasText: /beambench (reconstruct|integrate)/ });
      const [command] = /beambench .*/.exec(await banner.locator('p').textContent());
      await click('Close', banner);
      const { options, made, view } = front();
      const given = Object.keys(WORKSPACES[shown].options).map((flag) => [
        flag,
        new RegExp(`--${flag} '?([^ ']+)`).exec(command)?.[1],
      ]);
      expect(setOnly(Object.fromEntries(given)), trail.join()).toEqual(options);
      expect(basename(/^beambench \w+ '?(.*?\.h5)/.exec(command)[1])).toBe(model[shown].front);

      const isResult = view === WORKSPACES[shown].views[1];
      const isStale = isResult && (await standing()).includes('out of date');
      expect(isStale, trail.join()).toBe(isResult && !isDeepStrictEqual(made, options));
      if (isResult) seen[isStale ? 'stale' : 'current']++;
      if (!isStale) await expectView(driver, view, command);
    }
    expect(Math.min(seen.current, seen.stale)).toBeGreaterThan(0);
  },
  600_000,
);
