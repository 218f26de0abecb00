// The protocol of docs/pipe.md, as a client in any language would speak it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../../main/api.js';
import { start } from '../support/command.js';
import { newFolder } from '../support/files.js';

const HELLO = { type: 'hello', protocol: 1 };

function connect() {
  const { child, output, done } = start(['pipe', '--no-history']);
  const replies = () => output.stdout.split('\n').slice(0, -1).map(JSON.parse);
  const send = (request) => child.stdin.write(`${JSON.stringify(request)}\n`);
  const ask = async (request, isAnswer) => {
    send(request);
    await expect.poll(() => replies().some(isAnswer), { interval: 10 }).toBe(true);
    return replies().find(isAnswer);
  };
  const ends = (id) => (reply) => reply.id === id && !['progress', 'notice'].includes(reply.type);
  return {
    send,
    hello: (more) => ask({ ...HELLO, ...more }, ({ type }) => type === 'ready'),
    run: (request) => ask({ type: 'run', ...request }, ends(request.id)),
    cancel: (id) => ask({ type: 'cancel', id }, ends(id)),
    end: () => (child.stdin.end(), done),
    done,
  };
}

test('jobs take and give arrays in files, fail alone, and can be cancelled', async () => {
  const pipe = connect();
  // As from another container, where that name is another file.
  const { folder } = await pipe.hello({ probe: { file: import.meta.filename, text: 'token' } });
  const [file, resultFile] = [join(folder, 'in'), join(folder, 'out')];
  const shape = [30, 2, 16];
  const data = new Float64Array(30 * 2 * 16).map((_, at) => Math.sin(((at % 16) * Math.PI) / 15));
  writeFileSync(file, Buffer.concat([Buffer.alloc(24), Buffer.from(data.buffer)]));
  writeFileSync(resultFile, '');
  const options = { angles: '0:174', center: 7.5, log: false };
  const input = { file, offset: 24, type: 'float64', shape };
  const reconstruct = (id, given) =>
    pipe.run({ id, job: 'reconstruct', params: { ...options, input: given }, resultFile });

  const refused = { type: 'failed', badInput: true };
  expect(await reconstruct(1, { ...input, type: 'complex64' })).toMatchObject({
    ...refused,
    field: 'input',
  });
  expect(await reconstruct(2, { ...input, offset: 32 })).toMatchObject(refused);
  expect(await pipe.run({ id: 3, job: 'fly', params: {}, resultFile })).toMatchObject(refused);

  const [{ arrays }, expected] = await Promise.all([
    reconstruct(4, input),
    run('reconstruct', { ...options, input: { data, shape } }, { history: false }),
  ]);
  expect(arrays).toEqual({
    volume: { file: resultFile, offset: 0, type: 'float32', shape: [2, 16, 16] },
  });
  expect(readFileSync(resultFile)).toEqual(Buffer.from(expected.arrays.volume.data.buffer));

  const endless = { size: '8', seed: '1', seeds: 1000, world: true };
  pipe.send({ type: 'run', id: 5, job: 'slime', params: endless, resultFile });
  expect(await pipe.cancel(5)).toEqual({ id: 5, type: 'cancelled' });
  expect(await pipe.end()).toMatchObject({ status: 0, stderr: '' });
  expect(existsSync(folder)).toBe(false);
});

test('a client whose files can be read gets no folder, and a breach of the protocol ends it', async () => {
  const probe = { file: join(newFolder(), 'probe'), text: 'token' };
  writeFileSync(probe.file, probe.text);
  const pipe = connect();
  expect(await pipe.hello({ probe })).toEqual({
    type: 'ready',
    protocol: 1,
    version: expect.any(String),
  });
  pipe.send({ type: 'run', id: 1 });
  expect(await pipe.done).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no request of protocol 1 (job:'),
  });
});
