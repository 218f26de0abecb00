// Frames at 100 a second, with a kill in the middle. BEAMBENCH_TEST_FRAMES=10000 is the full size.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { median } from '../../main/common/numbers.js';
import { writePoni } from '../support/diffraction.js';
import { newFolder, newPath, writeTiff } from '../support/files.js';
import { history, succeed } from '../support/jobs.js';
import { frameNumbered, namesIn, startWatch, textOf } from '../support/live.js';

const FRAMES = Number(process.env.BEAMBENCH_TEST_FRAMES ?? 2500);
const FRAME_MS = 10;
const SHAPE = { height: 64, width: 64 };
/** A prime, so that a result under a neighbour's name would show. */
const PATTERNS = 7;
/** Garbage comes and goes by tens of MiB. Jobs that were never freed would take far more. */
const MOST_GROWTH_MIB = 100;
const PATIENCE = { timeout: 900_000, interval: 200 };

/** Of a process and its children, in MiB. */
function residentMemory(pid) {
  try {
    const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    return children.reduce((sum, child) => sum + residentMemory(child), own / 1024);
  } catch {
    return 0;
  }
}

const doneBy = ({ output }) => [...output.stderr.matchAll(/^Done.*?: (\S+)/gm)].map(([, at]) => at);

test.runIf(process.platform === 'linux')(
  'each frame of a stream is done once, across a kill, in flat memory',
  async () => {
    const [folder, out] = [newFolder(), newFolder()];
    const poni = writePoni(SHAPE);
    const patterns = Array.from({ length: PATTERNS }, (_, at) =>
      frameNumbered(5 * at, { shape: SHAPE }),
    );
    const begin = () =>
      startWatch(folder, 'integrate', '--poni', poni, '--bins', 50, '--out', `${out}/{name}.csv`);
    const write = async () => {
      const began = performance.now();
      for (let frame = 0; frame < FRAMES; frame++) {
        const early = began + frame * FRAME_MS - performance.now();
        if (early > 0) await setTimeout(early);
        writeTiff(join(folder, `f_${frame}.tif`), patterns[frame % PATTERNS], [1, 64, 64]);
      }
    };
    const stampOf = (...path) => statSync(join(...path)).mtimeMs;

    const first = begin();
    const writing = write();
    await expect.poll(() => doneBy(first).length, PATIENCE).toBeGreaterThan(0.4 * FRAMES);
    first.child.kill('SIGKILL');
    await first.done;
    const before = new Map(namesIn(out).map((name) => [name, stampOf(out, name)]));

    const second = begin();
    const memory = [];
    const countDone = () => {
      const done = doneBy(second).length;
      if (done > 0) memory.push({ done, mib: residentMemory(second.child.pid) });
      return before.size + done;
    };
    await expect.poll(countDone, PATIENCE).toBeGreaterThanOrEqual(FRAMES);
    await writing;
    const summary = await second.stop();

    expect(summary).toMatchObject({ status: 0, done: FRAMES - before.size, skipped: before.size });
    const told = [...doneBy(first), ...doneBy(second)];
    expect(new Set(told).size).toBe(told.length);
    expect(namesIn(out)).toHaveLength(FRAMES);
    expect([...before].filter(([name, stamp]) => stampOf(out, name) !== stamp)).toEqual([]);
    expect((await history.list(10)).map(({ status }) => status)).toEqual(['done', 'interrupted']);

    const delays = [];
    for (let pattern = 0; pattern < PATTERNS; pattern++) {
      const alone = newPath('plain.csv');
      const input = [join(folder, `f_${pattern}.tif`)];
      await succeed('integrate', { input, poni, bins: 50, out: alone });
      for (let frame = pattern; frame < FRAMES; frame += PATTERNS) {
        expect(textOf(out, `f_${frame}.csv`)).toBe(textOf(alone));
        delays[frame] = (stampOf(out, `f_${frame}.csv`) - stampOf(folder, `f_${frame}.tif`)) / 1000;
      }
    }

    /** When the second watch had done such a share of its frames. */
    const memoryAt = (share) => memory.find(({ done }) => done >= share * summary.done).mib;
    const figures = [0.25, 0.5, 0.75, 1].map((share) => Math.round(memoryAt(share)));
    console.log(
      `Delay in s: median ${median(delays).toFixed(1)}, most ${Math.max(...delays).toFixed(1)}, ` +
        `last ${delays.at(-1).toFixed(1)}. MiB by quarters of the second watch: ${figures.join(', ')}.`,
    );
    expect(memoryAt(1) - memoryAt(0.5)).toBeLessThan(MOST_GROWTH_MIB);
  },
  1_800_000,
);
