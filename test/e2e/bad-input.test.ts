import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { beambench } from '../support/command.js';
import { newFolder, newPath, writeHdf5, writeTiff } from '../support/files.js';
import { refusal } from '../support/jobs.js';
import { asTiff, evenDegrees, simulate, writeExchange } from '../support/scans.js';

const scan = simulate({ width: 16, degrees: evenDegrees(8) });
const good = writeExchange(scan);
const tiff = asTiff(scan).input;

function file(name, contents) {
  const path = newPath(name);
  writeFileSync(path, contents);
  return path;
}

const cutShort = (path, name) => file(name, readFileSync(path).subarray(0, -100));
const narrow = { data: new Float32Array(20), shape: [1, 2, 10] };

test.each([
  ['a missing file', [newPath('gone.h5')], /gone\.h5: no such file/],
  ['a truncated HDF5 file', [cutShort(good, 'cut.h5')], /cut\.h5: the file is truncated/],
  ['a text file', [file('notes.h5', 'hello')], /notes\.h5 is not an HDF5, TIFF/],
  [
    'flats of another shape',
    [writeExchange(scan, { 'exchange/data_white': narrow })],
    /scan\.h5.* are 10 x 2 .* 16 x 2/,
  ],
  [
    'rows that are not there',
    [good, '--rows', '1:9'],
    /--rows 1:9 is outside the 2 rows of .*scan\.h5/,
  ],
  ['rows backwards', [good, '--rows', '2:1'], /--rows must be A:B/],
  ['an unknown filter', [good, '--filter', 'sharp'], /--filter must be one of ramlak.*"sharp"/],
  ['a centre that is no number', [good, '--center', '1,5'], /--center must be auto or/],
  ['an unknown option', [good, '--centre', '1'], /unknown option '--centre'.*--center/],
  ['an unknown device', [good, '--device', 'abacus'], /--device abacus matches none/],
  [
    'settings with a typing mistake',
    [good, '--settings', file('s.json', '{"ring":true}')],
    /s\.json.*"ring"/,
  ],
])('%s: exit 2, one line, no output', async (_, args, message) => {
  const folder = newFolder();
  const { status, stdout, stderr } = await beambench(
    'reconstruct',
    ...args,
    '--out',
    join(folder, 'v.tif'),
  );
  expect(stderr).toMatch(/^beambench: .*\n$/);
  expect(stderr).toMatch(message);
  expect([status, stdout, readdirSync(folder)]).toEqual([2, '', []]);
});

const mixedFolder = () => {
  const folder = newFolder();
  writeTiff(join(folder, 'a.tif'), new Uint8Array(32), [1, 2, 16]);
  writeTiff(join(folder, 'b.tif'), new Uint8Array(30), [1, 2, 15]);
  return folder;
};
const twoEntries = { 'a/definition': 'NXtomo', 'b/definition': 'NXtomo' };

test.each([
  ['an empty file', { input: file('empty.tif', '') }, /empty\.tif is empty/],
  ['a truncated TIFF', { input: cutShort(tiff, 'cut.tif') }, /cut\.tif is truncated/],
  ['an empty folder', { input: newFolder() }, /holds no TIFF, CBF/],
  ['images of two sizes', { input: mixedFolder() }, /b\.tif holds 15 x 2 .*a\.tif holds 16 x 2/],
  [
    'an HDF5 file that is no scan',
    { input: writeHdf5(newPath('x.h5'), { images: narrow }) },
    /neither.*x\.h5::\/images/,
  ],
  [
    'two scans in one file',
    { input: writeHdf5(newPath('x.h5'), twoEntries) },
    /several scans \(\/a, \/b\)/,
  ],
  ['a dataset that is not there', { input: `${good}::/nothing` }, /scan\.h5 has no \/nothing/],
  [
    'a dataset that is no images',
    { input: `${good}::/exchange/theta` },
    /theta has the shape \(8\)/,
  ],
  [
    'too few angles',
    { input: writeExchange(scan, { 'exchange/theta': [0, 1.5] }) },
    /scan\.h5 has 2 values for 8/,
  ],
  [
    'angles that never change',
    { input: writeExchange(scan, { 'exchange/theta': new Float32Array(8) }) },
    /same value/,
  ],
  ['a missing angle list', { input: good, angles: newPath('a.txt') }, /a\.txt: no such file/],
  [
    'a centre off the detector',
    { input: good, center: 16 },
    /outside the columns 0 to 15 of .*scan\.h5/,
  ],
  ['a region off the slice', { input: good, roi: '0:17,:' }, /outside the 16 x 16 slices/],
  ['too much binning', { input: good, bin: 3 }, /--bin 3 is too much/],
  ['flats below the darks', { input: good, flats: 5, darks: 9 }, /above the dark level/],
  [
    'a half acquisition of half a turn',
    { input: good, halfAcquisition: true },
    /needs a full turn/,
  ],
  ['an unknown variant', { input: good, variant: 'magic' }, /no variant "magic".*block-slopes/],
  ['an output of no known kind', { input: good, out: newPath('v.png') }, /v\.png: end the name in/],
  [
    'too wide a detector',
    { input: writeTiff(newPath('w.tif'), new Uint8Array(2 * 8193), [1, 2, 8193]) },
    /limit is 8192/,
  ],
])('%s is refused', async (_, params, message) => {
  expect(await refusal(params)).toMatch(message);
});
