import { metresIn } from '../common/units.js';

/** The distance between neighbours along one axis of a stack. */
export interface Spacing {
  readonly step: number;
  /** `µm` for any length, and otherwise the file's own word. */
  readonly unit: string;
  /** Where the file says so, such as `XResolution`. */
  readonly source: string;
  /** Set if the file does not say so, and this is what its format means by that. */
  readonly isDefault?: boolean;
}

/** From frame to frame, from row to row, and from column to column; undefined where unknown. */
export type Axes = readonly [Spacing | undefined, Spacing | undefined, Spacing | undefined];

export const NO_AXES: Axes = [undefined, undefined, undefined];

const MICRONS = 'µm';
const NO_UNIT = /^(|px|pixels?|1|a\.?u\.?)$/i;
/** Enough for any calibration, and few enough to hide a float32's or a fraction's rounding. */
const DIGITS = 7;

/** Undefined without a unit, and for a step that cannot be one. */
export function spacingOf(
  step: number,
  unit: string | undefined,
  source: string,
): Spacing | undefined {
  const size = Math.abs(step);
  if (unit === undefined || NO_UNIT.test(unit) || !(size > 0 && size < Infinity)) return undefined;
  const metres = /^(in|inch|inches)$/i.test(unit) ? 0.0254 : metresIn(unit);
  const converted = metres === undefined ? size : size * metres * 1e6;
  return {
    step: Number(converted.toPrecision(DIGITS)),
    unit: metres === undefined ? unit : MICRONS,
    source,
  };
}

/** Each axis from the first that knows it. */
export function firstKnown(...candidates: readonly Axes[]): Axes {
  const known = (axis: number): Spacing | undefined =>
    candidates.find((axes) => axes[axis])?.[axis];
  return [known(0), known(1), known(2)];
}

/** In micrometres, with null for an axis that is no known length. Undefined if none is. */
export function voxelSizeOf(axes: Axes): (number | null)[] | undefined {
  const sizes = axes.map((spacing) => (spacing?.unit === MICRONS ? spacing.step : null));
  return sizes.some((size) => size !== null) ? sizes : undefined;
}
