// Real scans against slices from ASTRA, with no rescaling.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sliceSize } from '../../gpu/tomo/geometry.js';
import { relativeError } from '../../main/common/numbers.js';
import { newPath, readTiff, writeTiff } from '../support/files.js';
import { crop, meanOf, smoothedError } from '../support/images.js';
import { reconstruct, succeed } from '../support/jobs.js';
import { DATA, hasData } from '../support/measured-data.js';

const data = (name) => join(DATA, 'tomo', name);

async function compare(params, referenceFile) {
  const reference = await readTiff(data(referenceFile));
  const slice = crop((await reconstruct(params)).slice(0), reference.shape[1]);
  return {
    raw: relativeError(slice, reference.values),
    smoothed: smoothedError(slice, reference.values),
    mean: Math.abs(meanOf(slice) / meanOf(reference.values) - 1),
  };
}

/** The part of a slice that `compare` looks at. Back projection of all of it takes a software GPU long. */
function middle(size, side) {
  const start = Math.floor((size - side) / 2);
  return `${start}:${start + side},${start}:${start + side}`;
}

const tooth = { input: data('tooth.h5'), center: 295.5, rows: '0:1' };
const neutron = { input: data('sinogram_360_neutron_image.tif'), angles: '0:360', flats: 46904 };
const CUTS = [
  { start: 0, end: 286, center: 245 },
  { start: 205, end: 503, center: 40 },
];

async function halfAcquisition({ start, end }) {
  const counts = Float32Array.from((await readTiff(neutron.input)).values);
  const repaired = counts.map((count, index) =>
    [139, 314, 346].includes(index % 503) ? (counts[index - 1] + counts[index + 1]) / 2 : count,
  );
  const kept = repaired.filter((_, index) => index % 503 >= start && index % 503 < end);
  const input = writeTiff(newPath('half.tif'), kept, [1, 459, end - start]);
  return { ...neutron, input, halfAcquisition: true };
}

describe.skipIf(!hasData)('measured scans', () => {
  test('the tooth by back projection is within 1%', async () => {
    expect(
      (await compare({ ...tooth, roi: middle(640, 256) }, 'tooth_row0_fbp_crop256.tif')).raw,
    ).toBeLessThan(0.01);
  });

  test.each(['block-slopes', undefined])('the wire is within 2% (variant %s)', async (variant) => {
    const wire = { input: data('wire_nxtomo.nxs'), center: 86, rows: '6:7', variant };
    expect((await compare(wire, 'wire_row6_fbp.tif')).raw).toBeLessThan(0.02);
  });

  test.each([
    ['sirt', 0.75],
    ['cgls', 0.75],
    ['tv', 0.5],
  ])(
    "a sixth of the tooth's angles give %s less than %f of FBP's error",
    async (method, share) => {
      const whole = { ...tooth, bin: 2, roi: middle(320, 224) };
      const exclude = [...Array(181).keys()].filter((frame) => frame % 6 > 0).join();
      const { values } = await reconstruct(whole);
      const errors = [];
      for (const own of ['fbp', method])
        errors.push(
          relativeError((await reconstruct({ ...whole, exclude, method: own })).values, values),
        );
      console.log(method, errors);
      expect(errors[1]).toBeLessThan(share * errors[0]);
    },
    600_000,
  );

  test('the tooth by Fourier inversion', async () => {
    const { raw, smoothed, mean } = await compare(
      { ...tooth, method: 'dfi' },
      'tooth_row0_fbp_crop256.tif',
    );
    expect(smoothed).toBeLessThan(0.02);
    expect(raw).toBeLessThan(0.08);
    expect(mean).toBeLessThan(0.01);
  });

  test('the neutron sinogram loses its rings', async () => {
    const params = { ...neutron, center: 245, rings: true, roi: '124:379,124:379' };
    expect((await compare(params, 'neutron_repaired_fbp_crop255.tif')).smoothed).toBeLessThan(0.03);
  });

  describe.each(CUTS)('the neutron sinogram cut to columns $start to $end', (cut) => {
    test.each(['fbp', 'dfi'])('by %s', async (method) => {
      const roi =
        method === 'fbp'
          ? middle(sliceSize(cut.end - cut.start, cut.center, true), 255)
          : undefined;
      const params = { ...(await halfAcquisition(cut)), center: cut.center, method, roi };
      const { raw, mean } = await compare(params, 'neutron_repaired_fbp_crop255.tif');
      expect(raw).toBeLessThan(0.07);
      expect(mean).toBeLessThan(0.01);
    });

    test('has its centre found', async () => {
      const { result } = await succeed('center', await halfAcquisition(cut));
      expect(Math.abs(result.center - cut.center)).toBeLessThan(0.75);
      expect(result.sure).toBe(true);
    });
  });

  test.each([
    [{ input: data('tooth.h5') }, 295.5],
    [{ input: data('wire_nxtomo.nxs') }, 86],
    [neutron, 245],
  ])('the centre of scan %# is found', async (params, center) => {
    const { result } = await succeed('center', params);
    expect(Math.abs(result.center - center)).toBeLessThan(0.75);
    expect(result.sure).toBe(true);
  });
});
