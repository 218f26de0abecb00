// Where the detector was for each frame.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { formatPoni } from '../../../main/formats/poni/poni.js';
import {
  framesOf,
  geometryFor,
  writeFrames,
  writePoni,
  writeText,
} from '../../support/diffraction.js';
import {
  edfOf,
  folderWith,
  integrate,
  namedPoni,
  peaksOf,
  ringOn,
  saying,
} from '../../support/faulty-frames.js';
import { times } from '../../support/faulty-scans.js';
import { newPath, writeHdf5 } from '../../support/files.js';
import { refusal, succeed } from '../../support/jobs.js';

const SHAPE = { height: 130, width: 110 };
const FINE = { pixel1: 4e-4, pixel2: 4e-4, poni1: 0.021, poni2: 0.024 };
const AT_20 = expect.closeTo(20, 0);
const rings = { bins: 100, range: '10:30' };

describe('a sweep whose geometry changes', () => {
  const settings = [{}, { wavelength: 0.88e-10 }, { distance: 0.058 }, {}];
  const frameOf = (change) => framesOf(Int32Array, 1, SHAPE, ringOn(SHAPE, { ...FINE, ...change }));
  const headerOf = ({ wavelength = 1e-10, distance = 0.05, center = 60 }) => ({
    PSize_1: 4e-4,
    PSize_2: 4e-4,
    Center_1: center,
    Center_2: 52.5,
    SampleDistance: distance,
    WaveLength: wavelength,
  });
  const pages = settings.map((change) => edfOf(frameOf(change), SHAPE, headerOf(change)));
  const poni = writePoni(SHAPE, FINE);
  const nexus = () =>
    writeHdf5(newPath('scan.h5'), {
      'entry/data/data': {
        data: Int32Array.from(settings.flatMap((change) => [...frameOf(change)])),
        shape: [4, 130, 110],
      },
      'entry/instrument/beam/incident_wavelength': Float64Array.of(1, 0.88, 1, 1),
      'entry/instrument/detector/distance': {
        data: Float64Array.of(50, 50, 58, 50),
        attrs: { units: 'mm' },
      },
      ...Object.fromEntries(
        Object.entries({
          x_pixel_size: 4e-4,
          y_pixel_size: 4e-4,
          beam_center_x: 60,
          beam_center_y: 52.5,
        }).map(([key, value]) => [`entry/instrument/detector/${key}`, Float64Array.of(value)]),
      ),
    });
  const folder = folderWith(
    Object.fromEntries(pages.map((page, frame) => [`s_${frame}.edf`, page])),
  );
  test.each([
    ['files', () => folder],
    ['pages', () => writeText('scan.edf', Buffer.concat(pages))],
    ['NeXus', nexus],
  ])("in %s has each frame's own", async (_, write) => {
    const input = write();
    for (const more of [{}, { poni }]) {
      const found = await integrate({ input, ...rings, ...more });
      expect([peaksOf(found), found.notices.at(-1)]).toEqual([
        times(4, AT_20),
        ...saying(/0.88 to 1 Å.*50 to 58 mm/),
      ]);
    }
    expect(peaksOf(await integrate({ input, poni, ...rings, frames: '1:2' }))).toEqual([AT_20]);
    expect(
      peaksOf(await integrate({ input, poni, ...rings, fixedGeometry: true }))[1],
    ).toBeLessThan(18);
  });

  test('sideways is refused with a calibration', async () => {
    const input = folderWith({
      's_0.edf': pages[0],
      's_1.edf': edfOf(frameOf({}), SHAPE, headerOf({ center: 70 })),
    });
    expect(await refusal({ input, poni }, 'integrate')).toMatch(/moves sideways.*--fixed-geometry/);
  });
});

describe('NXmx on an arm', () => {
  const step = (value, units, type, vector, depends_on, offset = [0, 0, 0]) => ({
    data: Float64Array.of(value),
    attrs: {
      units,
      transformation_type: type,
      vector: Float64Array.from(vector),
      depends_on,
      offset: Float64Array.from(offset),
      offset_units: 'm',
    },
  });
  const detector = '/entry/instrument/detector';
  /** Each module is lowered by some metres from its place on the grid. */
  const write = (angle, units, drops) => {
    const rows = 12 / drops.length;
    const modules = drops.flatMap((drop, module) =>
      Object.entries({
        data_origin: Int32Array.of(rows * module, 0),
        data_size: Int32Array.of(rows, 16),
        module_offset: step(0, 'm', 'translation', [1, 0, 0], `${detector}/z`, [
          8e-4,
          6e-4 - rows * module * 1e-4 - drop,
          0,
        ]),
        fast_pixel_direction: step(1e-4, 'm', 'translation', [-1, 0, 0], 'module_offset'),
        slow_pixel_direction: step(1e-4, 'm', 'translation', [0, -1, 0], 'module_offset'),
      }).map(([key, item]) => [`${detector.slice(1)}/module${module}/${key}`, item]),
    );
    return writeHdf5(newPath('arm.h5'), {
      'entry/data/data': { data: new Int32Array(12 * 16).fill(1), shape: [1, 12, 16] },
      'entry/instrument/detector/arm': step(angle, units, 'rotation', [1, 0, 0], '.'),
      'entry/instrument/detector/z': step(0.1, 'm', 'translation', [0, 0, 1], 'arm'),
      ...Object.fromEntries(modules),
    });
  };
  const degrees = (metres) => 25 + (Math.atan(metres / 0.1) * 180) / Math.PI;
  test.each([
    [25, 'deg', [0, 0, 0], 0],
    [436.33231, 'mrad', [0], 0],
    [25, 'deg', [0, 3e-3], 3e-3],
  ])('at %d %s with modules %j', async (angle, units, drops, drop) => {
    const { result } = await integrate({ input: write(angle, units, drops), unit: '2th_deg' });
    expect(result.range).toEqual([
      expect.closeTo(degrees(-5.5e-4), 1),
      expect.closeTo(degrees(5.5e-4 + drop), 1),
    ]);
  });

  test('in an unknown unit is refused', async () => {
    expect(await refusal({ input: write(25, 'gon', [0]) }, 'integrate')).toMatch(
      /the detector is turned.*--poni/,
    );
  });
});

