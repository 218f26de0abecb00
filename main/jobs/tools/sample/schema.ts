import * as z from 'zod';
import {
  choice,
  deviceField,
  field,
  forceField,
  integerBetween,
  numberBetween,
  path,
  positiveNumber,
} from '../../fields.js';
import type { JobKind } from '../../kind.js';
import { STEEPEST_LEAN } from '../../tomography/plan/fields.js';

const schema = z
  .strictObject({
    kind: field(choice(['tomo', 'powder', 'crystal', 'drift']), {
      label: 'Kind',
      role: 'method',
      help: 'what to simulate: tomo, powder, crystal, or a drifting stack of images',
      value: 'KIND',
    }),
    out: path({
      label: 'Output',
      role: 'output',
      help: 'ending in .h5: Data Exchange, or for diffraction NXmx with a .poni file beside it; a drifting stack is NeXus, or TIFF if it ends in .tif',
    }),
    size: field(integerBetween(8, 8192).optional(), {
      label: 'Size',
      role: 'method',
      help: "the detector's width; by default 256, 1024 for diffraction, or 512 for drift",
      value: 'N',
      unit: 'pixels',
    }),
    rows: field(integerBetween(1, 8192).optional(), {
      label: 'Rows',
      role: 'method',
      help: "the detector's height; by default its width",
      value: 'N',
      unit: 'pixels',
    }),
    frames: field(integerBetween(1, 100_000).optional(), {
      label: 'Frames',
      role: 'method',
      help: "by default as many as the detector's width, 8 for diffraction, or 16 for drift",
      value: 'N',
    }),
    turn: field(numberBetween(1, 360).optional(), {
      label: 'Turn',
      role: 'method',
      help: 'tomo: the range of the angles, its end left out; by default 180, or 360 for a cone beam or laminography',
      value: 'A',
      unit: 'degrees',
    }),
    center: field(numberBetween(0, 8191).optional(), {
      label: 'Centre',
      role: 'method',
      help: "tomo: the rotation axis; by default the detector's middle",
      value: 'COLUMN',
    }),
    sourceDistance: field(positiveNumber().optional(), {
      label: 'Source distance',
      role: 'method',
      help: 'tomo: from the source to the axis, which makes the beam a cone',
      value: 'MM',
      unit: 'mm',
    }),
    pixelSize: field(positiveNumber().optional(), {
      label: 'Pixel size',
      role: 'method',
      help: 'tomo: a pixel at the axis; by default 1',
      value: 'P',
      unit: 'micrometres',
    }),
    laminoAngle: field(numberBetween(-STEEPEST_LEAN, STEEPEST_LEAN).optional(), {
      label: 'Lamino angle',
      role: 'method',
      help: 'tomo: how far the axis leans towards the beam, with a flat sample',
      value: 'DEG',
      unit: 'degrees',
    }),
    flux: field(numberBetween(0.01, 50_000).optional(), {
      label: 'Flux',
      role: 'method',
      help: 'in the open beam, the background or a white pixel, which sets the noise; by default 20000, 20 for powder, 2 for crystal and 1000 for drift',
      value: 'N',
      unit: 'counts',
    }),
    device: deviceField,
    force: forceField,
  })
  .refine(
    ({ kind, frames = 2, flux = 10 }) => kind !== 'tomo' || (frames >= 2 && flux >= 10),
    'A tomography scan needs at least 2 frames and a flux of 10.',
  )
  .refine(
    ({ kind, sourceDistance, laminoAngle, pixelSize }) =>
      kind === 'tomo' || (sourceDistance ?? laminoAngle ?? pixelSize) === undefined,
    '--source-distance, --pixel-size and --lamino-angle are for tomo.',
  )
  .refine(
    ({ sourceDistance, laminoAngle }) => sourceDistance === undefined || laminoAngle === undefined,
    'Laminography needs a parallel beam: leave out --source-distance.',
  );

export type SampleParams = z.output<typeof schema>;

export interface SampleResult {
  /** Frames, rows and columns. */
  readonly shape: readonly [number, number, number];
  /** Of a tomography scan. */
  readonly center?: number;
  /** Of a drifting stack: how far each frame's content has moved from the first's, in pixels. */
  readonly drift?: readonly { readonly dx: number; readonly dy: number }[];
}

export const sample: JobKind<typeof schema> = {
  summary: 'simulate a measurement',
  schema,
  positional: 'kind',
};
