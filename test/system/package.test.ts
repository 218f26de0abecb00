// The npm package, as those get it who install a tarball or a git URL. Needs the npm registry.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { JOB_KINDS } from '../../main/jobs/kinds.js';
import { attempt, CHECKOUT, codeIn, outputOf } from '../support/programs.js';

vi.setConfig({ testTimeout: 900_000, hookTimeout: 900_000 });

const top = fs.mkdtempSync(join(tmpdir(), 'beambench npm '));
const source = join(top, 'source');
const env = { ...process.env, npm_config_sqlite3_local_prebuilds: top };
const inFolder = (cwd, program, ...args) => outputOf(program, args, { cwd, env });
let fromTarball;

/** Offers the checkout's SQLite as its maker's download, which spares compiling it three times. */
function offerSqlite() {
  const folder = join(CHECKOUT, 'node_modules/sqlite3');
  const { version } = JSON.parse(fs.readFileSync(join(folder, 'package.json')));
  const archive = `sqlite3-v${version}-napi-v6-${process.platform}-${process.arch}.tar.gz`;
  return inFolder(folder, 'tar', 'czf', join(top, archive), 'build/Release/node_sqlite3.node');
}

/** A repository of the files as they are now, so that nothing is built in the checkout itself. */
async function copySource() {
  const listing = await inFolder(CHECKOUT, 'git', 'ls-files', '-zco', '--exclude-standard');
  for (const file of listing
    .split('\0')
    .filter((name) => name && fs.existsSync(join(CHECKOUT, name))))
    fs.cpSync(join(CHECKOUT, file), join(source, file));
  const git = (...args) =>
    inFolder(source, 'git', '-c', 'user.name=test', '-c', 'user.email=test', ...args);
  await git('init');
  await git('add', '.');
  await git('commit', '--no-verify', '--no-gpg-sign', '--message', 'Copy');
}

/** Installs into an empty folder, where any quarrel over peer dependencies is an error. */
async function install(name, what) {
  const folder = join(top, name);
  fs.mkdirSync(folder);
  const flags = ['--strict-peer-deps', '--prefer-offline', '--no-audit', '--no-fund'];
  await inFolder(folder, 'npm', 'install', '--prefix', '.', ...flags, what);
  return folder;
}

async function expectDemo(folder) {
  const demo = JSON.parse(await inFolder(folder, 'npx', '--no', 'beambench', 'demo', '--json'));
  expect(Math.abs(demo.center - demo.trueCenter)).toBeLessThan(0.5);
  expect(Math.abs(demo.powder.ring - demo.powder.trueRing)).toBeLessThan(0.1);
  expect(demo.run).toBeGreaterThan(0);
  expect(fs.existsSync(join(folder, 'beambench-demo/volume.tif'))).toBe(true);
  const versions = await inFolder(folder, 'npm', 'ls', '--all', '--parseable', '--long');
  expect(versions.match(/:h5wasm@0\.\d+/g)).toEqual([':h5wasm@0.10']);
  expect(fs.existsSync(join(folder, 'node_modules/beambench/dist/main/api.d.ts'))).toBe(true);
}

beforeAll(async () => {
  await Promise.all([offerSqlite(), copySource()]);
  fs.symlinkSync(join(CHECKOUT, 'node_modules'), join(source, 'node_modules'));
  const tarball = (await inFolder(source, 'npm', 'pack', '--silent')).trim().split('\n').at(-1);
  fromTarball = await install('from a tarball', join(source, tarball));
});

afterAll(() => fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 }));

test('installed from a tarball, it runs the demo', () => expectDemo(fromTarball));

test('in a folder with a space, the package compiles SQLite', async () => {
  const folder = join(top, 'compiled here');
  fs.mkdirSync(folder);
  const compiling = {
    ...process.env,
    npm_config_build_from_source: 'true',
    CFLAGS: '-O0',
    CXXFLAGS: '-O0',
  };
  const tarball = join(
    source,
    fs.readdirSync(source).find((name) => name.endsWith('.tgz')),
  );
  await outputOf('npm', ['install', '--prefix', '.', '--prefer-offline', '--no-audit', tarball], {
    cwd: folder,
    env: compiling,
  });
  expect(await inFolder(folder, process.execPath, '-p', "require('sqlite3').VERSION")).toMatch(
    /^3\.\d+/,
  );
});

