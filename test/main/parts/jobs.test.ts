import { readFileSync } from 'node:fs';
import h5wasm from 'h5wasm/node';
import { expect, test } from 'vitest';
import { beambench } from '../../support/command.js';
import { framesOf, writeMaster, writePoni } from '../../support/diffraction.js';
import { newFolder, newPath, withHdf5 } from '../../support/files.js';
import { queue, reconstruct, succeed } from '../../support/jobs.js';
import { contentsOf, jobInParts } from '../../support/parts.js';
import { evenDegrees, simulate, writeExchange } from '../../support/scans.js';

test.each(['reconstruct to TIFF', 'integrate to CSV', 'spots with NeXus'])(
  '%s gives the same bits from two device processes',
  async (name) => {
    const job = await jobInParts(name, queue);
    const { result, kernelTimes } = await succeed(job.kind, { ...job.params, devices: '0,0' });
    expect(contentsOf(job.folder)).toEqual(job.contents);
    expect(result).toMatchObject(job.result);
    expect(kernelTimes).not.toEqual([]);
  },
);

test.each([
  [{ partition: 'gpu' }, '--partition needs --slurm'],
  [{ slurm: 2, devices: 'all' }, '--devices and --slurm exclude'],
  [{ device: '0', devices: '0,1' }, '--devices and --device exclude'],
  [{ devices: '0,' }, '--devices must be'],
  [{ slurm: 0 }, '--slurm must be'],
])('%j is refused', (params, message) => {
  expect(() => queue.submit('spots', { input: 'a', out: 'b', ...params })).toThrow(message);
});

test('an aborted sweep is marked as partial in the file, beside it, and in the history', async () => {
  const shape = { height: 8, width: 8 };
  const input = writeMaster(
    newFolder(),
    [framesOf(Uint16Array, 2, shape, () => 3), undefined],
    shape,
  );
  const out = newPath('p.h5');
  const { result, outputs } = await succeed('integrate', { input, poni: writePoni(shape), out });
  const record = withHdf5(out, (file) =>
    JSON.parse(file.get('entry/integration/parameters/json').value),
  );
  expect(result.partial).toContain('data_000002.h5 is missing');
  expect([record.partial, readFileSync(outputs[1], 'utf8')]).toEqual([
    result.partial,
    expect.stringContaining(result.partial),
  ]);
  expect((await beambench('history', '--limit', 1)).stdout).toContain('done, partial');
});

test('so is an aborted scan', async () => {
  const scan = simulate({ width: 16, degrees: evenDegrees(8) });
  const written = {
    data: scan.counts.subarray(0, 6 * 32),
    shape: [6, 2, 16],
    maxshape: [8, 2, 16],
  };
  const input = writeExchange(scan, {
    'exchange/data': { ...written, chunks: [1, 2, 16], compression: 'gzip' },
  });
  const file = new h5wasm.File(input, 'a');
  file.get('exchange/data').resize([8, 2, 16]);
  file.close();
  const { result, out } = await reconstruct({ input, center: 8 });
  expect(result.partial).toContain('2 of the 12 frames');
  expect(readFileSync(out, 'latin1')).toContain('"partial":"The scan is incomplete');
});
