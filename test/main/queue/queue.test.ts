import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { InputError } from '../../../main/common/errors.js';
import { History } from '../../../main/history/history.js';
import { JobQueue } from '../../../main/queue/queue.js';
import { newPath } from '../../support/files.js';
import { history, queue, reconstruct } from '../../support/jobs.js';
import { besidesParts } from '../../support/parts.js';
import { asTiff, evenDegrees, simulate } from '../../support/scans.js';

const quick = () => ({
  ...asTiff(simulate({ width: 16, degrees: evenDegrees(8) })),
  out: newPath('v.tif'),
});

/** A job of many slabs, once its first slices are written. */
async function underWay(more = {}) {
  const counts = new Float32Array(200 * 2000 * 32).fill(5000);
  const scan = { shape: [200, 2000, 32], degrees: evenDegrees(200), center: 16, counts };
  const job = queue.submit('reconstruct', {
    ...asTiff(scan),
    out: newPath('v.tif'),
    gpuMemory: 1,
    ...more,
  });
  while ((await once(job, 'progress'))[0].stage !== 'Reconstructing');
  return job;
}

test('jobs run in order, in one process, with progress', async () => {
  const events = [];
  const jobs = ['a', 'b'].map((name) => {
    const job = queue.submit('reconstruct', quick());
    job.on('start', () => events.push(`${name} starts`));
    job.on(
      'progress',
      ({ stage, done }) =>
        stage === 'Reconstructing' && done === 2 && events.push(`${name} is through`),
    );
    return job.outcome.then(() => queue.devicePid);
  });
  expect(new Set(await Promise.all(jobs)).size).toBe(1);
  expect(events).toEqual(['a starts', 'a is through', 'b starts', 'b is through']);
});

test('wrong parameters are refused at once', () => {
  expect(() => queue.submit('reconstruct', { ...quick(), colour: 1 })).toThrow(InputError);
});

test('cancelling stops a running job, drops a waiting one, and leaves only finished parts', async () => {
  const running = await underWay();
  const pid = queue.devicePid;
  const waiting = queue.submit('reconstruct', quick());
  waiting.cancel();
  expect((await waiting.outcome).status).toBe('cancelled');
  running.cancel();
  const { status, run } = await running.outcome;
  expect([status, (await history.find(run)).status]).toEqual(['cancelled', 'cancelled']);
  expect(besidesParts(running.params.out)).toEqual([]);
  await reconstruct(asTiff(simulate({ width: 16 })));
  expect(queue.devicePid).toBe(pid);
});

test('a device process that hangs is killed when its job is cancelled', async () => {
  const job = await underWay();
  process.kill(queue.devicePid, 'SIGSTOP');
  job.cancel();
  expect((await job.outcome).status).toBe('cancelled');
  expect(besidesParts(job.params.out)).toEqual([]);
});

test('a killed device process fails only its job, and spares the earlier result', async () => {
  const out = newPath('v.tif');
  writeFileSync(out, 'earlier');
  const doomed = await underWay({ out, force: true });
  const next = queue.submit('reconstruct', quick());
  process.kill(queue.devicePid, 'SIGKILL');
  const outcome = await doomed.outcome;
  expect(outcome).toMatchObject({
    status: 'failed',
    badInput: false,
    error: expect.stringContaining('was killed'),
  });
  expect([besidesParts(out), readFileSync(out, 'utf8')]).toEqual([['v.tif'], 'earlier']);
  expect(await history.find(outcome.run)).toMatchObject({
    status: 'failed',
    inputs: [doomed.params.input],
  });
  expect((await next.outcome).status).toBe('done');
});

test('a Node that cannot be started fails the job', async () => {
  const broken = new JobQueue(history, newPath('no-node'));
  expect((await broken.submit('devices', {}).outcome).error).toContain('could not be started');
  await broken.close();
});

test('a damaged history costs a notice, not the job', async () => {
  const file = newPath('history.sqlite');
  writeFileSync(file, 'not a database, and long enough to be looked at'.repeat(50));
  const own = new JobQueue(new History(file));
  const outcome = await own.submit('reconstruct', quick()).outcome;
  await own.close();
  expect(outcome).toMatchObject({
    status: 'done',
    run: 1,
    notices: [expect.stringContaining('set aside')],
  });
});
