import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { softwareDrivers } from '../../main/device/software-driver.js';
import { FIRST_PART_FINISHED, startJob, withFault } from '../support/crashes.js';
import { FIXTURES, newFolder } from '../support/files.js';
import { queue } from '../support/jobs.js';
import { contentsOf, jobInParts } from '../support/parts.js';

test('a device process that dies leaves its parts to the others', async () => {
  const job = await jobInParts('integrate to CSV', queue);
  const env = withFault({ ...FIRST_PART_FINISHED, action: 'kill the device process' });
  const { stderr } = await startJob(job, ['--devices=0,0,0'], { env }).ended();
  expect([stderr, contentsOf(job.folder)]).toEqual([
    expect.stringMatching(/was killed.*tried again/),
    job.contents,
  ]);
});

test('a killed command takes all its device processes along', async () => {
  const job = await jobInParts('integrate to NeXus', queue);
  const env = withFault({ ...FIRST_PART_FINISHED, action: 'kill the command' });
  await startJob(job, ['--devices=0,0'], { env }).ended();
  const { stderr } = await startJob(job, ['--devices=0,0', '--resume']).ended();
  expect([stderr, contentsOf(job.folder)]).toEqual([
    expect.stringContaining('Resuming'),
    job.contents,
  ]);
});

const swiftShader = softwareDrivers().find((path) => path.includes('swiftshader'));
/** A folder into which Mesa's Vulkan drivers have been unpacked, or / if they are installed. */
const MESA = process.env.BEAMBENCH_TEST_MESA;

describe.skipIf(!swiftShader)('stand-in cards', () => {
  /** Three identical ones, or one for each name. */
  function cards(names = undefined) {
    const folder = newFolder();
    const driver = JSON.stringify(join(dirname(swiftShader), 'libvk_swiftshader.so'));
    const manifests = [1, 2, 3].slice(0, names?.length).map((bus) => {
      const library = join(folder, `${bus}.so`);
      execFileSync('cc', [
        '-shared',
        '-fPIC',
        `-DBUS=${bus}`,
        ...(names ? [`-DNAME="${names[bus - 1]}"`, `-DMODEL=${bus}`] : []),
        `-DDRIVER=${driver}`,
        '-o',
        library,
        join(FIXTURES, 'twin-card.c'),
      ]);
      const ICD = { library_path: library, api_version: '1.3.0' };
      writeFileSync(`${library}.json`, JSON.stringify({ file_format_version: '1.0.0', ICD }));
      return `${library}.json`;
    });
    const log = join(folder, 'opened');
    const opened = () =>
      existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').sort() : [];
    return { env: { VK_ICD_FILENAMES: manifests.join(':'), TWIN_LOG: log }, opened };
  }

  test("without Mesa's layer, the second twin is refused and not taken for the first", async () => {
    const job = await jobInParts('integrate to CSV', queue);
    const { env, opened } = cards();
    const { status, stderr } = await startJob(job, ['--device=1'], {
      env: { ...env, NODEVICE_SELECT: '1' },
    }).ended();
    expect([status, stderr, opened()]).toEqual([
      2,
      expect.stringContaining('one of 3 identical cards'),
      [],
    ]);
  });

  /** The prefix for a command that sees these models, and no others, on the PCI bus. */
  function withModels(models) {
    const bus = newFolder();
    for (const model of models) {
      mkdirSync(join(bus, 'pci/devices', model), { recursive: true });
      const facts = { class: '0x030000', vendor: '0x1234', device: model };
      for (const [name, text] of Object.entries(facts))
        writeFileSync(join(bus, 'pci/devices', model, name), `${text}\n`);
    }
    const script = 'mount --bind "$0" /sys/bus && exec "$@"';
    return ['unshare', '--map-root-user', '--mount', 'sh', '-c', script, bus];
  }

  test.each([
    [['0x0001', '0x0002'], 0, ['2'], '"device":"RTX A400"'],
    [[], 2, [], '(RTX A400) is out of reach'],
  ])(
    "a card whose name is part of the first's is opened or refused: %j",
    async (models, ...expected) => {
      const job = await jobInParts('integrate to CSV', queue);
      const { env, opened } = cards(['RTX A4000', 'RTX A400']);
      const { status, stdout, stderr } = await startJob(job, ['--device=1', '--json'], {
        env: { ...env, NODEVICE_SELECT: '1' },
        prefix: withModels(models),
      }).ended();
      expect([status, opened(), stdout + stderr]).toEqual(
        expected.with(2, expect.stringContaining(expected[2])),
      );
    },
  );

  test.skipIf(!MESA)('with the layer in BEAMBENCH_TEST_MESA, each gets a process', async () => {
    const job = await jobInParts('integrate to CSV', queue);
    const { env, opened } = cards();
    const layer = {
      XDG_DATA_DIRS: join(MESA, 'usr/share'),
      LD_LIBRARY_PATH: join(MESA, 'usr/lib/x86_64-linux-gnu'),
    };
    const { stderr } = await startJob(job, ['--devices=all'], {
      env: { ...env, ...layer },
    }).ended();
    expect([opened(), contentsOf(job.folder)], stderr).toEqual([['1', '2', '3'], job.contents]);
  });
});
