// The Python package: its own tests, its linters, its wheel and the manual's scripts.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { shellWord } from '../../main/common/text.js';
import { builtScript } from '../../main/system/installation.js';
import { writeWheel } from '../../resources/installer/python-wheel.js';
import { condaPackages, hasConda } from '../support/conda.js';
import { newFolder } from '../support/files.js';
import { CHECKOUT, codeIn, outputOf } from '../support/programs.js';

const PROJECT = join(CHECKOUT, 'resources/python');
const BENCHMARK = join(CHECKOUT, 'resources/scripts/benchmark');
const PACKAGES = ['python=3.11', 'numpy', 'pyfai-base', 'h5py', 'ipykernel'];
const TOOLS = ['pip', 'flit-core', 'pytest', 'ruff=0.16', 'mypy=2'];

const ownPython = process.env.BEAMBENCH_TEST_PYTHON;
// In CI they fail for want of a Python, and are never skipped.
const isCi = process.env.BEAMBENCH_TEST_NEEDS_ELECTRON !== undefined;

describe.skipIf(!hasConda && !ownPython && !isCi)('the Python package', () => {
  let python, env, installed;
  const inProject = (...words) => outputOf(python, ['-m', ...words], { cwd: PROJECT, env });

  async function install(wheel) {
    const folder = newFolder();
    await inProject(
      'pip',
      'install',
      '--no-index',
      '--no-deps',
      '--no-compile',
      '-t',
      folder,
      wheel,
    );
    return folder;
  }

  /** Runs a script with the package of the installers' wheel. */
  function runScript(source, cwd) {
    return outputOf(python, ['-c', source], { cwd, env: { ...env, PYTHONPATH: installed } });
  }

  beforeAll(async () => {
    python =
      ownPython ?? join(await condaPackages('python', [...PACKAGES, ...TOOLS]), 'bin/python');
    const bin = newFolder();
    const words = [process.execPath, builtScript('main/cli/beambench.js')].map(shellWord).join(' ');
    writeFileSync(join(bin, 'beambench'), `#!/bin/sh\nexec ${words} "$@"\n`, { mode: 0o755 });
    const { BEAMBENCH_COMMAND, ...outer } = process.env;
    env = { ...outer, PATH: bin + delimiter + outer.PATH };
    installed = await install(writeWheel(newFolder()));
  }, 900_000);

  test('passes its own tests', async () => {
    expect(await inProject('pytest', '--quiet', '--tb=short')).toMatch(/^\d+ passed/m);
  }, 900_000);

  test('passes ruff and mypy', async () => {
    const sources = ['--config', 'pyproject.toml', '.', BENCHMARK];
    expect(await inProject('ruff', 'check', ...sources)).toContain('All checks passed');
    expect(await inProject('ruff', 'format', '--check', ...sources)).toContain('already formatted');
    expect(await inProject('mypy')).toContain('no issues');
  }, 600_000);

  test("the installers' wheel has what pip's has", async () => {
    const [source, built] = [newFolder(), newFolder()];
    cpSync(PROJECT, source, { recursive: true, filter: (path) => !path.endsWith('_cache') });
    await inProject(
      'pip',
      'wheel',
      '--no-index',
      '--no-deps',
      '--no-build-isolation',
      '-w',
      built,
      source,
    );
    const [name] = readdirSync(built);
    const contentsOf = (folder) => {
      const read = (...path) => readFileSync(join(folder, ...path), 'utf8');
      const files = readdirSync(join(folder, 'beambench'), { recursive: true })
        .filter((path) => /\.(py|typed)$/.test(path))
        .map((path) => [path, read('beambench', path)]);
      const metadata = read(name.replace(/-py3.*/, '.dist-info'), 'METADATA');
      const entries = metadata.match(/^(Name|Version|Summary|Requires-\w+|License-Expr\w+): .*/gm);
      return { files: Object.fromEntries(files), entries: entries.sort() };
    };
    const expected = contentsOf(await install(join(built, name)));
    expect(expected.files).toHaveProperty(['py.typed']);
    expect(contentsOf(installed)).toEqual(expected);
  });

  test('the scripts of its page run, and import nothing but NumPy', async () => {
    const check = `
import sys
print(*sorted({name.partition(".")[0] for name in sys.modules} & {"h5py", "pyFAI", "IPython"}))`;
    expect(await runScript(`import beambench; beambench.lines("Si")${check}`, newFolder())).toBe(
      '\n',
    );
    const printed = await runScript(codeIn('python.md', 'python').join(''), newFolder());
    expect(printed).toMatch(/^\(4, 64, 64\)\n[^]*^\(200,\) \(200,\) \(200,\)$[^]*^bins$/m);
  });

  test("the script for pyFAI's users gives what it gave before", async () => {
    const [data, before, after] = codeIn('coming-from-pyfai.md', 'python');
    const comparison = `
# The pixels at the edge of a range are shared differently, as the page says.
found = result
numpy.testing.assert_allclose(found.radial, expected.radial, rtol=1e-6)
print(numpy.max(numpy.abs(found.intensity / expected.intensity - 1)[1:-1]))`;
    const source = [data, before, 'expected = result\n', after, comparison].join('');
    expect(Number(await runScript(source, newFolder()))).toBeLessThan(1e-5);
  });

  test("the script for TomoPy's users gives the slices of the page's command", async () => {
    const folder = newFolder();
    const [commands] = codeIn('coming-from-tomopy.md', 'sh');
    await outputOf('sh', ['-ec', commands.replace('slices/', 'slices.h5')], { cwd: folder, env });
    const comparison = `
with h5py.File("slices.h5") as file:
    print(volume.shape, volume.tobytes() == file["entry/data/data"][()].tobytes())`;
    const [, after] = codeIn('coming-from-tomopy.md', 'python');
    expect(await runScript(after + comparison, folder)).toBe('(4, 96, 96) True\n');
  });

  test("the benchmark's row gives its figures, and finds their results right", async () => {
    const words = ['--folder', newFolder(), '--small', '--repeats', 1, '--only', 'python'];
    const table = await outputOf(process.execPath, [join(BENCHMARK, 'main.js'), ...words], {
      env: { ...env, BEAMBENCH_PYTHON: python },
    });
    const rows = table.trim().split('\n').slice(2);
    expect(rows.filter((row) => Number(row.split('|')[2]) > 0)).toHaveLength(5);
  });
});
