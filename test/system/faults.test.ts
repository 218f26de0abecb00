// Whole commands under errors of the system, a closed terminal, and input that announces too much.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import h5wasm from 'h5wasm/node';
import { describe, expect, onTestFinished, test } from 'vitest';
import { shellWord } from '../../main/common/text.js';
import { History } from '../../main/history/history.js';
import { keptParts } from '../../main/outputs/stores.js';
import { builtScript } from '../../main/system/installation.js';
import { beambench, beambenchJson, start } from '../support/command.js';
import { FIRST_PART_FINISHED, startJob, withFault } from '../support/crashes.js';
import { writePoni } from '../support/diffraction.js';
import { newFolder, newPath, writeHdf5, writeTiff } from '../support/files.js';
import { history, queue } from '../support/jobs.js';
import { contentsOf, jobInParts, wordsOf } from '../support/parts.js';

describe('a system error within the HDF5 library', () => {
  test.each([
    ['ENOSPC', 'the disk is full'],
    ['EDQUOT', 'the disk quota is used up'],
  ])('%s is one line that names the output', async (action, cause) => {
    const job = await jobInParts('reconstruct to NeXus', queue);
    const env = withFault({ call: 'writeSync', path: 'output-0', action, inWorker: true });
    const { status, stderr } = await startJob(job, ['--device=0', '--center=12'], { env }).ended();
    expect([status, stderr]).toEqual([1, `beambench: Cannot write ${job.params.out}: ${cause}.\n`]);
  });

  test('is tried again by its code', async () => {
    const job = await jobInParts('reconstruct to NeXus', queue);
    const env = withFault({
      call: 'readSync',
      path: 'scan\\.h5$',
      nth: 4,
      action: 'ESTALE',
      inWorker: true,
    });
    const { stderr } = await startJob(job, [], { env }).ended();
    expect([stderr, contentsOf(job.folder)]).toEqual([
      expect.stringContaining('stale file handle. Trying again in 1 s.'),
      job.contents,
    ]);
  });
});

test("a file's name is no reason to try again", async () => {
  const { status, stderr } = await beambench(
    'reconstruct',
    newPath('EIO: test.h5'),
    '--out',
    newPath('v.tif'),
  );
  expect([status, stderr]).toEqual([2, expect.not.stringContaining('Trying again')]);
});

describe.runIf(process.platform === 'linux')('when the terminal closes', () => {
  async function hangUp(line) {
    const pixels = new Uint8Array(100 * 600 * 64).fill(9);
    const input = writeTiff(newPath('long.tif'), pixels, [100, 600, 64]);
    const out = newPath('v.tif');
    const words = [
      process.execPath,
      builtScript('main/cli/beambench.js'),
      ...wordsOf({ kind: 'reconstruct', params: { input, out, center: 30 } }),
    ];
    // `script` gives the command a terminal, which closes when it is killed.
    const terminal = spawn('script', ['-qc', line(words.map(shellWord).join(' ')), '/dev/null'], {
      cwd: newFolder(),
      env: { ...process.env, SHELL: '/bin/sh' },
    });
    onTestFinished(() => void terminal.kill('SIGKILL'));
    await expect.poll(() => readdirSync(dirname(out)), { interval: 10 }).not.toEqual([]);
    terminal.kill('SIGKILL');
    await once(terminal, 'exit');
    const status = async () => (await history.search(out, undefined, 1))[0]?.status;
    await expect.poll(status).toMatch(/done|cancelled|failed|interrupted/);
    return [await status(), existsSync(out)];
  }

  test('a command under nohup goes on', async () => {
    expect(await hangUp((command) => `nohup ${command} & wait`)).toEqual(['done', true]);
  });

  test('any other is cancelled', async () => {
    expect(await hangUp((command) => `exec ${command}`)).toEqual(['cancelled', false]);
  });
});

describe('a small file that announces millions of frames', () => {
  function announcing(frames, path) {
    const data = {
      data: new Uint16Array(64).fill(5),
      shape: [1, 8, 8],
      maxshape: [frames, 8, 8],
      chunks: [1, 8, 8],
    };
    const file = new h5wasm.File(writeHdf5(newPath('huge.h5'), { [path]: data }), 'a');
    file.get(path).resize([frames, 8, 8]);
    file.close();
    return file.filename;
  }
  /** Ten million of anything do not fit. */
  const env = { NODE_OPTIONS: '--max-old-space-size=64' };

  test.each([
    ['reconstruct', 9_000_000, 'exchange/data', 'v.tif'],
    ['integrate', 10_000_000, 'entry/data/data', 'p.csv'],
  ])('is refused by %s before they are listed', async (kind, frames, path, out) => {
    const { status, stderr } = await start(
      [kind, announcing(frames, path), '--out', newPath(out)],
      { env },
    ).done;
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/limit is (262144|1048576) .*--memory \d+/),
    ]);
  });

  test('is a partial sweep if --memory allows, and no scan', async () => {
    const input = announcing(200_000, 'exchange/data');
    const words = [
      'integrate',
      input,
      '--poni',
      writePoni({ height: 8, width: 8 }),
      '--out',
      newPath('p.csv'),
    ];
    expect((await beambench(...words, '--memory', 300)).stderr).toContain('give --memory 391');
    expect(await beambenchJson(...words, '--memory', 391)).toMatchObject({
      frames: 1,
      missingFrames: 199_999,
    });
    expect((await beambench('reconstruct', input, '--out', newPath('v.tif'))).stderr).toContain(
      'but holds 1',
    );
  });
});

describe('clean', () => {
  test.each(['by the history', 'in a named folder'])(
    'finds the parts of a linked output %s',
    async (how) => {
      const job = await jobInParts('integrate to CSV', queue);
      const out = newPath('link.csv');
      symlinkSync(job.params.out, out);
      const linked = { ...job, params: { ...job.params, out } };
      const env = withFault({ ...FIRST_PART_FINISHED, action: 'kill the device process' });
      await startJob(linked, [], { env }).ended();
      const { folder } = keptParts(job.params.out);
      const { items } = await beambenchJson(
        'clean',
        ...(how === 'by the history' ? [] : [dirname(out)]),
      );
      expect([items.map(({ path }) => path), readdirSync(job.folder)]).toEqual([[folder], []]);
    },
  );

  test('lists all that it deletes', async () => {
    const folder = newFolder();
    const job = { kind: 'sample', params: { input: 'tomo', size: 8, out: join(folder, 's.h5') } };
    await startJob(job, [], {
      env: withFault({ call: 'writev', path: 'partial', action: 'kill both' }),
    }).ended();
    const left = readdirSync(folder).map((name) => join(folder, name));
    expect(left).toContainEqual(expect.stringMatching(/\.partial$/));
    for (const more of [['--dry-run'], []]) {
      const { items } = await beambenchJson('clean', folder, ...more);
      expect(items.map(({ path }) => path).sort()).toEqual(left);
    }
    expect(readdirSync(folder)).toEqual([]);
  });

  test('does not load the inputs of every run', async () => {
    const home = newFolder();
    const runs = new History(join(home, 'history.sqlite'));
    const input = Array.from(
      { length: 3600 },
      (_, frame) => `/data/${'sweep/'.repeat(30)}${frame}.cbf`,
    );
    mkdirSync(join(home, 'out'));
    for (let run = 0; run < 100; run++)
      await runs.begin('integrate', { input, out: join(home, 'out/p.csv') });
    const env = { BEAMBENCH_HOME: home, NODE_OPTIONS: '--max-old-space-size=48' };
    expect(await start(['clean'], { env }).done).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('0 items'),
    });
  });
});
