// The .deb, as on a lab's workstation without Node, a GPU or a Vulkan loader. Needs root.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ENGINES } from '../../gpu/kernels.js';
import { relativeError } from '../../main/common/numbers.js';
import { shellWord } from '../../main/common/text.js';
import { VERSION } from '../../main/system/installation.js';
import { headersOf } from '../../resources/installer/linkage.js';
import { beambenchJson } from '../support/command.js';
import { readCsv } from '../support/diffraction.js';
import { findElectron, launchElectron, virtualDisplay } from '../support/electron.js';
import { FIXTURES, readTiff } from '../support/files.js';
import { attempt, CHECKOUT, outputOf } from '../support/programs.js';

const NOBODY = 65534;
/** Electron opens these as it starts, and crashes without them. */
const LOADED_LATER = ['libX11-xcb.so.1', 'libudev.so.1'];
const runtime = dirname(findElectron());
const top = fs.mkdtempSync(join(tmpdir(), 'beambench-deb-'));
const tree = join(top, 'a lab machine');
const work = join(top, 'my data');
const installed = join(tree, 'opt/beambench');
const application = join(installed, 'resources/app.asar.unpacked');
const env = { PATH: '/usr/bin:/bin', HOME: work, BEAMBENCH_HOME: join(work, 'home') };
let deb;
let buildLog;

/**
 * Writes a script that runs a program as an ordinary user, where the checkout, Node, and the
 * machine's Vulkan loader and drivers are covered up. `mounts` are further lines for the shell.
 */
function onBareMachine(program, ...mounts) {
  const libraries = spawnSync('/sbin/ldconfig', ['-p']).stdout.toString();
  const hidden = [
    ...[runtime, CHECKOUT, process.execPath, '/usr/bin/node', '/usr/lib/chromium'],
    ...['/usr/share/vulkan', '/etc/vulkan', ...(libraries.match(/\/\S+libvulkan.so.1/g) ?? [])],
  ];
  const covers = hidden
    .filter((path) => fs.existsSync(path))
    .map(
      (path) =>
        `mount ${fs.statSync(path).isFile() ? '--bind /dev/null' : '-t tmpfs none'} ${shellWord(path)}`,
    );
  const script = join(fs.mkdtempSync(join(top, 'script-')), 'run');
  const lines = [
    '#!/bin/sh -e',
    '[ -n "${COVERED-}" ] || COVERED=1 exec unshare --mount "$0" "$@"',
    `cd ${shellWord(work)}`,
    ...covers,
    ...mounts,
    // Playwright adds this because the tests are root's.
    '[ "${1-}" != --no-sandbox ] || shift',
    `exec setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups ${shellWord(program)} "$@"`,
  ];
  fs.writeFileSync(script, `${lines.join('\n')}\n`, { mode: 0o755 });
  return script;
}

const command = (...mounts) => onBareMachine(join(tree, 'usr/bin/beambench'), ...mounts);
const json = async (...args) => JSON.parse(await outputOf(command(), [...args, '--json'], { env }));
const covering = (path) => `mount --bind /dev/null ${shellWord(path)}`;

beforeAll(async () => {
  // No packer can be downloaded, whether or not this machine has a network.
  const mirror = createServer((_, reply) => reply.writeHead(404).end()).listen(0, '127.0.0.1');
  await once(mirror, 'listening');
  const building = {
    ...process.env,
    ELECTRON_OVERRIDE_DIST_PATH: runtime,
    ELECTRON_BUILDER_BINARIES_MIRROR: `http://127.0.0.1:${mirror.address().port}/`,
    ELECTRON_BUILDER_CACHE: join(top, 'cache'),
    DPKG_DEB_COMPRESSOR_LEVEL: '1',
  };
  const dist = [join(CHECKOUT, 'resources/installer/dist.js'), '--out', join(top, 'release')];
  buildLog = await attempt(process.execPath, dist, { env: building });
  mirror.close();
  expect(buildLog.status, buildLog.stdout + buildLog.stderr).toBe(0);
  deb = /^Wrote (.*\.deb)$/m.exec(buildLog.stdout)[1];

  await outputOf('dpkg-deb', ['--extract', deb, tree]);
  fs.chmodSync(top, 0o755);
  fs.mkdirSync(work);
  fs.chownSync(work, NOBODY, NOBODY);
  await json('sample', 'tomo', '--out', 'scan.h5', '--size', 48, '--rows', 8, '--center', 24.5);
  await json('sample', 'powder', '--out', 'ceria.h5', '--size', 128, '--frames', 2);
}, 900_000);

afterAll(() => fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 }));

