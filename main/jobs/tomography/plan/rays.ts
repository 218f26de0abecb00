// How the rays run, as the options and the file say: in a cone, aslant of the axis, or neither.
import { InputError } from '../../../common/errors.js';
import { inMetres } from '../../../common/units.js';
import { percent, rounded } from './findings.js';
import type { Planning } from './planning.js';
import type { Arrangement, Rays } from './scan-plan.js';

/** A file's cone is worth a notice if the detector's width is this share of the source's distance. */
const LEAST_FAN = 0.005;
/** So is a middle row that is this share of the detector from its middle. */
const LEAST_OFFSET = 0.06;

function sourceMetresOf({ params, stored: { parts } }: Planning): number | undefined {
  const { sourceDistance: typed, input } = params;
  if (typeof typed === 'number') return typed / 1000;
  const read = inMetres(parts.sourceDistance);
  if (typed === 'auto' && read === undefined) {
    throw new InputError(
      `${input} gives no source distance with a unit. Give it with --source-distance MM.`,
      { field: 'sourceDistance' },
    );
  }
  return typed === 'auto' || (typed === undefined && parts.isCone) ? read : undefined;
}

/** Undefined if only the detector's own pixel is known, and not how much the sample is magnified. */
function pixelAtAxis({ params, stored: { parts } }: Planning, source: number): number | undefined {
  if (params.pixelSize !== undefined) return params.pixelSize / 1e6;
  const [pixel, behind] = [inMetres(parts.pixelSize), inMetres(parts.distance)];
  if (!parts.isPixelAtDetector) return pixel;
  return pixel && behind && (pixel * source) / (source + behind);
}

function tellOfUnusedSource(planning: Planning): void {
  const { params, stored, scan, findings } = planning;
  const source = inMetres(stored.parts.sourceDistance);
  if (source === undefined || params.sourceDistance !== undefined) return;
  const pixel = pixelAtAxis(planning, source) ?? inMetres(stored.parts.pixelSize) ?? 0;
  const fan = (scan.projections.width * pixel) / source;
  if (fan < LEAST_FAN) return;
  findings.notice(
    'axis',
    `${params.input} puts its source ${rounded(1000 * source, 3)} mm from the axis, so that the field of view is ` +
      `${percent(fan)} of that. The beam is taken as parallel: --source-distance auto makes it a cone.`,
  );
}

function coneOf(planning: Planning, source: number): Rays {
  const { params, findings } = planning;
  const pixelMetres = pixelAtAxis(planning, source);
  if (pixelMetres === undefined) {
    throw new InputError(
      `A cone beam needs the size of a pixel at the axis, which ${params.input} does not give. Add --pixel-size.`,
      { field: 'pixelSize' },
    );
  }
  const isTyped = typeof params.sourceDistance === 'number';
  findings.fact(
    'cone beam',
    `source ${rounded(1000 * source, 3)} mm from the axis, pixel ${rounded(1e6 * pixelMetres, 4)} µm there`,
    isTyped ? 'typed' : 'read',
    isTyped ? '--source-distance' : params.input,
  );
  return { sourcePixels: source / pixelMetres, pixelMetres };
}

/** The file counts the rows of its images as they are stored. */
function recordedRow(
  { params, stored, scan, findings }: Planning,
  { layout, axis, flips }: Arrangement,
): number | undefined {
  const { middleRow } = stored.parts;
  if (middleRow === undefined) return undefined;
  if (layout === 'projections' && axis === 'vertical')
    return flips.y ? scan.projections.height - 1 - middleRow : middleRow;
  findings.notice(
    'axis',
    `${params.input} puts its source at row ${middleRow} of the stored images, whose rows are not those of its projections. ` +
      'The middle row is taken instead, and --middle-row gives another.',
  );
  return undefined;
}

/** It is only a hint, since the file does not say which way it turns the images. */
function recordedTilt({ params, stored: { parts }, findings }: Planning): number | undefined {
  if (!parts.tilt) return undefined;
  findings.fact('recorded tilt', `${parts.tilt} degrees, not used`, 'read', params.input);
  return Math.abs(parts.tilt);
}

/** The volume is centred on that row, so one far from the middle leaves some rows out. */
function middleRowOf(planning: Planning, arrangement: Arrangement): number | undefined {
  const { params, scan, findings } = planning;
  const { height } = scan.projections;
  const row = params.middleRow ?? recordedRow(planning, arrangement);
  if (row === undefined) return undefined;
  const isTyped = params.middleRow !== undefined;
  findings.fact(
    'middle row',
    String(row),
    isTyped ? 'typed' : 'read',
    isTyped ? '--middle-row' : params.input,
  );
  const offset = Math.round(row - (height - 1) / 2);
  if (Math.abs(offset) > LEAST_OFFSET * height) {
    findings.notice(
      'axis',
      `The volume of ${params.input} is centred on row ${row}${isTyped ? '' : ', which --middle-row overrides'}. So slice k lies at row ` +
        `k ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}, and the ${offset < 0 ? 'last' : 'first'} ${Math.abs(offset)} rows are in no slice.`,
    );
  }
  return row;
}

/** Undefined for parallel rays that are square to the axis. */
export function statedRays(planning: Planning, arrangement: Arrangement): Rays | undefined {
  const { params, scan, findings } = planning;
  const { laminoAngle, middleRow, sense, input } = params;
  const source = sourceMetresOf(planning);
  if (source !== undefined && laminoAngle) {
    throw new InputError(
      `Laminography needs a parallel beam, and that of ${input} is a cone. --source-distance none takes it as parallel.`,
    );
  }
  const { height } = scan.projections;
  if (middleRow !== undefined && Math.abs(middleRow - height / 2) > 1.5 * height)
    throw new InputError(`--middle-row ${middleRow} is far from the ${height} rows of ${input}.`);
  if (source !== undefined)
    return {
      ...coneOf(planning, source),
      middleRow: middleRowOf(planning, arrangement),
      recordedTilt: recordedTilt(planning),
    };
  tellOfUnusedSource(planning);
  if (laminoAngle !== undefined) {
    findings.fact('laminography', `${laminoAngle} degrees`, 'typed', '--lamino-angle');
    return { middleRow: middleRowOf(planning, arrangement) };
  }
  if ((middleRow ?? sense) === undefined) return undefined;
  throw new InputError('--middle-row and --sense need --source-distance or --lamino-angle.');
}
