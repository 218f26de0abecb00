// Which frames are taken, and where the detector was for each.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { formatPoni } from '../../../main/formats/poni/poni.js';
import {
  framesOf,
  geometryFor,
  packed,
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
import { newPath, withHdf5, writeHdf5 } from '../../support/files.js';
import { refusal, succeed } from '../../support/jobs.js';

const SMALL = { height: 12, width: 16 };
const one = { poni: writePoni(SMALL), solidAngle: false, bins: 1 };
const levels = (...values) => framesOf(Int32Array, values.length, SMALL, (frame) => values[frame]);
const stack = (...values) => ({ data: levels(...values), shape: [values.length, 12, 16] });
const SHAPE = { height: 130, width: 110 };
const FINE = { pixel1: 4e-4, pixel2: 4e-4, poni1: 0.021, poni2: 0.024 };
const AT_20 = expect.closeTo(20, 0);
const rings = { bins: 100, range: '10:30' };

test('a file of several scans gives all that are alike, and names the others', async () => {
  const input = writeHdf5(newPath('scans.h5'), {
    'entry10/data/data': stack(10),
    'entry2/data/data': stack(2, 3),
    'entry3/data/data': { data: new Int32Array(12), shape: [3, 4] },
    'entry4/title': 'a scan of motors',
  });
  const { intensity, notices, result } = await integrate({ ...one, input });
  expect([intensity, notices]).toEqual([
    [2, 3, 10],
    saying(/2 scans.*: \/entry2, \/entry10\./, /also holds images in \/entry3,/),
  ]);
  expect(result.sources.map(({ file, first }) => [file, first])).toEqual([
    [`${input}::/entry2`, 0],
    [`${input}::/entry10`, 2],
  ]);
  expect((await integrate({ ...one, input: `${input}::/entry10` })).notices).toEqual([]);
});

describe('four axes', () => {
  const data = levels(1, 2, 3, 4, 5, 6);
  const mapOf = (more, attrs = { axes: 'y:x:.:.' }) =>
    writeHdf5(newPath('map.h5'), {
      'entry/data/data': { data, shape: [2, 3, 12, 16], attrs, ...more },
      'entry/data/y': Float64Array.of(7, 8),
      'entry/data/x': { data: Float64Array.of(0, 0.5, 1), attrs: { units: 'mm' } },
    });
  test.each([
    ['contiguous', {}],
    ['bitshuffle', { ...packed(data, SMALL), shape: [2, 3, 12, 16], chunks: [1, 1, 12, 16] }],
    ['gzip', { chunks: [1, 3, 12, 16], compression: 'gzip' }],
  ])('with names are a map (%s)', async (_, storage) => {
    const found = await integrate({ ...one, input: mapOf(storage) });
    expect([found.intensity, found.y, found.x, found.notices]).toEqual([
      [1, 2, 3, 4, 5, 6],
      [7, 7, 7, 8, 8, 8],
      [0, 0.5, 1, 0, 0.5, 1],
      [],
    ]);
  });

  test('keep their shape in NeXus, unless only some frames are taken', async () => {
    for (const [frames, shape, x] of [
      [undefined, [2, 3, 1], [0, 0.5, 1]],
      ['2:4', [2, 1], [1, 0]],
    ]) {
      const out = newPath('map.h5');
      await succeed('integrate', { ...one, input: mapOf({}), out, frames });
      expect(
        withHdf5(out, (file) => [
          file.get('entry/data/intensity').shape,
          [...file.get('entry/data/x').value],
        ]),
      ).toEqual([shape, x]);
    }
  });

  test('without names are channels, unless --mesh says otherwise', async () => {
    const input = mapOf({}, {});
    expect(await integrate({ ...one, input })).toMatchObject({
      intensity: [1, 4],
      notices: saying(/--mesh/),
    });
    expect((await integrate({ ...one, input, mesh: true })).intensity).toHaveLength(6);
  });
});

describe('a folder', () => {
  const edf = (level, header) => edfOf(levels(level), SMALL, header);
  test('is without its dark, its mask and earlier outputs', async () => {
    const input = folderWith({
      'a_1.edf': edf(11),
      'a_2.edf': edf(12),
      'offset.edf': edf(10),
      'stop.edf': edf(0),
    });
    const params = {
      ...one,
      input,
      dark: join(input, 'offset.edf'),
      mask: join(input, 'stop.edf'),
    };
    await integrate({ ...params, saveMask: join(input, 'saved.edf') });
    const { intensity, notices } = await integrate(params);
    expect([intensity, notices]).toEqual([
      [1, 2],
      saying(/offset.edf, stop.edf/, /beambench wrote them: saved.edf/),
    ]);
  });

  test('is without an earlier aligned stack', async () => {
    const input = folderWith({});
    for (const frame of [0, 1])
      copyFileSync(
        writeFrames(
          Uint16Array,
          1,
          { height: 64, width: 64 },
          (_, row, column) =>
            1000 + 400 * Math.sin((row * row) / 90) * Math.cos((column * column) / 70),
        ),
        join(input, `f${frame}.tif`),
      );
    await succeed('align', { input, out: join(input, 'first.tif') });
    expect((await succeed('align', { input, out: newPath('second.tif') })).result.frames).toBe(2);
  });

  test('may have unreadable files outside --frames', async () => {
    const input = folderWith(
      Object.fromEntries(
        times(9, 0).map((_, frame) => [`a_${frame}.edf`, frame % 5 === 1 ? '' : edf(frame)]),
      ),
    );
    const monitor = writeText('monitor.txt', times(9, 2).join('\n'));
    const found = await integrate({ ...one, input, frames: '2:5', monitor });
    expect([found.intensity, found.frame, found.notices]).toEqual([
      [1, 1.5, 2],
      [2, 3, 4],
      saying(/counted as one frame each: .*a_1.edf/),
    ]);
    expect(await refusal({ ...one, input, frames: '2:7' }, 'integrate')).toMatch(
      /a_6.edf is empty/,
    );
  });

  test('has its background scaled to each exposure', async () => {
    const input = folderWith({
      'a_1.edf': edf(150, { count_time: 1 }),
      'a_2.edf': edf(300, { count_time: 2 }),
    });
    const params = {
      ...one,
      input,
      background: writeText('blank.edf', edf(1000, { count_time: 10 })),
    };
    expect(await integrate(params)).toMatchObject({
      intensity: [50, 100],
      notices: saying(/exposed for 10 s/),
    });
    expect((await integrate({ ...params, sum: true })).intensity).toEqual([150]);
    expect((await integrate({ ...params, normalize: 'none' })).intensity).toEqual([-850, -700]);
  });
});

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
      'entry/data/data': stack(1),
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
