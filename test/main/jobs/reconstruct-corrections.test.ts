import { describe, expect, test } from 'vitest';
import { fft, inverseFft, signedFrequency, zeroSignal } from '../../../gpu/fft/host-fft.js';
import { phantom } from '../../../gpu/tomo/phantom.js';
import { relativeError, sumOf } from '../../../main/common/numbers.js';
import { errorInCircle, meanOf, ring, smooth } from '../../support/images.js';
import { reconstruct, refusal } from '../../support/jobs.js';
import {
  asTiff,
  DARK,
  evenDegrees,
  FLAT,
  levelFrames,
  simulate,
  writeExchange,
} from '../../support/scans.js';

test('counts at the dark, a dead flat and NaN give a finite slice and are counted', async () => {
  const scan = simulate();
  const clean = await reconstruct(asTiff(scan));
  scan.counts.set([DARK, 0], 500);
  scan.counts[900] = NaN;
  scan.counts[1300] = Infinity;
  const flats = levelFrames(scan, FLAT);
  flats.data[70] = 0;
  const input = writeExchange(scan, { 'exchange/data_white': flats });
  const { values, result, notices } = await reconstruct({ input, center: scan.center });
  expect(result.defects).toBe(4 + 72);
  expect(notices).toEqual([expect.stringMatching(/^76 pixels/)]);
  expect(relativeError(values, clean.values)).toBeLessThan(0.03);
});

test('a scan with no usable pixel at all still gives finite slices', async () => {
  const scan = simulate();
  const { values, notices } = await reconstruct(asTiff(scan, scan.counts.fill(0)));
  expect(values.every(Number.isFinite)).toBe(true);
  expect(notices[0]).toMatch(/^6912 pixels.*--no-log/);
});

test('outliers are removed', async () => {
  const scan = simulate({ rows: 5, bodies: phantom(48, 500) });
  const clean = await reconstruct(asTiff(scan));
  const hit = scan.counts.map((count, index) => (index % 211 === 0 ? 65535 : count));
  const errorWith = async (more) =>
    relativeError((await reconstruct({ ...asTiff(scan, hit), ...more })).values, clean.values);
  expect(await errorWith({})).toBeGreaterThan(0.2);
  expect(await errorWith({ outliers: 0.3 })).toBeLessThan(0.02);
});

describe('rings', () => {
  function striped(scan) {
    const gains = { 17: 1.08, 30: 0.93, 31: 0.95 };
    return scan.counts.map((count, index) => {
      const column = index % scan.shape[2];
      return column === 40 ? 9000 : count * (gains[column] ?? 1);
    });
  }

  test('are removed, those of a stuck column too', async () => {
    const scan = simulate({ width: 96, noise: 0.002 });
    const clean = (await reconstruct(asTiff(scan))).slice(0);
    const errorWith = async (more) =>
      errorInCircle(
        (await reconstruct({ ...asTiff(scan, striped(scan)), ...more })).slice(0),
        clean,
      );
    expect(await errorWith({})).toBeGreaterThan(0.1);
    expect(await errorWith({ rings: true })).toBeLessThan(0.05);
  });

  test('are removed where a column fails only now and then', async () => {
    const scan = simulate({ width: 96, noise: 0.002 });
    const flickers = (index) => index % 96 === 60 && Math.floor(index / (2 * 96)) % 24 < 6;
    const faulty = scan.counts.map((count, index) => (flickers(index) ? 0.6 * count : count));
    const clean = await reconstruct({ ...asTiff(scan), rings: true });
    const repaired = await reconstruct({ ...asTiff(scan, faulty), rings: true });
    expect(errorInCircle(repaired.slice(0), clean.slice(0))).toBeLessThan(0.005);
  });

  test('leave no dark mirror image in a half acquisition', async () => {
    const bodies = [{ middle: [22, 8, 0], radii: [9, 9, 99], turn: 0, attenuation: 0.05 }];
    const scan = simulate({ center: 7, degrees: evenDegrees(200, 360), bodies, noise: 0.002 });
    const { slice } = await reconstruct({
      ...asTiff(scan, striped(scan)),
      halfAcquisition: true,
      rings: true,
    });
    const truth = scan.truth(0, 81);
    const meanWhere = (mask) => meanOf(smooth(slice(0)).filter((_, index) => mask[index] > 0.049));
    expect(meanWhere(smooth(truth)) / 0.05).toBeCloseTo(1, 1);
    expect(Math.abs(meanWhere(truth.toReversed()))).toBeLessThan(0.001);
  });
});

