import { angleCoverage } from '../../../gpu/tomo/angle-weights.js';
import { findCenter, type CenterEstimate } from '../../../gpu/tomo/center/find-center.js';
import type { Scan } from '../../../gpu/tomo/recipe.js';
import { InputError } from '../../common/errors.js';
import { inKeV, inMetres } from '../../common/units.js';
import { openStack } from '../../formats/open-stack.js';
import type { ReadContext } from '../../formats/read-context.js';
import { readShifts, resolveAngles } from './angles.js';
import type { ScanParams } from './fields.js';
import { resolveReferences, rowsAsFrames } from './references.js';

const MIN_WIDTH = 4;

/** A scan with everything that its file and the options say about it. */
export interface OpenScan {
  readonly scan: Scan;
  /** In radians. */
  readonly angles: readonly number[];
  readonly shifts?: readonly number[];
  readonly energyKeV?: number;
  readonly distanceMetres?: number;
  readonly pixelMetres?: number;
}

export async function openScan(context: ReadContext, params: ScanParams): Promise<OpenScan> {
  const { input } = params;
  const parts = await openStack(context, input, 'scan');
  if (!parts.projections) throw new InputError(`${input} holds no projections.`);
  const isSinogram = parts.isBare && parts.projections.frames === 1;
  const projections = isSinogram ? await rowsAsFrames(parts.projections) : parts.projections;
  const { frames, width } = projections;
  if (frames < 2) throw new InputError(`${input} holds a single projection.`);
  if (width < MIN_WIDTH) throw new InputError(`${input} is only ${width} pixels wide.`);

  const angles = await resolveAngles(context, params, parts, frames);
  if (params.halfAcquisition && angleCoverage(angles, 2 * Math.PI).missing > Math.PI / 2) {
    throw new InputError(`--half-acquisition needs a full turn, and ${input} covers much less.`);
  }
  const { axisShifts } = params;
  return {
    scan: await resolveReferences(context, params, parts, projections),
    angles,
    shifts: axisShifts ? await readShifts(context, axisShifts, parts, projections) : undefined,
    energyKeV: inKeV(parts.energy),
    distanceMetres: inMetres(parts.distance),
    pixelMetres: inMetres(parts.pixelSize),
  };
}

/** Finds the rotation centre, to a hundredth of a column, and warns if it is unsure. */
export async function estimateCenter(
  context: ReadContext,
  { scan, angles, shifts }: OpenScan,
  { log, halfAcquisition }: ScanParams,
): Promise<CenterEstimate> {
  const estimate = await findCenter(scan, { angles, shifts, takeLog: log, halfAcquisition });
  const center = Math.round(100 * estimate.center) / 100;
  if (estimate.doubt) {
    context.notice(
      `The automatic centre, ${center}, is unsure: ${estimate.doubt}. ` +
        'Check it with `beambench center --out`, and give it with --center.',
    );
  }
  const offMiddle = Math.abs(center / (scan.projections.width - 1) - 0.5);
  if (!halfAcquisition && offMiddle > 0.25 && angleCoverage(angles, 2 * Math.PI).missing === 0) {
    context.notice('The axis is near the edge on a full turn: --half-acquisition may be wanted.');
  }
  return { ...estimate, center, confidence: Math.round(100 * estimate.confidence) / 100 };
}
