/** In pixels: x to the right, y up, z along detector rows, all from the volume's middle. */
export interface Ellipsoid {
  readonly middle: readonly [number, number, number];
  readonly radii: readonly [number, number, number];
  /** About z, in radians. */
  readonly turn: number;
  /** Per pixel; added to that of the bodies it lies in. */
  readonly attenuation: number;
}

/** x, y, z, three radii, the turn in degrees, and attenuation; the detector spans -1 to 1. */
const BODIES = [
  [0, 0, 0, 0.8, 0.7, 1.3, 20, 1.2], // a shell
  [0, 0, 0, 0.73, 0.63, 1.25, 20, -0.7], // its filling
  [-0.3, 0.15, 0, 0.24, 0.12, 0.7, 60, -0.5], // a void
  [0.28, 0.22, 0.1, 0.17, 0.17, 0.45, 0, 0.6], // grains
  [0.1, -0.33, -0.2, 0.26, 0.09, 0.6, -15, 0.35],
  [-0.35, -0.25, 0.3, 0.08, 0.08, 0.5, 0, 1.5],
  [0.48, -0.08, 0, 0.06, 0.04, 0.9, 45, 1.5],
  [0, 0.42, -0.4, 0.1, 0.06, 0.5, 10, 0.9],
  [0.02, 0, 0.55, 0.12, 0.2, 0.3, -30, -0.3],
];

/** A mineral grain with inclusions, filling a detector of `width` x `height` pixels. */
export function phantom(width: number, height: number): Ellipsoid[] {
  const across = width / 2;
  const along = height / 2;
  return BODIES.map(([x, y, z, a, b, c, degrees, attenuation]) => ({
    middle: [x * across, y * across, z * along],
    radii: [a * across, b * across, c * along],
    turn: (degrees * Math.PI) / 180,
    attenuation: attenuation / across,
  }));
}

/** The attenuation along the ray that meets the detector `offset` columns from the axis. */
export function lineIntegral(
  bodies: readonly Ellipsoid[],
  angle: number,
  offset: number,
  z: number,
): number {
  let sum = 0;
  for (const { middle, radii, turn, attenuation } of bodies) {
    const halfWidth = Math.hypot(
      radii[0] * Math.cos(angle - turn),
      radii[1] * Math.sin(angle - turn),
    );
    const across = offset - middle[0] * Math.cos(angle) - middle[1] * Math.sin(angle);
    const room = 1 - ((z - middle[2]) / radii[2]) ** 2 - (across / halfWidth) ** 2;
    if (room > 0) sum += (2 * attenuation * radii[0] * radii[1] * Math.sqrt(room)) / halfWidth;
  }
  return sum;
}

/** For a cone, 1 / D; for laminography, the axis's lean in radians. */
export interface Slant {
  readonly divergence: number;
  readonly lean: number;
}

/** The same along a ray that does not stay in one slice, `height` rows from the middle one. */
export function slantedIntegral(
  bodies: readonly Ellipsoid[],
  { divergence, lean }: Slant,
  angle: number,
  offset: number,
  height: number,
): number {
  // A point of the ray and its direction: across the beam, along it, and along the axis.
  const [t, s, z] = [offset, height * Math.sin(lean), height * Math.cos(lean)];
  const [dt, ds, dz] = [offset * divergence, Math.cos(lean), height * divergence - Math.sin(lean)];
  let sum = 0;
  for (const { middle, radii, turn, attenuation } of bodies) {
    // The same in the frame in which the body is a unit sphere.
    const cos = Math.cos(angle - turn);
    const sin = Math.sin(angle - turn);
    const x =
      (t * cos - s * sin - middle[0] * Math.cos(turn) - middle[1] * Math.sin(turn)) / radii[0];
    const y =
      (t * sin + s * cos + middle[0] * Math.sin(turn) - middle[1] * Math.cos(turn)) / radii[1];
    const rise = (z - middle[2]) / radii[2];
    const stepX = (dt * cos - ds * sin) / radii[0];
    const stepY = (dt * sin + ds * cos) / radii[1];
    const stepZ = dz / radii[2];
    const speed = stepX ** 2 + stepY ** 2 + stepZ ** 2;
    const room =
      1 - x ** 2 - y ** 2 - rise ** 2 + (x * stepX + y * stepY + rise * stepZ) ** 2 / speed;
    if (room > 0) sum += 2 * attenuation * Math.sqrt(room / speed);
  }
  return sum * Math.hypot(dt, ds, dz);
}

function attenuationAt(bodies: readonly Ellipsoid[], x: number, y: number, z: number): number {
  let sum = 0;
  for (const { middle, radii, turn, attenuation } of bodies) {
    const along = (x - middle[0]) * Math.cos(turn) + (y - middle[1]) * Math.sin(turn);
    const across = (y - middle[1]) * Math.cos(turn) - (x - middle[0]) * Math.sin(turn);
    const rise = z - middle[2];
    const inside = (along / radii[0]) ** 2 + (across / radii[1]) ** 2 + (rise / radii[2]) ** 2 < 1;
    if (inside) sum += attenuation;
  }
  return sum;
}

const SUBPIXELS = [-1 / 3, 0, 1 / 3];

/** What a perfect reconstruction at height `z` would hold: each pixel's mean attenuation. */
export function trueSlice(bodies: readonly Ellipsoid[], size: number, z: number): Float32Array {
  const middle = (size - 1) / 2;
  return new Float32Array(size * size).map((_, pixel) => {
    const x = (pixel % size) - middle;
    const y = middle - Math.floor(pixel / size);
    let sum = 0;
    for (const dy of SUBPIXELS) {
      for (const dx of SUBPIXELS) sum += attenuationAt(bodies, x + dx, y + dy, z);
    }
    return sum / SUBPIXELS.length ** 2;
  });
}
