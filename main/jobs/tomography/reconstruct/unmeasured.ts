// Says what of a volume its scan has not measured.
import { rowOf } from '../../../../gpu/tomo/cone/beam.js';
import type { Recipe } from '../../../../gpu/tomo/recipe.js';
import { DEGREE, indicesOf, runsIn, type Span } from '../../../common/numbers.js';
import type { ScanPlan } from '../plan/scan-plan.js';
import type { ReconstructParams } from './schema.js';

/** An axis is offset if it lies this share of the detector from its middle. */
const LEAST_OFFSET = 0.1;

function wedge({ geometry, beam }: Recipe, input: string): string | undefined {
  const fan = 2 * Math.atan((geometry.width / 2) * (beam?.divergence ?? 0));
  // A cone needs half a turn and its own opening. Laminography needs a full turn.
  const spare = beam?.divergence && !geometry.halfAcquisition ? Math.PI - fan : 0;
  const degrees = Math.round((geometry.missingWedge - spare) / DEGREE);
  if (degrees <= 0) return undefined;
  return spare > 0
    ? `The angles of ${input} stop ${degrees} degrees short of the ${Math.ceil(180 + fan / DEGREE)} that its cone beam needs.`
    : `The angles of ${input} leave a wedge of ${degrees} degrees unmeasured.`;
}

/** Only a half acquisition makes up for the side that is near an offset axis. */
function nearSide(
  { geometry }: Recipe,
  sides: readonly boolean[],
  input: string,
): string | undefined {
  const { center, width, halfAcquisition, missingWedge } = geometry;
  const offset = center / (width - 1) - 0.5;
  const side = offset < 0 ? 0 : 1;
  if (halfAcquisition || Math.abs(offset) < LEAST_OFFSET || !sides[side]) return undefined;
  const reach = Math.round(Math.min(center, width - 1 - center));
  return (
    `The sample of ${input} reaches past the detector's ${side ? 'right' : 'left'} side, which is only ${reach} voxels from the axis. ` +
    'Values are wrong, most of all beyond that radius. ' +
    (missingWedge > 0
      ? 'A short scan cannot make up for that: it takes a full turn, and --half-acquisition.'
      : '--half-acquisition takes the missing rays from the other side.')
  );
}

/** A slice is measured if the detector sees even its part that is nearest to the source. */
function endSlices(
  { geometry, beam, iteration }: Recipe,
  [isPastFirst, isPastLast]: readonly boolean[],
  slices: Span,
  { input, bin }: ReconstructParams,
): string | undefined {
  if (!beam) return undefined;
  const runs = runsIn(
    indicesOf(slices).filter((slice) => {
      const rows = [-1, 1].map((side) => rowOf(beam, slice, (side * geometry.size) / 2));
      return (
        (isPastFirst && Math.min(...rows) < -0.5) ||
        (isPastLast && Math.max(...rows) > beam.height - 0.5)
      );
    }),
  );
  if (runs.length === 0) return undefined;
  const ends = [isPastFirst && 'top', isPastLast && 'bottom'].filter(Boolean).join(' and ');
  const spans = runs.map(({ start, end }) => `${start * bin}:${end * bin}`).join(' and ');
  return (
    `The sample of ${input} reaches past the detector's ${ends}, so the slices ${spans}, as --rows counts them, are not fully measured. ` +
    (iteration
      ? 'Their values may be far off.'
      : 'The outermost rows stand in for what is missing.')
  );
}

export function unmeasured(
  recipe: Recipe,
  plan: ScanPlan | undefined,
  slices: Span,
  params: ReconstructParams,
): string[] {
  const covered = plan?.covered;
  return [
    wedge(recipe, params.input),
    covered && nearSide(recipe, covered.sides, params.input),
    covered && endSlices(recipe, covered.ends, slices, params),
  ].flatMap((text) => text ?? []);
}
