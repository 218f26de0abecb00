// Hits with their peak lists as a CXI file, laid out as Cheetah writes it for CrystFEL.
import { constants } from 'node:fs';
import type { Geometry } from '../../gpu/diffraction/geometry.js';
import { isValid, type ValidRange } from '../../gpu/diffraction/kernels/batch.js';
import { wavelengthOrEnergy } from '../../gpu/diffraction/parallax.js';
import { readSamples } from '../common/frame-source.js';
import { upTo } from '../common/numbers.js';
import { bytesPerSample, viewBytes, type Samples } from '../common/samples.js';
import { CXI_PLACES, formatGeom } from '../formats/crystfel/write-geom.js';
import type { FileSweep } from '../formats/file-sweep.js';
import type { Hdf5Item } from '../formats/hdf5/create.js';
import { nexusGroup, nexusProcess } from '../formats/hdf5/nexus.js';
import { OpenFile } from '../io/open-file.js';
import { naming } from '../system/file-errors.js';
import { requireSpace } from './free-space.js';
import { createHdf5Output } from './hdf5.js';
import type { Output } from './output.js';
import { writeOutput } from './outputs.js';

const CXI_VERSION = 150;
const JOULES_A_KEV = 1.602176634e-16;
/** The bits of a CXI mask. */
export const MASK_BITS = { invalid: 0x1, hot: 0x4 };

export interface Hit {
  /** Its place among the sweep's frames. */
  readonly place: number;
  /** Column, row and intensity of each spot. The first pixel's middle is (0.5, 0.5). */
  readonly peaks: readonly (readonly [number, number, number])[];
  readonly geometry: Geometry;
  readonly file: string;
}

export interface HitList {
  readonly sweep: FileSweep;
  readonly valid: ValidRange;
  readonly dark?: Float32Array;
  readonly mask: Uint32Array;
  readonly gain: number;
  /** Of the first hit, or else the first frame. */
  readonly geometry: Geometry;
  readonly hits: readonly Hit[];
  /** How they were found. */
  readonly record: object;
}

/** CrystFEL subtracts no dark and knows one dummy, so such frames are written as floats, with NaN where invalid. */
function isConverted({ dark, valid: { dummy }, sweep }: HitList): boolean {
  return dark !== undefined || dummy !== undefined || sweep.type === 'float32';
}

/** CrystFEL takes places as indices of pixels, and adds the half itself. */
function peakLists(hits: readonly Hit[]): Record<string, Hdf5Item> {
  const most = hits.reduce((length, { peaks }) => Math.max(length, peaks.length), 1);
  const list = (field: number, offset: number): Hdf5Item => {
    const value = new Float32Array(hits.length * most);
    hits.forEach(({ peaks }, hit) =>
      value.set(
        peaks.map((peak) => peak[field] + offset),
        hit * most,
      ),
    );
    return { value, shape: [hits.length, most] };
  };
  return {
    nPeaks: { value: Int32Array.from(hits, ({ peaks }) => peaks.length) },
    peakXPosRaw: list(0, -0.5),
    peakYPosRaw: list(1, -0.5),
    peakTotalIntensity: list(2, 0),
  };
}

function treeOf(list: HitList): Hdf5Item {
  const { sweep, hits, mask, geometry, record } = list;
  const { height, width } = sweep;
  const shape = [hits.length, height, width];
  const each = (units: string, valueOf: (own: Geometry) => number): Hdf5Item => ({
    value: Float64Array.from(hits, (hit) => valueOf(hit.geometry)),
    attributes: { units },
  });
  const type = isConverted(list) ? 'float32' : sweep.type;
  const data: Hdf5Item =
    hits.length > 0 ? { reserve: { shape, type } } : { value: new Float32Array(), shape };
  const detector = nexusGroup('NXdetector', {
    mask: { value: mask, shape: [height, width] },
    distance: each('m', ({ distance }) => distance),
    x_pixel_size: { value: geometry.pixel2, attributes: { units: 'm' } },
    y_pixel_size: { value: geometry.pixel1, attributes: { units: 'm' } },
  });
  const source = nexusGroup('NXsource', {
    wavelength: each('m', ({ wavelength = NaN }) => wavelength),
    energy: each('J', ({ wavelength = NaN }) => JOULES_A_KEV * wavelengthOrEnergy(wavelength)),
  });
  const entry = nexusGroup('NXentry', {
    ...(hits.length > 0 && {
      experiment_identifier: {
        value: hits.map(({ file, place }) => `${file} frame ${sweep.numbers[place]}`),
      },
    }),
    data_1: nexusGroup(
      'NXdata',
      { data: { ...data, attributes: { axes: 'experiment_identifier:y:x' } } },
      { signal: 'data' },
    ),
    instrument_1: nexusGroup('NXinstrument', { detector_1: detector, source_1: source }),
    result_1: nexusGroup('NXcollection', {
      ...peakLists(hits),
      frame: { value: Int32Array.from(hits, ({ place }) => sweep.numbers[place]) },
    }),
    process_1: nexusProcess(record),
  });
  return {
    members: { cxi_version: { value: Int32Array.of(CXI_VERSION), shape: [] }, entry_1: entry },
  };
}

async function pixelsOf(list: HitList, place: number): Promise<Samples> {
  const { sweep, dark, valid } = list;
  const values = await readSamples(sweep, { start: place, end: place + 1 }, upTo(sweep.height));
  if (!isConverted(list)) return values;
  return new Float32Array(values.length).map((_, pixel) =>
    isValid(values[pixel], valid) ? values[pixel] - (dark?.[pixel] ?? 0) : NaN,
  );
}

/** `onHit` is told how many are written, and may throw to stop. */
export async function writeCxi(
  cxi: Output,
  geom: Output,
  list: HitList,
  onHit: (done: number) => void,
): Promise<void> {
  const { sweep, hits, geometry, gain, valid } = list;
  const { height, width } = sweep;
  const frameBytes = height * width * bytesPerSample(isConverted(list) ? 'float32' : sweep.type);
  await requireSpace(cxi, hits.length * frameBytes);
  const offsets = await createHdf5Output(sweep.files, cxi, treeOf(list));
  await OpenFile.use(cxi.temporary, constants.O_WRONLY, async (file) => {
    for (const [hit, { place }] of hits.entries()) {
      const bytes = viewBytes(await pixelsOf(list, place));
      await naming(
        'write',
        cxi.name,
        file.write(offsets[CXI_PLACES.data] + hit * frameBytes, bytes),
      );
      onHit(hit + 1);
    }
  });
  const differs = (key: 'distance' | 'wavelength'): boolean =>
    hits.some((hit) => hit.geometry[key] !== geometry[key]);
  const varies = { distance: differs('distance'), wavelength: differs('wavelength') };
  await writeOutput(
    geom,
    formatGeom({
      height,
      width,
      geometry,
      gain,
      varies,
      valid: isConverted(list) ? undefined : valid,
    }),
  );
}
