// OME-Zarr with the programs that our users have, and as a long job.
import { readFileSync, rmSync, statSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { builtScript } from '../../main/system/installation.js';
import { beambenchJson } from '../support/command.js';
import { condaPackage, hasConda } from '../support/conda.js';
import { cutOffWithAllParts, startJob, withFault } from '../support/crashes.js';
import { newFolder, newPath } from '../support/files.js';
import { forgetOutputs, queue, reconstruct, succeed } from '../support/jobs.js';
import { contentsOf, jobInParts } from '../support/parts.js';
import { CHECKOUT, outputOf } from '../support/programs.js';
import { evenDegrees, simulate, writeExchange } from '../support/scans.js';
import { openWindow } from '../support/window.js';
import { readWhole } from '../support/zarr.js';

const JOB = 'reconstruct to OME-Zarr';
const INSTALLING_MS = 600_000;

const scanOf = (width, rows) =>
  writeExchange(
    simulate({ width, rows, degrees: evenDegrees(24), center: width / 2, noise: 0.01 }),
  );

async function volumeOf(params) {
  const out = newPath('v.ome.zarr');
  await succeed('reconstruct', { ...params, out });
  return out;
}

async function expectSameValues(path, expected) {
  const { shape, values } = await readWhole(path);
  expect(shape).toEqual(expected.shape);
  expect(values.every((value, index) => Object.is(value, expected.values[index]))).toBe(true);
}

describe.skipIf(!hasConda)("Python's zarr and ome-zarr", () => {
  const params = { input: scanOf(262, 19), center: 131, pixelSize: 0.5 };
  let python;
  beforeAll(async () => {
    const program = join(await condaPackage('ome-zarr=0.15.0'), 'bin/python');
    python = (script, ...words) =>
      outputOf(program, [join(CHECKOUT, 'test/support', script), ...words]);
  }, INSTALLING_MS);

  test.each(['float32', 'uint16', 'uint8'])('read every level of our %s volume', async (type) => {
    const [volume, folder] = [await volumeOf({ ...params, type }), newFolder()];
    const { axes, transformations } = JSON.parse(await python('read-ome-zarr.py', volume, folder));
    expect(axes).toEqual([...'zyx'].map((name) => ({ name, type: 'space', unit: 'micrometer' })));
    expect(transformations.map(([{ scale }]) => scale[0])).toEqual([0.5, 1, 2, 4]);
    await expectSameValues(join(folder, '0.npy'), await reconstruct({ ...params, type }));
    for (const level of [1, 2, 3]) {
      await expectSameValues(join(folder, `${level}.npy`), await readWhole(`${volume}/${level}`));
    }
  });

  test.each(['start', 'end'])(
    'leave gaps in shards with the index at the %s, which we tell of',
    async (place) => {
      const [whole, unfinished] = [newPath('a.zarr'), newPath('b.zarr')];
      await python('write-shards.py', whole, 4, place);
      await python('write-shards.py', unfinished, 3, place);
      expect((await readWhole(whole)).notices).toEqual([]);
      expect((await readWhole(unfinished)).notices.join()).toContain(
        'lacks 9 chunks within its shards',
      );
    },
  );

  test.each(['0.4', '0.5'])('write a scan in version %s that we reconstruct', async (version) => {
    const [folder, scan] = [newFolder(), newPath('scan.ome.zarr')];
    await python('read-ome-zarr.py', await volumeOf({ input: scanOf(40, 23), center: 20 }), folder);
    const input = join(folder, '0.npy');
    await python('write-ome-zarr.py', input, scan, version);
    await expectSameValues(scan, await readWhole(input));
    expect((await readWhole(scan)).steps).toEqual([3, 0.5, 0.5]);

    const options = { center: 20, log: false };
    const [plain, chunked] = [
      await reconstruct({ input, ...options }),
      await reconstruct({ input: scan, ...options }),
    ];
    expect(chunked.values).toEqual(plain.values);
  });
});

test("the metadata pass ngff-zarr's schema of OME-NGFF 0.5", async () => {
  // Only one module of it is wanted, and none of its large dependencies.
  const cwd = newFolder();
  const packed = await outputOf('npm', ['pack', '--silent', '@fideus-labs/ngff-zarr@0.14.0'], {
    cwd,
  });
  await outputOf('tar', ['xzf', packed.trim()], { cwd });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(cwd, 'node_modules'));
  const schemas = pathToFileURL(join(cwd, 'package/esm/schemas/ome_zarr.js'));
  const check = `
    const { ImageSchemaV05 } = await import(${JSON.stringify(schemas)});
    console.log(ImageSchemaV05.parse(JSON.parse(process.argv[1])).ome.multiscales[0].datasets.length);`;
  for (const pixelSize of [undefined, 2]) {
    const volume = await volumeOf({ input: scanOf(16, 70), center: 8, pixelSize });
    const { attributes } = JSON.parse(readFileSync(join(volume, 'zarr.json'), 'utf8'));
    const words = ['--input-type=module', '--eval', check, JSON.stringify(attributes)];
    expect(await outputOf(process.execPath, words)).toBe('2\n');
  }
});