describe("Paganin's method", () => {
  const SIDE = 64;
  const RADIUS = 16;
  const [PIXEL, WAVELENGTH, DISTANCE, RATIO, MU] = [1e-6, 1e-10, 0.005, 100, 0.004];

  function transform(field, apply) {
    for (const [step, stride] of [
      [SIDE, 1],
      [1, SIDE],
    ]) {
      for (let line = 0; line < SIDE; line++) {
        const pick = (values) =>
          Float64Array.from({ length: SIDE }, (_, at) => values[line * step + at * stride]);
        const signal = { real: pick(field.real), imaginary: pick(field.imaginary) };
        apply(signal);
        for (let at = 0; at < SIDE; at++) {
          field.real[line * step + at * stride] = signal.real[at];
          field.imaginary[line * step + at * stride] = signal.imaginary[at];
        }
      }
    }
  }

  /** A sphere's wave after Fresnel propagation, which shares nothing with the retrieval's model. */
  function propagatedSphere() {
    const wave = zeroSignal(SIDE * SIDE);
    wave.real.forEach((_, index) => {
      const radius = Math.hypot((index % SIDE) - 31.5, Math.floor(index / SIDE) - 31.5);
      const exponent = -MU * Math.sqrt(Math.max(RADIUS ** 2 - radius ** 2, 0));
      wave.real[index] = Math.exp(exponent) * Math.cos(RATIO * exponent);
      wave.imaginary[index] = Math.exp(exponent) * Math.sin(RATIO * exponent);
    });
    transform(wave, fft);
    wave.real.forEach((real, index) => {
      const cycles = [index % SIDE, Math.floor(index / SIDE)].map(
        (at) => signedFrequency(at, SIDE) / SIDE / PIXEL,
      );
      const phase = -Math.PI * WAVELENGTH * DISTANCE * sumOf(cycles.map((f) => f * f));
      wave.real[index] = real * Math.cos(phase) - wave.imaginary[index] * Math.sin(phase);
      wave.imaginary[index] = real * Math.sin(phase) + wave.imaginary[index] * Math.cos(phase);
    });
    transform(wave, inverseFft);
    const intensity = Array.from(
      wave.real,
      (real, index) => DARK + (FLAT - DARK) * (real ** 2 + wave.imaginary[index] ** 2),
    );
    const degrees = evenDegrees(48);
    return {
      shape: [48, SIDE, SIDE],
      degrees,
      center: 31.5,
      counts: Float32Array.from(degrees.flatMap(() => intensity)),
    };
  }

  const scan = propagatedSphere();
  const flags = { paganin: RATIO, energy: 12.39842, distance: 1000 * DISTANCE, pixelSize: 1 };

  test("recovers a sphere's thickness and its attenuation", async () => {
    const plain = (await reconstruct({ ...asTiff(scan), rows: '31:32' })).slice(0);
    expect(Math.max(...plain) / MU).toBeGreaterThan(3);

    const retrieved = (await reconstruct({ ...asTiff(scan), rows: '31:32', ...flags })).slice(0);
    expect(Math.max(...retrieved) / MU).toBeLessThan(1.2);
    expect(Math.abs(meanOf(ring(retrieved, 0, 11)) / MU - 1)).toBeLessThan(0.03);
    const thickness = sumOf(retrieved.subarray(31 * SIDE, 32 * SIDE)) / MU;
    expect(Math.abs(thickness / (2 * RADIUS) - 1)).toBeLessThan(0.03);
  });

  test('takes energy, distance and pixel size from the file, in its units', async () => {
    const input = writeExchange(scan, {
      'measurement/instrument/monochromator/energy': { data: 12398.42, attrs: { units: 'eV' } },
      'measurement/instrument/detector/distance': { data: 0.5, attrs: { units: 'cm' } },
      'measurement/instrument/detector/x_pixel_size': { data: 1e-6, attrs: { units: 'm' } },
    });
    const fromFile = await reconstruct({ input, center: 31.5, rows: '20:21', paganin: RATIO });
    const fromFlags = await reconstruct({ ...asTiff(scan), rows: '20:21', ...flags });
    expect(relativeError(fromFile.values, fromFlags.values)).toBeLessThan(1e-4);
  });

  test('names the figure that is missing or absurd', async () => {
    expect(await refusal({ ...asTiff(scan), ...flags, distance: undefined })).toMatch(
      /needs the distance.*--distance/,
    );
    expect(await refusal({ ...asTiff(scan), ...flags, pixelSize: 1e-6 })).toContain('micrometres');
  });
});
