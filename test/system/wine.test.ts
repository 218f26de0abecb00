// The Windows zip under Wine, whose Vulkan is the host's lavapipe. Wine lists a Direct3D 12 card that it cannot open.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { relativeError } from '../../main/common/numbers.js';
import { noise } from '../../main/common/random.js';
import { checkImports, importsOf } from '../../resources/installer/windows-imports.js';
import { hasConda, lavapipe } from '../support/conda.js';
import { FIXTURES, readTiff, writeHdf5 } from '../support/files.js';
import { reconstruct } from '../support/jobs.js';
import { attempt, CHECKOUT, outputOf } from '../support/programs.js';
import { evenDegrees, simulate, writeExchange } from '../support/scans.js';

vi.setConfig({ testTimeout: 600_000, hookTimeout: 900_000 });

const RUNTIME = ['msvcp140', 'msvcp140_atomic_wait', 'vcruntime140', 'vcruntime140_1'];
const top = fs.mkdtempSync(join(tmpdir(), 'beambench-wine-'));
const installed = join(top, 'Prögram Files');
const work = join(top, 'Meine Daten für März');
const application = join(installed, 'resources/app.asar.unpacked');
const dawn = join(application, 'node_modules/webgpu/dist/win32-x64');
const inWindows = (path) => `Z:${path.replaceAll('/', '\\')}`;
let env;
let display;
let started = 0;

/** Node under Wine cannot use Unix pipes, so it writes to files. */
function start(...words) {
  const logs = ['out', 'err'].map((name) => join(top, `${++started}.${name}`));
  const stdio = ['ignore', ...logs.map((path) => fs.openSync(path, 'w'))];
  const child = spawn('wine', words.map(String), { cwd: work, env, stdio });
  const read = (stream) => fs.readFileSync(logs[stream], 'utf8');
  const done = once(child, 'exit').then(([status]) => ({
    status,
    stdout: read(0),
    stderr: read(1),
  }));
  return { child, read, done };
}

const node = (...words) => start(join(installed, 'node.exe'), ...words);
const command = (...words) =>
  node(inWindows(join(application, 'dist/main/cli/beambench.js')), ...words);

