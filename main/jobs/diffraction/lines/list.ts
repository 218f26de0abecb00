import { relativeVolume, ROOM_KELVIN } from '../../../../gpu/diffraction/crystal/compression.js';
import { readPhase } from '../../../formats/phases/read-phase.js';
import type { ReadContext } from '../../../formats/read-context.js';
import type { LinesParams, LinesResult } from './schema.js';

/** The cell keeps its shape. */
export async function listLines(context: ReadContext, params: LinesParams): Promise<LinesResult> {
  const { wavelength, pressure, temperature = ROOM_KELVIN } = params;
  const phase = await readPhase(context, params.phase);
  const { name, cell, equation } = phase;
  const state = {
    ...equation,
    modulus: params.bulkModulus ?? equation?.modulus,
    modulusSlope: params.modulusSlope ?? equation?.modulusSlope,
    expansion: params.expansion ?? equation?.expansion,
  };
  const volume = relativeVolume(name, state, pressure, temperature);
  const scale = Math.cbrt(volume);
  // The Lorentz factor has no limit towards 180 degrees.
  const least = Math.max(params.dMin, (wavelength ?? 0) / 1.98);
  // A shrunken cell scatters at the angles that the whole one does at a longer wavelength.
  const found = phase.lines(least / scale, wavelength && wavelength / scale);
  const strongest = found.reduce((most, { intensity = 0 }) => Math.max(most, intensity), 0);
  const [a, b, c] = cell?.lengths.map((length) => scale * length) ?? [];
  return {
    cell: cell && { lengths: [a, b, c], angles: cell.angles },
    volume,
    reach: phase.cell && !equation && scale * phase.reach > least ? scale * phase.reach : undefined,
    lines: found.map(({ indices, spacing, intensity }) => ({
      indices,
      spacing: scale * spacing,
      twoTheta: wavelength && (360 / Math.PI) * Math.asin(wavelength / (2 * scale * spacing)),
      intensity:
        intensity === undefined || strongest === 0 ? undefined : (100 * intensity) / strongest,
    })),
  };
}
