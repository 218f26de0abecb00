// Programs that were written for the first release keep working.
import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { builtScript } from '../../main/system/installation.js';
import { RELEASED_MODULES } from '../../resources/scripts/released-modules.js';
import { newPath, readTiff } from '../support/files.js';
import { asTiff, simulate } from '../support/scans.js';

/** Runs a program in Node itself, since the test runner does not check the names of imports. */
function answerOf(program, given) {
  const start = `const given = ${JSON.stringify(given)};
    const load = (path) => import('${pathToFileURL(builtScript(''))}/' + path + '.js');`;
  const input = `${start} console.log(JSON.stringify(await (${program})())); process.exit();`;
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module'], { input }));
}

test('every module gives its names, and nothing but those', () => {
  const isImported = ([path, sources]) =>
    !path.startsWith('main/desktop/') && !['', '*'].includes(Object.values(sources)[0]);
  const expected = Object.entries(RELEASED_MODULES)
    .filter(isImported)
    .map(([path, sources]) => {
      const names = Object.values(sources).flatMap((list) => list.split(', '));
      const values = names.filter((name) => !name.startsWith('type '));
      return [path, values.map((name) => name.split(' ').at(-1)).sort()];
    });
  const program = `() => Promise.all(given.map(async (path) => [path, Object.keys(await load(path))]))`;
  expect(
    answerOf(
      program,
      expected.map(([path]) => path),
    ),
  ).toEqual(expected);
  expect(expected.length).toBeGreaterThan(380);
});

test('the functions whose signatures have changed take their earlier arguments', async () => {
  const program = `async () => {
    const { Files } = await load('main/formats/files');
    const { WorkerPool } = await load('main/formats/workers/worker-pool');
    const { openTiff } = await load('main/formats/tiff/stack');
    const { openParts } = await load('main/jobs/tomo/scan-parts');
    const { toggle, path, infoOf } = await load('main/jobs/fields');
    const { SpotTable, SPOTS_HEADER } = await load('main/jobs/spots/table');
    const { Engine } = await load('main/engine/engine');
    const { JOB_KINDS, parseParams } = await load('main/jobs/kinds');
    const { report } = await load('main/cli/reports');
    const files = new Files(0);
    const params = parseParams(JOB_KINDS.reconstruct, given);
    const ending = await new Engine(() => {}).run({ kind: 'reconstruct', params });
    const spot = { x: 1, y: 2, intensity: 3.5, pixels: 4 };
    return [
      (await openTiff(files, given.input)).frames,
      (await openParts({ files, signal: new AbortController().signal, addInputs() {} }, given.input)).projections.width,
      (await new WorkerPool(1).run('images', 'decodeImage', given.input, 0)).length,
      [toggle('on', true).parse(undefined), infoOf(path('where', 'DIR')).value],
      SPOTS_HEADER + new SpotTable({ hitSpots: 1 }, undefined, {}).rows(7, [spot]).text,
      report('reconstruct', ending.result, { outputs: ending.outputs, seconds: 1 }).split('\\n')[1],
    ];
  }`;
  const params = { ...asTiff(simulate({ width: 16 })), out: newPath('volume.tif') };
  expect(answerOf(program, params)).toEqual([
    72,
    16,
    2 * 16 * 4,
    [true, 'DIR'],
    'frame,x,y,intensity,pixels,resolution\n7,1.000,2.000,3.5,4,\n',
    'Volume 2 x 16 x 16, float32',
  ]);
  expect((await readTiff(params.out)).shape).toEqual([2, 16, 16]);
});
