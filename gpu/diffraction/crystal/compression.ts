// How a cell's volume follows pressure and temperature, in the model that JCPDS files are written for.
import { InputError } from '../../../main/common/errors.js';

export const ROOM_KELVIN = 298;
/** The volume is looked for from this share of its own down to this, in such steps. */
const VOLUMES = { most: 2, least: 0.05, step: 0.99 };

/** At room temperature, in GPa and kelvin. What a file does not give is undefined. */
export interface EquationOfState {
  readonly modulus?: number;
  readonly modulusSlope?: number;
  /** Of the volume. */
  readonly expansion?: number;
  /** How each of those changes for a kelvin. */
  readonly perKelvin?: Omit<EquationOfState, 'perKelvin'>;
}

/** Third-order Birch-Murnaghan, for V / V0. */
function pressureAt(volume: number, modulus: number, slope: number): number {
  const strain = (volume ** (-2 / 3) - 1) / 2;
  return 3 * modulus * strain * (1 + 2 * strain) ** 2.5 * (1 + 1.5 * (slope - 4) * strain);
}

/** NaN if the pressure turns back before it gets there. */
function volumeAt(pressure: number, modulus: number, slope: number): number {
  const direction = pressure > 0 ? 1 : -1;
  const shortfall = (volume: number): number =>
    direction * (pressure - pressureAt(volume, modulus, slope));
  let [before, after] = [1, 1];
  while (shortfall(after) > 0) {
    [before, after] = [after, after * VOLUMES.step ** direction];
    const isOutside = after < VOLUMES.least || after > VOLUMES.most;
    if (isOutside || shortfall(after) >= shortfall(before)) return NaN;
  }
  while (Math.abs(after - before) > 1e-13) {
    const middle = (before + after) / 2;
    if (shortfall(middle) > 0) before = middle;
    else after = middle;
  }
  return after;
}

/** V / V0. Heat acts as a pressure of -α K0 ΔT, or without any pressure as an expansion of α ΔT. */
export function relativeVolume(
  name: string,
  { modulus = 0, modulusSlope = 4, expansion = 0, perKelvin = {} }: EquationOfState,
  pressure: number,
  kelvin: number,
): number {
  const heating = kelvin - ROOM_KELVIN;
  const swelling = (expansion + (perKelvin.expansion ?? 0) * heating) * heating;
  if (heating !== 0 && swelling === 0) {
    throw new InputError(`${name} gives no thermal expansion. Give one with --expansion.`);
  }
  if (pressure === 0) return 1 + swelling;
  if (!(modulus > 0)) {
    throw new InputError(`${name} gives no bulk modulus. Give one with --bulk-modulus.`);
  }
  const hot = modulus + (perKelvin.modulus ?? 0) * heating;
  const slope = modulusSlope + (perKelvin.modulusSlope ?? 0) * heating;
  const volume = hot > 0 ? volumeAt(pressure - swelling * modulus, hot, slope) : NaN;
  if (volume > 0) return volume;
  throw new InputError(
    `The equation of state of ${name} has no volume at ${pressure} GPa and ${kelvin} K.`,
    { field: 'pressure' },
  );
}
