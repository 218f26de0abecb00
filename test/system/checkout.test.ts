// What a checkout and the npm package meet on other machines: the oldest Node, and a folder with a space in its name.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { condaPackage, hasConda } from '../support/conda.js';
import { newFolder } from '../support/files.js';
import { attempt, CHECKOUT, outputOf } from '../support/programs.js';

vi.setConfig({ testTimeout: 900_000 });

/** A stand-in for Electron's releases. Its program says that it has been started. */
async function electronMirror() {
  const folder = newFolder();
  const { version } = JSON.parse(
    fs.readFileSync(join(CHECKOUT, 'node_modules/electron/package.json')),
  );
  fs.writeFileSync(join(folder, 'electron'), '#!/bin/sh\necho window of "$1"\n', { mode: 0o755 });
  fs.writeFileSync(join(folder, 'version'), version);
  await outputOf('zip', ['-q', 'runtime.zip', 'electron', 'version'], { cwd: folder });
  const zip = fs.readFileSync(join(folder, 'runtime.zip'));
  const sums = `${createHash('sha256').update(zip).digest('hex')} *electron-v${version}-linux-${process.arch}.zip\n`;
  const server = createServer(({ url }, reply) => reply.end(url.endsWith('.zip') ? zip : sums));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/`;
}

/** The built product, with a copy of Electron's package that has no runtime yet. */
function productWithoutRuntime() {
  const folder = newFolder();
  for (const name of ['dist', 'package.json'])
    fs.cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true });
  fs.mkdirSync(join(folder, 'node_modules'));
  for (const name of fs.readdirSync(join(CHECKOUT, 'node_modules'))) {
    const [from, to] = [CHECKOUT, folder].map((top) => join(top, 'node_modules', name));
    const filter = (path) => !/electron\/(dist|path\.txt)$/.test(path);
    if (name === 'electron') fs.cpSync(from, to, { recursive: true, filter });
    else fs.symlinkSync(from, to);
  }
  return join(folder, 'dist/main/cli/beambench.js');
}

test.skipIf(!hasConda)(
  'on Node 20.17 Electron is downloaded and started, or else the workbench is served',
  async () => {
    const node = join(await condaPackage('nodejs=20.17'), 'bin/node');
    const script = productWithoutRuntime();
    const env = {
      PATH: process.env.PATH,
      HOME: newFolder(),
      DISPLAY: ':0',
      ELECTRON_MIRROR: await electronMirror(),
    };
    // Without the next variable, the stand-in fails Electron's own checksums.
    const refused = spawn(node, [script], { env });
    onTestFinished(() => void refused.kill());
    let said = '';
    refused.stderr.on('data', (text) => (said += text));
    expect(String((await once(refused.stdout, 'data'))[0])).toMatch(/^http:\/\/127.0.0.1/);
    expect(said).toMatch(/could not be downloaded \(.*checksum.*served to a browser/i);

    const started = await attempt(node, [script], {
      env: { ...env, electron_use_remote_checksums: '1' },
    });
    expect(started).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^window of .*main\.cjs/),
    });
  },
);

test('in a folder with a space, a checkout compiles SQLite', async () => {
  const folder = join(newFolder(), 'my lab');
  for (const name of [
    'package.json',
    'package-lock.json',
    '.npmrc',
    'resources/sqlite-paths',
    'resources/scripts/prepare.js',
  ]) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true });
  }
  const env = {
    ...process.env,
    npm_config_build_from_source: 'true',
    CFLAGS: '-O0',
    CXXFLAGS: '-O0',
  };
  await outputOf(
    'npm',
    ['ci', '--prefix', '.', '--include=dev', '--prefer-offline', '--no-audit'],
    { cwd: folder, env },
  );
  const version = await outputOf(process.execPath, ['-p', "require('sqlite3').VERSION"], {
    cwd: folder,
  });
  expect(version).toMatch(/^3\.\d+/);
});
