// A slanted ray is absorbed some way into the sensor, and so is seen too far from the normal.

const KEV_METRES = 1.239841984e-9;

interface Material {
  /** In g/cm³. */
  readonly density: number;
  /** Energy in keV and mass attenuation in cm²/g (NIST). An edge has two rows. */
  readonly attenuation: readonly (readonly [number, number])[];
}

// prettier-ignore
const MATERIALS: Readonly<Record<string, Material>> = {
  Si: {
    density: 2.329,
    attenuation: [
      [5, 245], [6, 147], [8, 64.68], [10, 33.89], [15, 10.34], [20, 4.464], [30, 1.436],
      [40, 0.7012], [50, 0.4385], [60, 0.3207], [80, 0.2228], [100, 0.1835], [150, 0.1448],
    ],
  },
  CdTe: {
    density: 5.85,
    attenuation: [
      [5, 839.2], [6, 528.6], [8, 249.2], [10, 138.1], [15, 46.57], [20, 21.44],
      [26.7112, 9.834], [26.7112, 29.43], [30, 21.82], [31.8138, 18.73], [31.8138, 34.92],
      [40, 19.3], [50, 10.67], [60, 6.542], [80, 3.019], [100, 1.671], [150, 0.6071],
    ],
  },
};

export const KNOWN_SENSORS = 'Si and CdTe from 5 to 150 keV';

export interface Sensor {
  /** Per metre. */
  readonly attenuation: number;
  /** In metres. Without one, the sensor absorbs everything. */
  readonly thickness?: number;
}

/** The wavelength in metres of an energy in keV, and the other way round. */
export function wavelengthOrEnergy(value: number): number {
  return KEV_METRES / value;
}

/**
 * Per metre; undefined outside `KNOWN_SENSORS`. The interpolation is linear because pyFAI's is,
 * and a calibration only holds with the model that it was refined with.
 */
export function attenuationOf(material: string, wavelength: number): number | undefined {
  if (!Object.hasOwn(MATERIALS, material)) return undefined;
  const { density, attenuation } = MATERIALS[material];
  const energy = wavelengthOrEnergy(wavelength);
  const above = attenuation.findIndex(([tabulated]) => tabulated > energy);
  if (above < 1) return undefined;
  const [[lowEnergy, low], [highEnergy, high]] = attenuation.slice(above - 1);
  const fraction = (energy - lowEnergy) / (highEnergy - lowEnergy);
  return 100 * density * (low + fraction * (high - low));
}

/** How far sideways, on average, a ray that enters at `radius` from the normal is absorbed. */
function displacement(
  { attenuation, thickness }: Sensor,
  radius: number,
  distance: number,
): number {
  const path = Math.sqrt(radius * radius + distance * distance);
  const inside = thickness === undefined ? 0 : (thickness * path) / distance;
  const escaped = inside === 0 ? 0 : inside / Math.expm1(attenuation * inside);
  return ((1 / attenuation - escaped) * radius) / path;
}

/** Where a ray entered the sensor, if it is seen at `radius` from the normal. */
export function entryRadius(sensor: Sensor, radius: number, distance: number): number {
  const estimate = radius - displacement(sensor, radius, distance);
  return radius - displacement(sensor, estimate, distance);
}
