// A folder in which a file's name is Latin-1, and so no valid UTF-8.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ABSENT } from '../../../main/io/stamps.js';
import { readRecord } from '../../../main/outputs/records.js';
import { decodeName, systemPath } from '../../../main/system/byte-names.js';
import { beambench } from '../../support/command.js';
import { writePoni } from '../../support/diffraction.js';
import { view } from '../../support/features.js';
import { newFolder, newPath, writeTiff } from '../../support/files.js';
import { history, reconstruct, succeed, toCsv } from '../../support/jobs.js';
import { forAll } from '../../support/properties.js';
import { asTiff, simulate } from '../../support/scans.js';

const SHAPE = { height: 128, width: 128 };

function latin1Path(folder, name) {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, 'latin1')]);
}

/** The same frames in two folders. In `odd`, the second file's name is Latin-1. */
function foldersOf(frames, { height, width }, ending = 'tif', wrap = (bytes) => bytes) {
  const [plain, odd] = [newFolder(), newFolder()];
  frames.forEach((frame, number) => {
    const bytes = wrap(readFileSync(writeTiff(newPath('frame.tif'), frame, [1, height, width])));
    const name = `café_${String(number).padStart(4, '0')}.${ending}`;
    writeFileSync(join(plain, name), bytes);
    writeFileSync(number === 1 ? latin1Path(odd, name) : join(odd, name), bytes);
  });
  return { plain, odd };
}

test('any bytes come back from their name, also through JSON', async () => {
  await forAll(300, fc.tuple(fc.uint8Array(), fc.string({ unit: 'binary' })), ([bytes, text]) => {
    const name = Buffer.concat([bytes, Buffer.from(text)]);
    const kept = JSON.parse(JSON.stringify(decodeName(name)));
    expect(Buffer.from(systemPath(kept))).toEqual(name);
    expect(systemPath(text)).toBe(text);
  });
});

describe.runIf(process.platform === 'linux')('a Latin-1 name in a folder', () => {
  const frames = [0, 1, 2].map((seed) => Float32Array.from(view(SHAPE, { seed })));

  test.each([
    ['integrate', { poni: writePoni(SHAPE) }, 'tif', undefined],
    ['spots', { threshold: 2000 }, 'tif.gz', gzipSync],
  ])('%s', async (kind, params, ending, wrap) => {
    const { plain, odd } = foldersOf(frames, SHAPE, ending, wrap);
    const expected = await toCsv(kind, { ...params, input: [plain] });
    const found = await toCsv(kind, { ...params, input: [odd] });
    expect(readFileSync(found.out, 'utf8')).toBe(readFileSync(expected.out, 'utf8'));
    const { inputs } = await history.find(found.run);
    expect(inputs).toContain(join(odd, `caf\udce9_0001.${ending}`));
  });

  test('align', async () => {
    const outputs = [];
    for (const folder of Object.values(foldersOf(frames, SHAPE))) {
      const transforms = newPath('transforms.csv');
      await succeed('align', { input: [folder], out: newPath('aligned.h5'), transforms });
      outputs.push(readFileSync(transforms, 'utf8'));
    }
    expect(outputs[1]).toBe(outputs[0]);
  });

  test('reconstruct', async () => {
    const scan = simulate();
    const [count, height, width] = scan.shape;
    const projections = Array.from({ length: count }, (_, frame) =>
      scan.counts.subarray(frame * height * width, (frame + 1) * height * width),
    );
    const { plain, odd } = foldersOf(projections, { height, width });
    const expected = await reconstruct({ ...asTiff(scan), input: plain });
    const found = await reconstruct({ ...asTiff(scan), input: odd });
    expect(found.values).toEqual(expected.values);
    const stamps = Object.entries(readRecord(found.out).origin.inputs);
    const [, stamp] = stamps.find(([path]) => path.endsWith('caf\udce9_0001.tif'));
    expect(stamp).not.toBe(ABSENT);
  });

  test('a message shows its byte', async () => {
    const { odd } = foldersOf(frames, SHAPE);
    appendFileSync(latin1Path(odd, 'café_0003.tif'), 'no image');
    const { status, stderr } = await beambench(
      'spots',
      odd,
      '--threshold',
      9,
      '--out',
      newPath('a.csv'),
    );
    expect([status, stderr]).toEqual([2, expect.stringContaining('caf\\xe9_0003.tif is not')]);
    expect((await history.list(1))[0].error).toContain('caf\\xe9_0003.tif');
  });
});