test('installed from a git URL, it runs the demo', async () => {
  await expectDemo(await install('from git', `git+${pathToFileURL(source)}`));
});

test("the manual's scripts run and end, and of the modules under dist/ only the released ones can be imported", async () => {
  const printed = [];
  for (const code of codeIn('api.md', 'js'))
    printed.push(await inFolder(fromTarball, 'node', '--input-type=module', '--eval', code));
  expect(printed).toEqual([
    expect.stringMatching(/^Centre 3[23]\.\d+, in .*volume\.tif$/m),
    expect.stringMatching(/Binned by 2: \d[^]*reconstruct done/),
    expect.stringMatching(/^2 x 64 x 64 voxels; 0\.0(099|10)\d* in the middle/),
  ]);
  const deep =
    "import { JobQueue } from 'beambench/dist/main/queue/queue.js'; console.log(JobQueue.name)";
  expect(await inFolder(fromTarball, 'node', '--input-type=module', '--eval', deep)).toBe(
    'JobQueue\n',
  );
  const inner =
    "await import('beambench/dist/lib/main/api.js').catch(({ code }) => console.log(code))";
  expect(await inFolder(fromTarball, 'node', '--input-type=module', '--eval', inner)).toBe(
    'ERR_PACKAGE_PATH_NOT_EXPORTED\n',
  );
});

/** For each kind of job, lines that compile only if its types require just what its schema does. */
function requirements() {
  return Object.entries(JOB_KINDS).flatMap(([name, { schema }]) => {
    const required = Object.keys(schema.shape).filter(
      (key) => !schema.shape[key].safeParse(undefined).success,
    );
    const call = (keys) =>
      `await run('${name}', { ${keys.map((key) => `${key}: ${key in schema.shape ? 'anything' : 1}`)} });`;
    const lacking = required.map((key) => required.filter((other) => other !== key));
    return [
      call(required),
      call(Object.keys(schema.shape)),
      ...[...lacking, [...required, 'misspelt']].map(
        (keys) => `// @ts-expect-error\n${call(keys)}`,
      ),
    ];
  });
}

test("a consumer's compiler knows every job's parameters and results", async () => {
  const uses = `
    import { run, Session, type Params, type Result } from 'beambench';
    declare const anything: never;
    const options: Params<'integrate'> = { input: 'a.h5', out: 'a.csv', split: 'bbox', sum: true };
    const bins: number = (await run('integrate', { ...options, input: ['a.h5', 'b.h5'] })).result.bins;
    const volume: Result<'reconstruct'> = (await run('reconstruct', { input: '', out: '', center: 'auto' })).result;
    const status: string | undefined = (await new Session().history.find(1))?.status;
    // @ts-expect-error
    await run('integrate', { ...options, split: 'half' });
    // @ts-expect-error
    await run('integrate', { ...options, bins: '100' });
    // @ts-expect-error
    (await run('integrate', options)).result.center;
    // @ts-expect-error
    const limit: string = (await run('devices', {})).result.devices[0].limits.maxBufferSize;
    const named: string[] = [options.out, options.mask ?? ''];
    const frames = { data: new Uint16Array(8), shape: [2, 2, 2] };
    const length: number = (await run('integrate', { input: [frames, 'b.h5'], mask: frames })).arrays.radial.shape[0];
    // @ts-expect-error
    await run('integrate', { input: frames, poni: frames });
    // @ts-expect-error
    (await run('integrate', { input: frames, out: 'a.csv' })).arrays;
    const older: import('beambench/dist/main/engine/messages.js').Progress = { stage: '', done: 0, total: 1 };
    // @ts-expect-error
    await run('reconstrct', anything);
  `;
  const files = [[uses, ...requirements()].join('\n'), ...codeIn('api.md', 'js')].map(
    (code, index) => {
      fs.writeFileSync(join(fromTarball, `use${index}.mts`), code);
      return `use${index}.mts`;
    },
  );
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    target: 'es2022',
    types: ['node'],
    typeRoots: [join(CHECKOUT, 'node_modules/@types')],
  };
  fs.writeFileSync(join(fromTarball, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  const compiler = join(CHECKOUT, 'node_modules/typescript/bin/tsc');
  expect(await attempt('node', [compiler], { cwd: fromTarball })).toMatchObject({
    status: 0,
    stdout: '',
  });
});