describe('a calibration', () => {
  const input = writeFrames(Int32Array, 1, SHAPE, ringOn(SHAPE, FINE));
  const anyShape = (change) =>
    writeText(
      'any.poni',
      formatPoni(geometryFor(SHAPE, { ...FINE, ...change }), SHAPE).replace(/\[130,110\]/, 'null'),
    );
  test.each([
    [{ flipRows: true }, /rows reversed/],
    [{ pixel1: 2e-4, pixel2: 2e-4 }, /binned 2 x 2/],
    [{ distance: 50 }, /taken as millimetres/],
  ])('with %j is put right', async (change, notice) => {
    const found = await integrate({ input, poni: anyShape(change), ...rings });
    const right = await integrate({ input, poni: anyShape({}), ...rings });
    expect([found.intensity, found.notices, right.notices]).toEqual([
      right.intensity,
      saying(notice),
      [],
    ]);
    expect(
      (await integrate({ input, poni: anyShape(change), fixedGeometry: true })).notices,
    ).toEqual([]);
  });

  test.each([
    ['Eiger2_500k', {}, [128, 257], 300],
    ['Eiger2_500k', { pixel1: 1.5e-4, pixel2: 1.5e-4 }, [512, 1028], 75],
    ['Perkin', { pixel1: 2e-4, pixel2: 2e-4, max_shape: [4096, 4096] }, [4096, 4096], 100],
    ['Detector', { pixel1: 1e-4, pixel2: 1e-4, max_shape: [300, 400] }, [150, 200], 200],
  ])(
    'of %s %j gives frames of %j pixels of %d µm',
    async (name, config, [height, width], microns) => {
      const frames = writeFrames(Uint8Array, 1, { height, width }, () => 1);
      const { result, notices } = await succeed('inspect', {
        input: frames,
        poni: namedPoni(name, config, [0.03, 0.03]),
      });
      expect(notices).toEqual(saying(/binned otherwise/));
      expect(result.facts.find((fact) => fact.name === 'pixel size').value).toBe(
        `${microns} x ${microns} µm`,
      );
    },
  );

  test('of a curved detector is refused', async () => {
    const poni = namedPoni('MyDrum', { pixel1: 1e-4, pixel2: 1e-4, radius: 0.3 }, [0.01, 0.01]);
    expect(await refusal({ input, poni }, 'integrate')).toMatch(/MyDrum, a curved detector/);
  });

  describe('from CrystFEL', () => {
    const panel = (name, rows, corner, fs = '-x', ss = '-y') =>
      Object.entries({
        min_fs: 0,
        max_fs: 109,
        min_ss: rows[0],
        max_ss: rows[1],
        fs,
        ss,
        corner_x: corner[0],
        corner_y: corner[1],
      })
        .map(([key, value]) => `${name}/${key} = ${value}`)
        .join('\n');
    const geomOf = (...lines) =>
      writeText(
        'd.geom',
        [
          '; a comment',
          'photon_energy = 12.39842 keV',
          'clen = 50 mm',
          'res = 2500',
          ...lines,
        ].join('\n'),
      );
    test('gives what the PONI file does, less its bad regions', async () => {
      const whole = panel('p0', [0, 129], [60, 52.5]);
      const expected = await integrate({ input, poni: anyShape({}), ...rings });
      expect((await integrate({ input, poni: geomOf(whole), ...rings })).count).toEqual(
        expected.count,
      );
      const bad = ['min_fs = 0', 'max_fs = 9', 'min_ss = 5', 'max_ss = 7', 'panel = p0'].map(
        (line) => `bad_a/${line}`,
      );
      expect(
        (await integrate({ input, poni: geomOf(whole, ...bad) })).result.leftOut.masked,
      ).toMatchObject([{ pixels: 30 }]);
    });

    test('may have panels that are turned', async () => {
      const ring = ringOn(SHAPE, FINE);
      const turned = writeFrames(Int32Array, 1, SHAPE, (_, row, column) =>
        row < 65 ? ring(0, row, column) : ring(0, 194 - row, 109 - column),
      );
      const poni = geomOf(
        panel('a', [0, 64], [60, 52.5]),
        panel('b', [65, 129], [-50, -77.5], '+1.0x +0y', '+y'),
      );
      const [found, expected] = [
        await integrate({ input: turned, poni, ...rings }),
        await integrate({ input, poni: anyShape({}), ...rings }),
      ];
      expect([found.count, peaksOf(found)]).toEqual([expected.count, [AT_20]]);
      expect(found.intensity[0] / expected.intensity[0]).toBeCloseTo(1, 0);
      expect(await refusal({ input: turned, poni, split: 'bbox' }, 'integrate')).toMatch(
        /--split .* panels/,
      );
    });

    test('names what is missing', async () => {
      const poni = writeText(
        'd.geom',
        readFileSync(geomOf(panel('p0', [0, 129], [60, 52.5])), 'utf8').replace(/p0\/ss.*/, ''),
      );
      expect(await refusal({ input, poni }, 'integrate')).toMatch(/p0\/ss must be a direction/);
    });
  });
});
