// Refuses a scan whose file says that the sample moves along.
import { inMetres, metresIn } from '../../../common/units.js';
import type { Planning } from './planning.js';
import { quantile } from './profiles.js';

/** In metres: stands in for a pixel where the file gives no size. */
const SMALLEST_PIXEL = 1e-6;
/** A movement is steady if it gets this far, as a share of the way that it travels. */
const STEADY = 0.5;

export function checkTranslation({ params, stored, scan, roles, findings }: Planning): void {
  const { translations = {}, frames: all, pixelSize } = stored.parts;
  if (params.ignoreTranslation) return;
  for (const [path, list] of Object.entries(translations)) {
    const coversAll =
      list?.values.length === all?.stored && all?.projections.length === scan.projections.frames;
    if (!list || !(coversAll || list.values.length === scan.projections.frames)) continue;
    const places = roles
      .inUse('projection')
      .map((frame) => list.values[coversAll ? all.projections[frame] : frame]);
    const range = quantile(places, 1) - quantile(places, 0);
    const travelled = places.reduce(
      (sum, place, at) => sum + Math.abs(place - places[Math.max(at - 1, 0)]),
      0,
    );
    const isSteady = range > STEADY * travelled;
    const metres = range * (metresIn(list.units ?? '') ?? NaN);
    const pixel = inMetres(pixelSize);
    // Without a size to hold it against, an encoder's noise is told from a movement by its course.
    const matters = pixel && metres >= 0 ? metres > pixel : isSteady && !(metres < SMALLEST_PIXEL);
    const isSideways = path.includes('x_');
    if (!matters || (params.axisShifts !== undefined && (isSideways || !isSteady))) continue;
    const movement = `its ${path} changes by ${Number(range.toPrecision(3))} ${list.units ?? 'units'}`;
    findings.refuse(
      'axis',
      isSteady && !isSideways
        ? `${params.input} is a helical scan, which cannot be reconstructed: ${movement}. If the sample stood still, add --ignore-translation.`
        : `The sample of ${params.input} moves: ${movement}. Give the movement in columns with --axis-shifts, or add --ignore-translation.`,
    );
  }
}
