import { withExecutor } from '../../../../gpu/core/executor.js';
import { DownloadRing, PIECE_BYTES } from '../../../../gpu/core/staging.js';
import { simulateKernel } from '../../../../gpu/tomo/kernels/simulate.js';
import { NEAREST_SOURCE } from '../../../../gpu/tomo/cone/beam.js';
import { phantom, type Slant } from '../../../../gpu/tomo/phantom.js';
import { InputError } from '../../../common/errors.js';
import { clamp, cut, lengthOf, upTo } from '../../../common/numbers.js';
import type { Hdf5Item } from '../../../formats/hdf5/create.js';
import { OpenFile } from '../../../io/open-file.js';
import { createHdf5Output } from '../../../outputs/hdf5.js';
import type { Output } from '../../../outputs/output.js';
import { naming } from '../../../system/file-errors.js';
import type { JobContext } from '../../context.js';

const REFERENCE_FRAMES = 10;
const PIXEL_MICRONS = 1;
/** For laminography the phantom is pressed to this share of its height. */
const FLAT_SAMPLE = 0.2;
const DOWNLOADS_IN_FLIGHT = 8;

export interface SimulatedScan {
  readonly width: number;
  readonly rows: number;
  readonly frames: number;
  readonly degrees: number;
  readonly center: number;
  readonly flux: number;
  /** In the units of the options. */
  readonly sourceDistance?: number;
  readonly pixelSize?: number;
  readonly laminoAngle?: number;
}

function slantOf({
  sourceDistance,
  pixelSize = PIXEL_MICRONS,
  laminoAngle,
  width,
}: SimulatedScan): Slant | undefined {
  if ((sourceDistance ?? laminoAngle) === undefined) return undefined;
  const divergence = pixelSize / 1000 / (sourceDistance ?? Infinity);
  if (NEAREST_SOURCE * width * divergence > 1) {
    throw new InputError(
      `--source-distance must be at least ${(NEAREST_SOURCE * width * pixelSize) / 1000} mm for ${width} pixels of ${pixelSize} µm.`,
    );
  }
  return { divergence, lean: ((laminoAngle ?? 0) * Math.PI) / 180 };
}

function dataExchangeTree(scan: SimulatedScan): Hdf5Item {
  const { width, rows, frames, degrees, center, sourceDistance, pixelSize = PIXEL_MICRONS } = scan;
  const images = (count: number, axis: string): Hdf5Item => ({
    reserve: { shape: [count, rows, width], type: 'uint16' },
    attributes: { axes: `${axis}:y:x`, units: 'counts' },
  });
  const theta = Float64Array.from({ length: frames }, (_, index) => (index * degrees) / frames);
  const exchange = {
    title: { value: `Simulated by beambench, with the axis at column ${center}` },
    data: images(frames, 'theta'),
    data_white: images(REFERENCE_FRAMES, 'theta_white'),
    data_dark: images(REFERENCE_FRAMES, 'theta_dark'),
    theta: { value: theta, attributes: { units: 'degrees' } },
  };
  const detector = { actual_pixel_size_x: { value: pixelSize, attributes: { units: 'um' } } };
  const instrument: Record<string, Hdf5Item> = { detector: { members: detector } };
  if (sourceDistance !== undefined)
    instrument.source = {
      members: { distance: { value: sourceDistance, attributes: { units: 'mm' } } },
    };
  return {
    members: {
      implements: { value: 'exchange:measurement' },
      exchange: { members: exchange },
      measurement: { members: { instrument: { members: instrument } } },
    },
  };
}

/** Simulates a noisy scan of the phantom on the GPU, and streams it to a Data Exchange file. */
export async function writeTomoScan(
  context: JobContext,
  output: Output,
  scan: SimulatedScan,
): Promise<void> {
  const { width, rows, center, flux } = scan;
  const slant = slantOf(scan);
  const thickness = scan.laminoAngle === undefined ? rows : FLAT_SAMPLE * rows;
  const gpu = await context.gpu();
  const offsets = await createHdf5Output(context.files, output, dataExchangeTree(scan));
  const series = [
    { path: '/exchange/data_dark', frames: REFERENCE_FRAMES, flux: 0, bodies: [] },
    { path: '/exchange/data_white', frames: REFERENCE_FRAMES, flux, bodies: [] },
    { path: '/exchange/data', frames: scan.frames, flux, bodies: phantom(width, thickness) },
  ];
  const frameBytes = 2 * width * rows;
  const pieceFrames = clamp(Math.floor(PIECE_BYTES / frameBytes), 1, scan.frames);
  const angleStep = (scan.degrees * Math.PI) / 180 / scan.frames;

  const writing = OpenFile.use(output.temporary, 'r+', (handle) =>
    withExecutor(gpu, context.signal, async (executor) => {
      const bytesEach = pieceFrames * frameBytes;
      const counts = executor.arena.buffer('counts', bytesEach);
      const downloads = new DownloadRing(executor, { buffers: DOWNLOADS_IN_FLIGHT, bytesEach });
      let firstFrame = 0;
      try {
        for (const { path, frames, ...beam } of series) {
          for (const piece of cut(upTo(frames), pieceFrames)) {
            const shape = { width, rows, frames: lengthOf(piece) };
            const motion = { firstFrame, firstAngle: piece.start * angleStep, angleStep, center };
            await executor.run(simulateKernel, { shape, slant, ...motion, ...beam }, { counts });
            await downloads.fetch({
              source: counts,
              offset: 0,
              bytes: shape.frames * frameBytes,
              drain: (memory) => handle.write(offsets[path] + piece.start * frameBytes, memory),
            });
            firstFrame += shape.frames;
            context.progress('Simulating', firstFrame, scan.frames + 2 * REFERENCE_FRAMES);
          }
        }
        await downloads.finish();
      } finally {
        await downloads.idle();
      }
      context.addKernelTimes(await executor.timer.collect());
    }),
  );
  await naming('write', output.name, writing);
}
