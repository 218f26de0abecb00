import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { kernelNamed } from '../../../gpu/kernels.js';
import { obstacles } from '../../../main/jobs/tools/doctor/graphics.js';
import { checkKernels } from '../../../main/jobs/tools/doctor/self-check.js';
import { start } from '../../support/command.js';
import { writeText } from '../../support/diffraction.js';
import { newFolder } from '../../support/files.js';
import { gpu } from '../../support/gpu.js';
import { queue } from '../../support/jobs.js';

const isLinux = process.platform === 'linux';

async function doctor(env) {
  const { status, stdout, stderr } = await start(['doctor', '--engine', 'lab', '--json'], { env })
    .done;
  const result = JSON.parse(stdout);
  const checks = Object.fromEntries(result.checks.map((check) => [check.name, check]));
  return { ...result, status, stderr, checks };
}

test('a sound installation passes, is described, and is left as it was', async () => {
  const home = newFolder();
  const env = { BEAMBENCH_HOME: home };
  const { status, stdout } = await start(['doctor', '--engine', 'lab'], { env }).done;
  expect([status, stdout]).toEqual([0, expect.not.stringContaining('FAILED')]);
  for (const fact of [gpu.info.name, gpu.info.driver, join(home, 'history.sqlite')])
    expect(stdout).toContain(fact);
  expect(stdout).toMatch(
    new RegExp(`^workgroup +${gpu.info.limits.maxComputeInvocationsPerWorkgroup} `, 'm'),
  );
  expect(stdout).toMatch(/^ok +lab +equal to the CPU's answer/m);
  expect(readdirSync(home, { recursive: true })).toEqual(['locks']);
});

test('it names native modules that do not load and a home that cannot be written', async () => {
  const home = join(writeText('file', ''), 'home');
  const { status, stderr, checks } = await doctor({
    NODE_OPTIONS: '--no-addons',
    BEAMBENCH_HOME: home,
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/These checks failed: home folder, cache folder, SQLite, Dawn/);
  expect(checks['home folder'].finding).toBe(
    `Cannot write ${home}: a part of the path is not a folder.`,
  );
  expect(checks['home folder'].remedy).toContain('BEAMBENCH_HOME');
  expect(checks.SQLite.remedy).toContain('npm rebuild sqlite3');
  expect(checks.Dawn.finding).toMatch(/does not load.*addons is disabled/);
  expect(checks).toMatchObject({
    HDF5: { status: 'ok' },
    history: { status: 'skipped' },
    device: { status: 'skipped' },
    lab: { status: 'skipped' },
  });
});

test.runIf(isLinux)('it blames a Vulkan loader that does not load', async () => {
  const loader = writeText('libvulkan.so.1', 'no library');
  const { status, checks, devices } = await doctor({ LD_LIBRARY_PATH: dirname(loader) });
  expect([status, devices]).toEqual([1, []]);
  expect(checks['Vulkan loader']).toMatchObject({
    status: 'failed',
    finding: expect.stringContaining(loader),
    remedy: expect.stringContaining('libvulkan1'),
  });
  expect(checks.device).toMatchObject({
    status: 'failed',
    finding: expect.stringContaining('Vulkan loader'),
  });
});

test.runIf(isLinux)('it outlives a crash in an engine, and says which kernel it was', async () => {
  const hook = writeText(
    'crash.cjs',
    `const { send } = process;
     if (process.argv[1].endsWith('probe-process.js')) process.send = (message) =>
       send.call(process, message, () => /kernel copy/.test(message.step) && process.kill(process.pid, 'SIGBUS'));`,
  );
  const { status, checks } = await doctor({ NODE_OPTIONS: `--require "${hook}"` });
  expect(status).toBe(1);
  expect(checks.lab).toMatchObject({
    status: 'failed',
    finding: 'a crash (SIGBUS) while running the kernel copy',
    remedy: expect.stringContaining('--device'),
  });
});

test('a kernel that is off by a thousandth fails the self-check, and the others are still tried', async () => {
  const copy = kernelNamed('copy');
  const twin =
    (...given) =>
    (index) =>
      1.001 * copy.twin(...given)(index);
  const steps = [];
  const found = await checkKernels(gpu, [{ ...copy, name: 'wrong', twin }, copy], (step) =>
    steps.push(step),
  );
  expect(found).toEqual({
    status: 'failed',
    finding: expect.stringMatching(/^wrong: \S+ is 1.0e-3 from the CPU's answer[^;]*$/),
  });
  expect(steps).toHaveLength(2);
});

test('an unknown engine is bad input', async () => {
  expect(await queue.submit('doctor', { engine: 'tomo' }).outcome).toMatchObject({
    badInput: true,
    error: expect.stringContaining('The engines are tomography, diffraction'),
  });
});

test('it says which driver a card needs, and which variable hides drivers', () => {
  const root = newFolder();
  const devices = {
    a: ['0x030200', '0x10de'],
    b: ['0x030200', '0x10de'],
    network: ['0x020000', '0x8086'],
  };
  for (const [name, [kind, vendor]] of Object.entries(devices)) {
    const folder = join(root, 'sys/bus/pci/devices', name);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'class'), `${kind}\n`);
    writeFileSync(join(folder, 'vendor'), `${vendor}\n`);
  }
  expect(obstacles(root, { VK_ICD_FILENAMES: '/gone.json' })).toEqual([
    'VK_ICD_FILENAMES hides every driver but /gone.json (which is not there): unset it.',
    expect.stringMatching(/an NVIDIA card.*nvidia-vulkan-icd/),
  ]);
  expect(obstacles(newFolder(), {})).toEqual([]);
});
