// A folder is judged by what its files hold.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { encode } from 'fast-png';
import { afterAll, expect, test } from 'vitest';
import { Files } from '../../../main/formats/files.js';
import { listImages } from '../../../main/formats/image-folder.js';
import { openStack } from '../../../main/formats/open-stack.js';
import { encodeTiff } from '../../../main/formats/tiff/header.js';
import { newFolder, readContext } from '../../support/files.js';
import { writeEdf, writeNpy } from '../../support/image-files.js';

const files = new Files(0);
afterAll(() => files.close());

const pixels = new Uint8Array(12);
const image = { frames: 1, height: 3, width: 4, type: 'uint8', images: [pixels] };
const CONTENTS = {
  T: encodeTiff(pixels, image, ''),
  E: writeEdf(image),
  N: writeNpy(image),
  P: encode({ width: 4, height: 3, data: pixels, channels: 1 }),
  Z: gzipSync(encodeTiff(pixels, image, '')),
  L: gzipSync('a log'),
  t: 'some text',
  0: '',
};

/** From words such as `a.mccd=T`, which is a TIFF file under that name. */
function folderOf(listing) {
  const folder = newFolder();
  for (const [name, kind] of listing.split(' ').map((word) => word.split('='))) {
    writeFileSync(join(folder, name), CONTENTS[kind]);
  }
  return folder;
}

test.each([
  ['frames', 'x_10.mccd=T x_9.mccd=T notes.txt=t run1.log.gz=L', 'x_9.mccd x_10.mccd'],
  ['frames', 'x.0002=T x.0001=T .x.0003=T', 'x.0001 x.0002'],
  ['frames', 'f1=E f2=E README=t', 'f1 f2'],
  ['frames', '1.mccd.gz=Z 2.mccd.gz=Z', '1.mccd.gz 2.mccd.gz'],
  ['frames', '1.mccd=T 2.mccd=T mask.edf=E 1.jpg=P 2.jpg=P', '1.mccd 2.mccd'],
  ['frames', 'dark_1.tif=T dark_2.tif=T look.png=P', 'dark_1.tif dark_2.tif'],
  ['frames', '1.png=P 2.png=P mask.npy=N', '1.png 2.png'],
  ['frames', '1.npy=N 2.npy=N', '1.npy 2.npy'],
  ['scan', '1.edf=E 2.edf=E volume.tif=T', '1.edf 2.edf'],
])('as %s, %s gives %s', async (use, listing, expected) => {
  const { paths, notices } = await listImages(folderOf(listing), use);
  expect([paths.map((path) => basename(path)).join(' '), notices]).toEqual([expected, []]);
});

test('other images that are left out are named', async () => {
  const context = readContext(files);
  const scan = await openStack(
    context,
    folderOf('1.tif=T 2.tif=T 1.edf=E 2.edf=E 3.edf=E'),
    'scan',
  );
  expect(scan.projections.frames).toBe(2);
  expect(context.notices.join()).toMatch(
    /Used: 2 files ending in .tif. Left out: 3 files ending in .edf/,
  );
});

test.each([
  [
    'scan',
    'p1.tif=T p2.tif=T preview.tif=T mask.tif=T',
    2,
    /like a mask or a preview: .*mask.tif and 1 more/,
  ],
  ['scan', 'mask_1.tif=T mask_2.tif=T mask_3.tif=T', 3, /^$/],
  ['scan', '1.edf=E 2.edf=E snapshot.tif=T', 2, /Left out: snapshot.tif/],
  ['scan', 'p0.tif=T p2.tif=T p4.tif=T p11.tif=T', 4, /jump from p4.tif to p11.tif/],
  ['scan', 's2_0.tif=T s2_10.tif=T s2_20.tif=T flat_77.tif=T', 3, /^$/],
  ['scan', 'p1.tif=T p2.tif=T q1.tif=T', 3, /p1.tif and q1.tif are not named alike/],
  ['frames', '1.tif=T 2.tif=T dark.tif=T', 3, /Taken as frames, although.*dark.tif/],
])('as %s, %s has %i images and its notice', async (use, listing, frames, notice) => {
  const [context, folder] = [readContext(files), folderOf(listing)];
  const { projections, images = projections } = await (use === 'scan'
    ? openStack(context, folder, 'scan')
    : openStack(context, [folder]));
  expect([images.frames, context.notices.join()]).toEqual([frames, expect.stringMatching(notice)]);
});

test('darks and flats may be in another format than the projections', async () => {
  const folder = folderOf(
    '1.edf=E 2.edf=E 3.edf=E flat_1.npy=N flat_2.npy=N dark.tif=T mask.npy=N',
  );
  const { projections, darks, flats } = await openStack(readContext(files), folder, 'scan');
  expect([projections, darks, flats[0].stack].map(({ frames }) => frames)).toEqual([3, 1, 2]);
});

test.each([
  ['1.mccd=T 2.mccd=T 1.img=E 2.img=E', /several kinds of images: 2 files ending in .img, and 2/],
  ['1.mccd=0 2.mccd=T 3.mccd=T', /1.mccd is empty/],
  ['1.mccd=T 2.mccd=t 3.mccd=T', /2.mccd is not an HDF5, TIFF/],
  ['notes.txt=t scan.h5=t', /holds no TIFF.*Name an HDF5 file itself/],
])('%s is refused', async (listing, message) => {
  await expect(openStack(readContext(files), [folderOf(listing)])).rejects.toThrow(message);
});