test("it is made by dpkg-deb, and named test-only unless it has package.json's Electron", async () => {
  expect(buildLog.stderr).toMatch(/Using dpkg-deb[^]*There is no AppImage/);
  const { version } = JSON.parse(
    fs.readFileSync(join(CHECKOUT, 'node_modules/electron/package.json')),
  );
  const isRelease = fs.readFileSync(join(runtime, 'version'), 'utf8').endsWith(version);
  expect(basename(deb)).toContain(`beambench${isRelease ? '' : '-test-only'}_${VERSION}_`);
  const listing = (await outputOf('dpkg-deb', ['--contents', deb])).trim().split('\n');
  expect(
    listing.filter(
      (line) => !/^(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root\/root /.test(line),
    ),
  ).toEqual([]);
});

test('it depends on the package of every library that its programs link to', async () => {
  const depends = (await outputOf('dpkg-deb', ['--field', deb, 'Depends'])).split(/[\s,|]+/);
  const files = fs.readdirSync(installed, { recursive: true }).map((name) => join(installed, name));
  const binaries = files.filter(
    (file) =>
      file.endsWith('.node') ||
      (dirname(file) === installed && /\.so\b|node$|window$|sandbox$|handler$/.test(file)),
  );
  const needed = binaries.flatMap((file) =>
    [...headersOf(file).matchAll(/NEEDED +(\S+)/g)].map(([, name]) => name),
  );
  const fromSystem = [...new Set([...needed, ...LOADED_LATER])].filter(
    (name) => !fs.existsSync(join(installed, name)),
  );
  expect(fromSystem).toContain('libgtk-3.so.0');
  const owners = await outputOf('dpkg', [
    '--search',
    ...fromSystem.map((name) => `*-linux-gnu/${name}`),
  ]);
  expect(depends).toEqual(expect.arrayContaining(owners.match(/^[^:\s]+(?=:)/gm)));
});

test("it has only this platform's Dawn, an icon, and a notice for all that it carries", () => {
  expect(fs.readdirSync(join(application, 'node_modules/webgpu/dist'))).toEqual([
    `linux-${process.arch}`,
  ]);
  const icon = fs.readFileSync(join(tree, 'usr/share/icons/hicolor/256x256/apps/beambench.png'));
  expect([icon.toString('latin1', 1, 4), icon.readUInt32BE(16)]).toEqual(['PNG', 256]);

  const notices = fs.readFileSync(join(installed, 'resources/THIRD-PARTY-NOTICES.txt'), 'utf8');
  const carried = fs
    .readdirSync(join(application, 'node_modules'))
    .filter((name) => !name.startsWith('@'));
  for (const name of [...carried, 'Node.js', 'three', 'preact', 'uplot', 'h5wasm-plugins'])
    expect(notices.includes(`=\n${name} `), name).toBe(true);
  expect(fs.existsSync(join(installed, 'LICENSES.chromium.html'))).toBe(true);
});

test('it has the wheel for Python', async () => {
  const wheel = `beambench-${VERSION}-py3-none-any.whl`;
  const listing = await outputOf('unzip', ['-t', join(installed, 'resources/python', wheel)]);
  expect(listing).toContain('beambench/_generated/jobs.py');
});

test('the bare machine really has no Node and no checkout', async () => {
  const shell = onBareMachine('/bin/sh');
  const probe = `id -u; node --version || echo none; ls -A ${shellWord(CHECKOUT)}`;
  expect(await outputOf(shell, ['-c', probe], { env })).toBe(`${NOBODY}\nnone\n`);
});

test("doctor passes every engine, on Electron's own loader and SwiftShader", async () => {
  const { checks, adapter, paths } = await json('doctor');
  expect(paths).toMatchObject({ node: join(installed, 'node'), program: application });
  expect(adapter.name).toContain('SwiftShader');
  const loader = {
    name: 'Vulkan loader',
    status: 'ok',
    finding: join(installed, 'libvulkan.so.1'),
  };
  expect(checks).toContainEqual(loader);
  for (const [name, kernels] of Object.entries(ENGINES).filter(([, all]) => all.length > 0)) {
    const finding = expect.stringContaining(`in ${kernels.length} kernel`);
    expect(checks).toContainEqual({ name, status: 'ok', finding });
  }
}, 600_000);

test('doctor says what a damaged installation lacks', async () => {
  const damage = [
    covering(join(installed, 'libvk_swiftshader.so')),
    covering(join(application, 'dist/hdf5-filters/libH5Zbshuf.so')),
  ];
  const rootsHome = { ...env, BEAMBENCH_HOME: join(top, 'home') };
  const { status, stdout } = await attempt(command(...damage), ['doctor'], { env: rootsHome });
  expect(status).toBe(1);
  expect(stdout).toMatch(/^FAILED +home folder +Cannot write .*: permission denied/m);
  expect(stdout).toMatch(/^FAILED +HDF5 /m);
  expect(stdout).toMatch(/^FAILED +device +No GPU was found[^]*-> Install beambench again/m);
});

test('the command reconstructs a scan, and records that', async () => {
  const { center, run } = await json('reconstruct', 'scan.h5', '--out', 'volume.tif');
  expect(Math.abs(center - 24.5)).toBeLessThan(0.5);
  const expected = join(top, 'expected.tif');
  await beambenchJson('reconstruct', join(work, 'scan.h5'), '--out', expected, '--center', center);
  const [packaged, own] = await Promise.all([join(work, 'volume.tif'), expected].map(readTiff));
  expect(packaged.shape).toEqual([8, 48, 48]);
  expect(relativeError(packaged.values, own.values)).toBeLessThan(1e-4);
  expect((await json('history')).runs[0]).toMatchObject({ id: run, status: 'done' });
});

test('the command integrates a bitshuffle file, and reads a compressed TIFF', async () => {
  const args = [
    'integrate',
    join(work, 'ceria.h5'),
    '--poni',
    join(work, 'ceria.poni'),
    '--bins',
    50,
  ];
  expect(await json(...args, '--out', 'profiles.csv')).toMatchObject({ frames: 2, bins: 50 });
  await beambenchJson(...args, '--out', join(top, 'expected.csv'));
  const [packaged, own] = [join(work, 'profiles.csv'), join(top, 'expected.csv')].map(readCsv);
  expect(packaged.count).toEqual(own.count);
  expect(relativeError(packaged.intensity, own.intensity)).toBeLessThan(1e-6);

  fs.copyFileSync(join(FIXTURES, 'lzw.tif'), join(work, 'lzw.tif'));
  const found = await json('spots', 'lzw.tif', '--threshold', 1, '--out', 'spots.csv');
  expect(found.spots).toBeGreaterThan(0);
});

test('the packaged window opens its files and runs a job, within the sandbox', async () => {
  const { app, ready, reconstruct } = await launchElectron(
    onBareMachine(join(installed, 'beambench-window')),
    ['scan.h5'],
    { ...env, ...(await virtualDisplay()) },
  );
  await ready('Preview');
  await reconstruct();

  const pid = await app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getOSProcessId(),
  );
  const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
  expect(status).toMatch(new RegExp(`^Uid:\\s+${NOBODY}\\b`, 'm'));
  expect(status).toMatch(/^Seccomp:\s+2$/m);
  expect(fs.readlinkSync(`/proc/${pid}/ns/net`)).not.toBe(fs.readlinkSync('/proc/self/ns/net'));
}, 600_000);