async function json(...words) {
  const { status, stdout, stderr } = await command(...words, '--json').done;
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

describe.skipIf(!hasConda)('the Windows zip', () => {
  const scan = writeExchange(
    simulate({ width: 64, rows: 96, degrees: evenDegrees(64) }),
    {},
    join(top, 'scan.h5'),
  );

  beforeAll(async () => {
    const log = await outputOf(process.execPath, [
      join(CHECKOUT, 'resources/installer/dist.js'),
      '--out',
      top,
      'windows-zip',
    ]);
    const zip = /^Wrote (.*\.zip)$/m.exec(log)[1];
    fs.rmSync(zip.replace(/\.zip$/, ''), { recursive: true });
    await outputOf('unzip', ['-q', zip], { cwd: top });
    fs.renameSync(zip.replace(/\.zip$/, ''), installed);
    fs.mkdirSync(work);
    fs.copyFileSync(scan, join(work, 'Öl probe.h5'));

    display = spawn('Xvfb', '-displayfd 1 -screen 0 800x600x24 -nolisten tcp'.split(' '));
    const { BEAMBENCH_HOME, ...outer } = process.env;
    env = {
      ...outer,
      ...(await lavapipe('-wine')),
      DISPLAY: `:${parseInt((await once(display.stdout, 'data'))[0])}`,
      LANG: 'C.UTF-8',
      LC_ALL: 'C.UTF-8',
      WINEPREFIX: join(top, 'prefix'),
      WINEDEBUG: '-all',
      // Wine's own copies of the runtime are not Windows', and must not stand in.
      WINEDLLOVERRIDES: `mscoree,mshtml=;${RUNTIME.join()}=n`,
    };
    await start('winecfg', '-v', 'win10').done;
    // On Windows a card's driver brings the loader.
    fs.copyFileSync(
      join(env.WINEPREFIX, 'drive_c/windows/system32/vulkan-1.dll'),
      join(installed, 'vulkan-1.dll'),
    );
  });

  afterAll(async () => {
    await attempt('wineserver', ['--kill'], { env });
    display?.kill();
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  });

  test('has the runtime that Dawn imports, and packing fails without it', () => {
    const libraries = RUNTIME.map((name) => `${name}.dll`);
    expect(importsOf(join(dawn, 'dawn.node'))).toEqual(expect.arrayContaining(libraries));
    expect(fs.readFileSync(join(installed, 'resources/THIRD-PARTY-NOTICES.txt'), 'utf8')).toMatch(
      /Visual C\+\+ runtime/,
    );
    const copy = join(top, 'without');
    fs.cpSync(dawn, copy, { recursive: true });
    checkImports(copy);
    fs.rmSync(join(copy, 'vcruntime140_1.dll'));
    expect(() => checkImports(copy)).toThrow(/needs vcruntime140_1.dll/);
  });

  test('has the wheel for Python', () => {
    const [wheel] = fs.readdirSync(join(installed, 'resources/python'));
    expect(wheel).toMatch(/^beambench-.*-py3-none-any\.whl$/);
  });

  test('doctor passes on Vulkan, lists Direct3D 12 too, and reports no personal path', async () => {
    const { checks, devices, adapter } = await json('doctor', '--report', 'Bericht für uns.json');
    expect(devices.map(({ backend }) => backend)).toEqual(['d3d12', 'vulkan']);
    expect(adapter.backend).toBe('vulkan');
    const odd = checks
      .filter(({ status }) => status !== 'ok')
      .map(({ name, status }) => `${name} ${status}`);
    expect(odd).toEqual(['window warning', 'device warning']);
    const report = fs.readFileSync(join(work, 'Bericht für uns.json'), 'utf8');
    expect(JSON.parse(report).checks).toHaveLength(checks.length);
    expect(report).toContain('does not open by');
    expect(report).not.toMatch(/beambench-wine|users|Prögram/);
  });

  test('the demo runs from beambench.cmd, and is in the history', async () => {
    const { status, stdout } = await start(
      'cmd',
      '/c',
      inWindows(join(installed, 'bin/beambench.cmd')),
      'demo',
      '--json',
    ).done;
    expect(status).toBe(0);
    const demo = JSON.parse(stdout);
    expect(Math.abs(demo.center - demo.trueCenter)).toBeLessThan(0.5);
    expect((await json('history')).runs).toContainEqual(
      expect.objectContaining({ kind: 'demo', status: 'done' }),
    );
  });

  test('a cancelled job resumes, with the slices that Linux makes', async () => {
    const script = `
      import { run } from ${JSON.stringify(`file:///Z:${encodeURI(application)}/dist/main/api.js`)};
      const stop = new AbortController();
      const onProgress = ({ stage, done }) => stage === 'Reconstructing' && done > 20 && stop.abort();
      const params = { input: 'Öl probe.h5', out: 'Öl volume.tif', method: 'cgls', gpuMemory: 1 };
      await run('reconstruct', params, { signal: stop.signal, onProgress }).catch(({ name }) => console.log(name));`;
    fs.writeFileSync(join(work, 'cancel.mjs'), script);
    expect((await node('cancel.mjs').done).stdout).toContain('AbortError');
    expect(fs.existsSync(join(work, 'Öl volume.tif'))).toBe(false);
    const { notices, run } = await json(
      'reconstruct',
      'Öl probe.h5',
      '--out',
      'Öl volume.tif',
      '--method',
      'cgls',
      '--resume',
    );
    expect(notices.join()).toMatch(/Resuming: [1-9]\d* of/);
    const here = await reconstruct({ input: scan, method: 'cgls', rows: '4:6' });
    expect(
      relativeError((await readTiff(join(work, 'Öl volume.tif'))).slice(4), here.slice(0)),
    ).toBeLessThan(0.01);
    expect((await command('history', 'show', run).done).stdout).toContain(
      `beambench reconstruct "${inWindows(work)}\\Öl probe.h5"`,
    );
  });

  test('a virtual dataset in another folder is read', async () => {
    const master = join(top, 'ändere Daten/modules.h5');
    fs.cpSync(join(FIXTURES, 'virtual/modules.h5'), master);
    fs.mkdirSync(join(dirname(master), 'raw'));
    for (const half of [0, 1]) {
      const data = Uint16Array.from(noise(96, 1000, 2000, half + 1));
      writeHdf5(join(dirname(master), `raw/m${half}.h5`), { d: { data, shape: [6, 2, 8] } });
    }
    const options = { angles: '0:150', center: 3.5, log: false, keep: 'all' };
    const words = ['--angles', '0:150', '--center', 3.5, '--no-log', '--keep', 'all'];
    await json('reconstruct', '..\\ändere Daten\\modules.h5', ...words, '--out', 'virtual.tif');
    const here = await reconstruct({ input: master, ...options });
    expect(
      relativeError((await readTiff(join(work, 'virtual.tif'))).values, here.values),
    ).toBeLessThan(1e-4);
  });

  test('wildcards are expanded, and a reserved name is refused', async () => {
    expect((await json('inspect', 'Öl pr*.H5')).shape).toEqual(
      (await json('inspect', 'Öl probe.h5')).shape,
    );
    const { status, stderr } = await command('reconstruct', 'Öl probe.h5', '--out', 'nul.tif').done;
    expect([status, stderr]).toEqual([2, expect.stringContaining('does not allow "nul.tif"')]);
  });

  const TO_HDF5 = ['reconstruct', 'Öl probe.h5', '--rows', '40:44', '--force', '--out'];

  test('an HDF5 volume that the workbench has shown is replaced', async () => {
    await json(...TO_HDF5, 'shown.h5');
    const server = command('serve');
    await expect.poll(() => server.read(0), { timeout: 60_000 }).toMatch(/http.*\n/);
    const { origin, search } = new URL(server.read(0).trim());
    const source = { role: 'volume', paths: [inWindows(join(work, 'shown.h5'))] };
    const shapeShown = async () => {
      const reply = await fetch(`${origin}/api/stack${search}`, {
        method: 'POST',
        body: JSON.stringify({ source }),
      });
      return /"frames":(\d+)/.exec(await reply.text())?.[1];
    };
    expect(await shapeShown()).toBe('4');
    await json(...TO_HDF5.with(3, '40:46'), 'shown.h5');
    expect(await shapeShown()).toBe('6');
    server.child.kill('SIGKILL');
  });

  test('a result is kept if another program has its file open', async () => {
    await json(...TO_HDF5, 'held.h5');
    const holder = node(
      '-e',
      "require('fs').openSync('held.h5', 'r'); console.log('open'); setInterval(Date, 1000)",
    );
    await expect.poll(() => holder.read(0), { timeout: 60_000 }).toContain('open');
    const { status, stderr } = await command(...TO_HDF5.with(3, '40:46'), 'held.h5').done;
    holder.child.kill('SIGKILL');
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/another program has it open.*held\.new\.h5/),
    ]);
    expect((await json('inspect', 'held.new.h5')).shape).toEqual([6, 64, 64]);
    expect((await json('inspect', 'held.h5')).shape).toEqual([4, 64, 64]);
  });
});