test.skipIf(!hasConda)(
  'Node 20.17 writes a volume, and aligns it into another',
  async () => {
    const node = join(await condaPackage('nodejs=20.17', '-zarr'), 'bin/node');
    const run = (...words) => outputOf(node, [builtScript('main/cli/beambench.js'), ...words]);
    const [stack, aligned, plain] = ['s.ome.zarr', 'a.ome.zarr', 'a.tif'].map(newPath);
    await run('sample', 'drift', '--size', 160, '--frames', 3, '--out', stack);
    await run('align', stack, '--out', aligned);
    await succeed('align', { input: [stack], out: plain });
    await expectSameValues(aligned, await readWhole(plain));
  },
  INSTALLING_MS,
);

describe('as a long job', () => {
  test('it has the bits of a TIFF stack, though its slabs part pairs of slices', async () => {
    const { params } = await jobInParts(JOB, queue);
    const { out, ...options } = params;
    await expectSameValues(await volumeOf(options), await reconstruct(options));
  });

  test('its bytes are the same from several devices', async () => {
    const job = await jobInParts(JOB, queue);
    await succeed(job.kind, { ...job.params, devices: '0,0,0' });
    expect(contentsOf(job.folder)).toEqual(job.contents);
  });

  test('its chunks are the same with the least memory', async () => {
    const job = await jobInParts(JOB, queue);
    await succeed(job.kind, { ...job.params, memory: 64, gpuMemory: 1 });
    // The parameters in the group's metadata have those two.
    const levels = (contents) => ({ ...contents['v.ome.zarr'], 'zarr.json': undefined });
    expect(levels(contentsOf(job.folder))).toEqual(levels(job.contents));
  });

  test.each([
    ['lost', (shard) => rmSync(shard)],
    ['cut short', (shard) => truncateSync(shard, statSync(shard).size - 1)],
    ['changed', (shard) => writeFileSync(shard, readFileSync(shard).fill(7, 20, 24))],
  ])('a kept shard that is %s is made again', async (_, damage) => {
    const job = await jobInParts(JOB, queue);
    damage(join(await cutOffWithAllParts(job), 'output-0/1/c/2/0/0'));
    const { notices } = await succeed(job.kind, { ...job.params, resume: true });
    expect(notices.join(' ')).toMatch(/making 1 finished part again.*Resuming: 4 of 5 parts/);
    expect(contentsOf(job.folder)).toEqual(job.contents);
  });

  test('a full disk leaves no volume, and it can be resumed', async () => {
    const job = await jobInParts(JOB, queue);
    const env = withFault({ call: 'writev', path: 'output-0/draft', nth: 40, action: 'ENOSPC' });
    const { stderr } = await startJob(job, [], { env }).ended();
    expect(stderr).toMatch(/Cannot write .*v\.ome\.zarr: the disk is full/);
    expect(contentsOf(job.folder, false)).toEqual({});
    await succeed(job.kind, { ...job.params, resume: true });
    expect(contentsOf(job.folder)).toEqual(job.contents);
  });
});

test('a batch skips the volumes that it has made, with or without their records', async () => {
  const folder = newFolder();
  const words = ['batch', scanOf(24, 4), '--out', join(folder, 'v{index}.ome.zarr')];
  const statusOf = async () => (await beambenchJson(...words)).scans[0].status;
  expect([await statusOf(), await statusOf()]).toEqual(['done', 'skipped']);
  expect(Object.keys(contentsOf(folder))).toEqual(['v001.ome.zarr', 'v001_preview.png']);
  forgetOutputs();
  expect(await statusOf()).toBe('skipped');
});

test('the window opens a volume as it does a file, and shows its own values', async () => {
  const params = { input: scanOf(1030, 2), center: 515, pixelSize: 0.5 };
  const volume = await volumeOf(params);
  const { values } = await readWhole(volume);
  const { page, open, ready, readout } = await openWindow();
  const sides = [];
  page.on('request', (request) => {
    if (request.url().includes('/plane')) sides.push(request.postDataJSON().side);
  });
  await open(volume);
  for (const name of ['XY', 'XZ', 'YZ']) await ready(name);
  const shown = await readout('XY', 0.55, 0.4);
  const [column, row] = shown.match(/\d+/g).map(Number);
  expect(shown).toContain('µm');
  expect(Number(shown.split(': ').at(-1)) / values[(1030 + row) * 1030 + column]).toBeCloseTo(1, 2);
  expect(new Set(sides)).toEqual(new Set([1024, undefined]));
});
