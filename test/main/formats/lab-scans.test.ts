// The files of Nikon's, Bruker's and Zeiss's scanners, against the same scan with its geometry typed.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import CFB from 'cfb';
import { describe, expect, test } from 'vitest';
import { relativeError } from '../../../main/common/numbers.js';
import { newFolder, newPath, writeTiff } from '../../support/files.js';
import { reconstruct, refusal, succeed } from '../../support/jobs.js';
import { optionsFor, simulateRays } from '../../support/rays.js';
import { evenDegrees } from '../../support/scans.js';

const [FRAMES, ROWS, WIDTH, WHITE] = [120, 48, 44, 60000];
const scanWith = (changes) =>
  simulateRays({
    width: WIDTH,
    rows: ROWS,
    source: 100,
    center: 22.2,
    degrees: evenDegrees(FRAMES, 360),
    ...changes,
  });
const scan = scanWith({});
const SLICES = { rows: '30:32' };
const expected = (await reconstruct({ ...optionsFor(scan), ...SLICES })).values;

function imageOf({ attenuation }, frame) {
  const own = attenuation.subarray(frame * ROWS * WIDTH, (frame + 1) * ROWS * WIDTH);
  return Uint16Array.from(own, (value) => Math.round(WHITE * Math.exp(-value)));
}

function withImages(own, nameOf, settingsName, lines) {
  const folder = newFolder();
  for (let frame = 0; frame < FRAMES; frame++)
    writeTiff(join(folder, nameOf(frame)), imageOf(own, frame), [1, ROWS, WIDTH]);
  writeFileSync(join(folder, settingsName), lines.join('\r\n'));
  return join(folder, settingsName);
}

async function expectScan(input, error = 0.002) {
  const made = await reconstruct({ input, ...SLICES });
  expect(made.result.voxelMicrons).toBeCloseTo(50, 3);
  expect(relativeError(made.values, expected)).toBeLessThan(error);
  return made.notices.join();
}

describe('Nikon', () => {
  const nikon = (changes = {}, own = scan) => {
    const entries = {
      Name: 'Öl probe',
      SrcToObject: 5,
      SrcToDetector: 20,
      DetectorPixelSizeX: 0.2,
      DetectorPixelSizeY: 0.2,
      WhiteLevel: WHITE,
      Projections: FRAMES,
      InitialAngle: 0,
      AngularStep: 3,
      ...changes,
    };
    const lines = Object.entries(entries).map(([key, value]) => `${key}=${value}`);
    const nameOf = (frame) => `Öl probe_${String(frame + 1).padStart(4, '0')}.tif`;
    return withImages(own, nameOf, 'Öl probe.xtekct', [
      '\ufeff[XTekCT]',
      ...lines,
      '[Xrays]',
      'XraykV=90',
    ]);
  };

  test('by its file or its folder', async () => {
    const input = nikon();
    expect(await expectScan(input)).toBe('');
    expect(await expectScan(dirname(input))).toMatch(/is read as .*xtekct describes it/);
    expect((await succeed('inspect', { input })).result).toMatchObject({
      kind: 'scan',
      format: 'Nikon',
    });
  });

  test('that is saved in Windows-1252 under another name', async () => {
    const input = nikon();
    const renamed = join(dirname(input), 'scan.xtekct');
    writeFileSync(renamed, Buffer.from(readFileSync(input, 'utf8').slice(1), 'latin1'));
    await expectScan(renamed);
  });

  test('with decimal commas, a stage that turns the other way, and a file that is missing', async () => {
    const input = nikon({ DetectorPixelSizeX: '0,2' }, scanWith({ sense: -1 }));
    rmSync(join(dirname(input), 'Öl probe_0007.tif'));
    expect(await expectScan(input, 0.03)).toMatch(
      /missing, first number 7.*turns against its angles/,
    );
  });

  test.each([
    ['Öl probe.ang', 'Proj Angle(deg)', (angle, at) => `${at + 1}: ${angle.toFixed(3)}`],
    [
      '_ctdata.txt',
      '120\t1\t500\r\nProjection\tAngle(deg)\tTime(s)',
      (angle, at) => `${at + 1}\t${angle}\t${at}.5`,
    ],
  ])('with its angles in %s', async (name, header, lineOf) => {
    const input = nikon({ AngularStep: 1 });
    writeFileSync(join(dirname(input), name), [header, ...scan.degrees.map(lineOf)].join('\r\n'));
    await expectScan(input);
  });

  test.each([
    ['_ctdata.txt', 0],
    ['Öl probe.ang', 39],
  ])('begins at its InitialAngle with a %s that counts from %i', async (name, from) => {
    const turned = scanWith({ degrees: scan.degrees.map((angle) => angle + 39) });
    const input = nikon({ InitialAngle: 39 }, turned);
    const lines = scan.degrees.map((angle, at) => `${at + 1}\t${angle + from}`);
    writeFileSync(join(dirname(input), name), ['Projection\tAngle(deg)', ...lines].join('\r\n'));
    await expectScan(input);
  });

  test.each([
    [{ SrcToObject: '' }, /needs a SrcToObject above 0/],
    [{ SrcToDetector: 'far' }, /"far" for SrcToDetector/],
    [{ ObjectTilt: 30 }, /Laminography in a cone beam/],
  ])('%j is refused', async (changes, message) => {
    expect(await refusal({ input: nikon(changes) })).toMatch(message);
  });
});

