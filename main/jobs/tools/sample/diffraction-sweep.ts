import type { Geometry } from '../../../../gpu/diffraction/geometry.js';
import {
  SIMULATED_SATURATION,
  simulatedGeometry,
  SweepSimulator,
  type Simulation,
} from '../../../../gpu/diffraction/simulate.js';
import type { Hdf5Item } from '../../../formats/hdf5/create.js';
import { nexusFile, nexusGroup } from '../../../formats/hdf5/nexus.js';
import { formatPoni } from '../../../formats/poni/poni.js';
import { createHdf5Output } from '../../../outputs/hdf5.js';
import type { Output } from '../../../outputs/output.js';
import { writeOutput } from '../../../outputs/outputs.js';
import { naming } from '../../../system/file-errors.js';
import type { JobContext } from '../../context.js';

const EXPOSURE_SECONDS = 0.01;
const DETECTOR = '/entry/instrument/detector';

export interface SimulatedSweep extends Simulation {
  readonly frames: number;
}

function measure(value: number, units: string): Hdf5Item {
  return { value, attributes: { units } };
}

function translation(
  metres: number,
  vector: number[],
  dependsOn: string,
  offset = [0, 0, 0],
): Hdf5Item {
  return {
    value: metres,
    attributes: {
      transformation_type: 'translation',
      units: 'm',
      vector,
      offset,
      depends_on: dependsOn,
    },
  };
}

function detectorGroup(
  { height, width }: Simulation,
  geometry: Geometry,
  mask: Uint8Array,
): Hdf5Item {
  const { pixel1, pixel2, distance, poni1, poni2 } = geometry;
  const [arm, corner] = [
    `${DETECTOR}/transformations/distance`,
    `${DETECTOR}/module/module_offset`,
  ];
  return nexusGroup('NXdetector', {
    description: { value: 'Simulated by beambench' },
    depends_on: { value: arm },
    distance: measure(distance, 'm'),
    beam_center_x: measure(poni2 / pixel2, 'pixel'),
    beam_center_y: measure(poni1 / pixel1, 'pixel'),
    x_pixel_size: measure(pixel2, 'm'),
    y_pixel_size: measure(pixel1, 'm'),
    count_time: measure(EXPOSURE_SECONDS, 's'),
    saturation_value: { value: SIMULATED_SATURATION },
    pixel_mask: { images: { shape: [height, width], first: Uint32Array.from(mask) } },
    transformations: nexusGroup('NXtransformations', {
      distance: translation(distance, [0, 0, 1], '.'),
    }),
    module: nexusGroup('NXdetector_module', {
      data_origin: { value: new Float64Array(2) },
      data_size: { value: Float64Array.of(height, width) },
      module_offset: translation(0, [1, 0, 0], arm, [poni2, poni1, 0]),
      fast_pixel_direction: translation(pixel2, [-1, 0, 0], corner),
      slow_pixel_direction: translation(pixel1, [0, -1, 0], corner),
    }),
  });
}

/** Writes a sweep as an NXmx file of bitshuffle-LZ4 frames, and its geometry as a PONI file. */
export async function writeDiffractionSweep(
  context: JobContext,
  output: Output,
  poni: Output,
  sweep: SimulatedSweep,
): Promise<void> {
  const { kind, frames, height, width } = sweep;
  const { workers } = context.files;
  const geometry = simulatedGeometry(sweep);
  const simulator = new SweepSimulator(sweep);
  const data: Hdf5Item = { images: { shape: [frames, height, width], first: simulator.frame(0) } };
  const tree = nexusFile({
    definition: { value: 'NXmx' },
    sample: nexusGroup('NXsample', {
      name: { value: `Simulated ${kind}` },
      depends_on: { value: '.' },
    }),
    instrument: nexusGroup('NXinstrument', {
      beam: nexusGroup('NXbeam', {
        incident_wavelength: measure(1e10 * geometry.wavelength, 'angstrom'),
      }),
      detector: detectorGroup(sweep, geometry, simulator.mask),
    }),
    data: nexusGroup('NXdata', { data }, { signal: 'data' }),
  });
  await writeOutput(poni, formatPoni(geometry, sweep));
  await createHdf5Output(context.files, output, tree);
  for (let frame = 1; frame < frames; frame++) {
    context.signal.throwIfAborted();
    const writing = workers.run(
      'hdf5',
      'writeFrame',
      output.temporary,
      '/entry/data/data',
      frame,
      simulator.frame(frame),
    );
    await naming('write', output.name, writing);
    context.progress('Simulating', frame + 1, frames);
  }
}
