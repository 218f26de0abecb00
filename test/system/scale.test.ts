// Time is the processor's, which does not depend on what else the machine is doing.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sumOf } from '../../main/common/numbers.js';
import { JobQueue } from '../../main/queue/queue.js';
import { writePoni } from '../support/diffraction.js';
import { newPath, writeTiff } from '../support/files.js';

const FRAME = { height: 256, width: 256 };

/** The usual sweep is two full batches, since buffers grow with the input up to that. */
function sweep(times) {
  const frames = 130 * times;
  const values = new Uint32Array(frames * FRAME.height * FRAME.width).fill(5);
  for (let pixel = 0; pixel < values.length; pixel += 1021) values.fill(900, pixel, pixel + 3);
  return writeTiff(newPath('frames.tif'), values, [frames, FRAME.height, FRAME.width]);
}

function scan(times) {
  const shape = [2, 160 * times, 128];
  return writeTiff(
    newPath('scan.tif'),
    new Uint16Array(shape[0] * shape[1] * shape[2]).fill(500),
    shape,
  );
}

const JOBS = {
  reconstruct: (times) => ({
    input: scan(times),
    out: newPath('v.tif'),
    center: 64,
    flats: 900,
    angles: '0:90',
  }),
  integrate: (times) => ({ input: sweep(times), out: newPath('p.csv'), poni: writePoni(FRAME) }),
  spots: (times) => ({ input: sweep(times), out: newPath('s.csv'), threshold: 100 }),
  slime: (times) => ({
    size: '1',
    seed: '0',
    x0: 0,
    z0: 0,
    width: 2200 * times,
    height: 2200,
    out: newPath('h.csv'),
  }),
};

function usageOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
  return { ticks: Number(fields[11]) + Number(fields[12]), bytes: 1024 * Number(peak) };
}

test.each(Object.keys(JOBS))(
  'at ten times the input, the time of %s grows with the work, and its memory does not',
  async (kind) => {
    const queue = new JobQueue(undefined);
    onTestFinished(() => queue.close());
    const usage = [];
    // The first run starts the process and compiles.
    for (const times of [0.1, 1, 10]) {
      const params = { ...JOBS[kind](times), ...(kind !== 'slime' && { memory: 64 }) };
      expect((await queue.submit(kind, params).outcome).status).toBe('done');
      const files = [params.input, params.out].filter(Boolean);
      usage.push({
        ...usageOf(queue.devicePid),
        moved: sumOf(files.map((file) => statSync(file).size)),
      });
      for (const file of files) rmSync(dirname(file), { recursive: true });
    }
    const [warm, usual, large] = usage;
    expect(large.ticks - usual.ticks).toBeLessThan(15 * (usual.ticks - warm.ticks));
    expect(large.moved).toBeGreaterThan(100e6);
    expect(large.bytes - usual.bytes).toBeLessThan(large.moved / 2);
  },
);