describe('SkyScan', () => {
  const skyScan = (line, own, more = []) => {
    const lines = [
      '[System]',
      'Scanner=SkyScan1272',
      '[Acquisition]',
      'Filename Prefix=bone_',
      `Number Of Files= ${FRAMES}`,
      'Object to Source (mm)=5.000',
      'Camera to Source (mm)=20',
      'Image Pixel Size (um)=  50.00',
      `Optical Axis (line)= ${line}`,
      'Rotation Step (deg)=3.000',
      `Reference Intensity=${WHITE}`,
      ...more,
    ];
    const input = withImages(
      own,
      (frame) => `bone_${String(frame).padStart(8, '0')}.tif`,
      'bone_.log',
      lines,
    );
    writeTiff(join(dirname(input), 'bone_arc.tif'), new Uint16Array(9), [1, 3, 3]);
    return input;
  };

  test.each([17])('with the optical axis at line %i from the bottom', async (line) => {
    const own = scanWith({ middleRow: 30 });
    const made = await reconstruct({ input: skyScan(line, own), ...SLICES });
    const typed = await reconstruct({ ...optionsFor(own), ...SLICES, middleRow: 30 });
    expect(made.notices.join()).toMatch(/centred on row 30.*first 7 rows are in no slice/);
    expect(relativeError(made.values, typed.values)).toBeLessThan(0.002);
  });

  describe('whose images are rearranged', () => {
    const input = skyScan(17, scanWith({ middleRow: 30 }));

    test('keeps its optical axis when flipped', async () => {
      const plain = await reconstruct({ input, rows: '30:31' });
      const flipped = await reconstruct({ input, rows: '17:18', flip: 'y' });
      expect(relativeError(flipped.values, plain.values)).toBeLessThan(0.005);
    });

    test.each([
      [{ flip: 'x' }, '30'],
      [{ flip: 'xy', columns: '2:42' }, '17'],
      [{ flip: 'y', middleRow: 20 }, '20'],
      [{ axis: 'horizontal' }, undefined],
    ])('by %j has the middle row %s', async (options, row) => {
      const { result, notices } = await succeed('center', { input, ...options });
      expect(result.facts.find(({ name }) => name === 'middle row')?.value).toBe(row);
      expect(/source at row 30 of the stored images/.test(notices.join())).toBe(row === undefined);
    });
  });

  test('offers its Image Rotation where the projections show no tilt', async () => {
    const input = skyScan(23, scanWith({ bodies: [], noise: 0.01 }), ['Image Rotation=-0.35000']);
    const { result, notices } = await succeed('center', { input });
    expect(result.facts).toContainEqual(
      expect.objectContaining({ name: 'recorded tilt', value: '-0.35 degrees, not used' }),
    );
    expect(notices.join()).toMatch(/try --tilt 0.35 and --tilt -0.35/);
  });

  test('a spiral scan is refused', async () => {
    const input = skyScan(23, scan, ['Scanning Trajectory=SPIRAL']);
    expect(await refusal({ input })).toMatch(/SPIRAL scan/);
  });
});

describe('Zeiss', () => {
  function txrm(taken = FRAMES) {
    const file = CFB.utils.cfb_new();
    const add = (path, array) =>
      CFB.utils.cfb_add(file, path, Buffer.from(array.buffer), { unsafe: true });
    const integers = { NoOfImages: FRAMES, ImageWidth: WIDTH, ImageHeight: ROWS, DataType: 5 };
    for (const [name, value] of Object.entries(integers))
      add(`/ImageInfo/${name}`, Int32Array.of(value));
    const floats = {
      PixelSize: [50],
      Angles: scan.degrees,
      StoRADistance: [-5, -5],
      DtoRADistance: [15],
    };
    for (const [name, values] of Object.entries(floats))
      add(`/ImageInfo/${name}`, Float32Array.from(values));
    for (let frame = 0; frame < taken; frame++)
      add(`/ImageData${Math.floor(frame / 100) + 1}/Image${frame + 1}`, imageOf(scan, frame));
    add('/ReferenceData/DataType', Int32Array.of(10));
    add('/ReferenceData/Image', new Float32Array(ROWS * WIDTH).fill(WHITE));
    CFB.utils.cfb_gc(file);
    const path = newPath('scan.txrm');
    writeFileSync(path, CFB.write(file, { type: 'buffer' }));
    return path;
  }

  test('with its reference', async () => {
    expect(await expectScan(txrm())).toBe('');
  });

  test('that was stopped early', async () => {
    expect(await expectScan(txrm(117), 0.1)).toMatch(/only 117 of its 120 images/);
  });

  test('that is cut short', async () => {
    const input = txrm();
    writeFileSync(input, readFileSync(input).subarray(0, 300_000));
    expect(await refusal({ input })).toMatch(/truncated|cut short|damaged/);
  });
});