test('the desktop entry is valid, and opens a file of one of its types in the workbench', async () => {
  const entryFile = join(tree, 'usr/share/applications/beambench.desktop');
  expect(await outputOf('desktop-file-validate', [entryFile])).toBe('');
  const entry = (key) =>
    new RegExp(`^${key}=(.*)$`, 'm').exec(fs.readFileSync(entryFile, 'utf8'))[1];
  await outputOf('update-mime-database', [join(tree, 'usr/share/mime')]);
  const globs = fs.readFileSync(join(tree, 'usr/share/mime/globs'), 'utf8').split('\n');
  for (const ending of ['h5', 'nxs', 'cbf', 'edf', 'poni']) {
    const [type] = globs.find((line) => line.endsWith(`:*.${ending}`)).split(':');
    expect(entry('MimeType').split(';')).toContain(type);
  }

  // With a calibration that its name would not lead to.
  const [sweep, poni] = [join(work, 'ceria.h5'), join(work, 'chosen.poni')];
  fs.copyFileSync(join(work, 'ceria.poni'), poni);
  const [program, ...args] = entry('Exec')
    .split(' ')
    .flatMap((word) => (word === '%F' ? [sweep, poni] : word));
  const home = join(work, 'another home');
  const desktop = spawn(
    onBareMachine(program, `mount --bind ${shellWord(join(tree, 'opt'))} /opt`),
    args,
    {
      env: { ...env, ...(await virtualDisplay()), BEAMBENCH_HOME: home },
      stdio: 'ignore',
      detached: true,
    },
  );
  onTestFinished(() => void process.kill(-desktop.pid, 'SIGKILL'));
  const state = () => JSON.parse(fs.readFileSync(join(home, 'workbench/state.json')));
  await expect
    .poll(state)
    .toMatchObject({ workspace: 'diffraction', recent: [sweep], 'diffraction.params': { poni } });
});
