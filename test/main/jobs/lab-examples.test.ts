import { expect, test } from 'vitest';
import { matchOf } from '../../../main/jobs/lab/match.js';
import { Readings } from '../../../main/runner/readings.js';

test('one comparison after another generates its input once for each kernel and size', async () => {
  const readings = new Readings();
  const exampleFor = async (params) => {
    const reading = await readings.begin({ kind: 'ab', params });
    const { example } = await matchOf(reading, params, []);
    await readings.end(reading);
    return example;
  };
  const first = await exampleFor({ kernel: 'copy', size: 16 });
  expect((await exampleFor({ kernel: 'copy', size: 32 })).problem.length).toBe(8 * 32 * 32);
  expect((await exampleFor({ kernel: 'multiply-add', size: 16 })).inputs).toEqual({});
  expect(await exampleFor({ kernel: 'copy', size: 16 })).toBe(first);
});
