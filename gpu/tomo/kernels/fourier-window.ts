// The window with which polar samples are spread onto the grid: the "exponential of semicircle"
// (Barnett, Magland and af Klinteberg, 2019), here round instead of separable.

/** In grid cells. */
export const WINDOW_RADIUS = 3;
/** In powers of two: the window falls to 2^-SHARPNESS at its rim. */
export const WINDOW_SHARPNESS = 18;

/** A multiple of four: the shader takes the table's length from its 16-byte-aligned buffer. */
const CORRECTION_ENTRIES = 1024;
const INTEGRATION_STEPS = 64;

function windowAt(x: number, y: number): number {
  const room = 1 - (x * x + y * y) / WINDOW_RADIUS ** 2;
  return room > 0 ? 2 ** (WINDOW_SHARPNESS * (Math.sqrt(room) - 1)) : 0;
}

/**
 * One over the window's 2-D transform, from 0 to half a cycle a cell. The transform of a round
 * function along an axis is the 1-D transform of its shadow on that axis.
 */
function computeCorrections(): Float32Array {
  const step = WINDOW_RADIUS / INTEGRATION_STEPS;
  const places = Array.from({ length: INTEGRATION_STEPS }, (_, index) => (index + 0.5) * step);
  const shadow = places.map((x) => places.reduce((sum, y) => sum + windowAt(x, y), 0));
  return Float32Array.from({ length: CORRECTION_ENTRIES }, (_, entry) => {
    const radians = (Math.PI * entry) / (CORRECTION_ENTRIES - 1);
    const quadrant = places.reduce((sum, x, at) => sum + shadow[at] * Math.cos(radians * x), 0);
    return 1 / (4 * quadrant * step * step);
  });
}

let corrections: Float32Array | undefined;

export function windowCorrections(): Float32Array {
  return (corrections ??= computeCorrections());
}
