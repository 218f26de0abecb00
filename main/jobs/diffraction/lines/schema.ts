import * as z from 'zod';
import type { Cell } from '../../../../gpu/diffraction/crystal/cell.js';
import { field, forceField, numberBetween, optionalPath } from '../../fields.js';
import type { JobKind } from '../../kind.js';
import { phaseField } from '../phase-fields.js';

const schema = z.strictObject({
  phase: phaseField({
    label: 'Phase',
    role: 'input',
    help: "a calibrant, or a CIF, JCPDS or pyFAI's .D file",
  }),
  out: optionalPath({ label: 'Output', role: 'output', help: 'the lines, as a CSV file' }),
  wavelength: field(numberBetween(0.01, 1000).optional(), {
    label: 'Wavelength',
    role: 'instrument',
    help: "gives 2θ, and puts the Lorentz and polarisation factors into a structure's intensities",
    value: 'LENGTH',
    unit: 'Å',
  }),
  dMin: field(numberBetween(0.1, 1000).default(0.8), {
    label: 'Least d',
    role: 'method',
    help: 'the least spacing to list',
    value: 'LENGTH',
    unit: 'Å',
  }),
  pressure: field(numberBetween(-10, 2000).default(0), {
    label: 'Pressure',
    role: 'measurement',
    help: 'compresses the cell by the equation of state',
    value: 'P',
    unit: 'GPa',
  }),
  temperature: field(numberBetween(0, 10_000).optional(), {
    label: 'Temperature',
    role: 'measurement',
    help: 'expands the cell from its size at 298 K',
    value: 'T',
    unit: 'K',
  }),
  bulkModulus: field(numberBetween(0.01, 2000).optional(), {
    label: 'Bulk modulus',
    role: 'series',
    help: "K0, in place of a JCPDS file's",
    value: 'K',
    unit: 'GPa',
  }),
  modulusSlope: field(numberBetween(0, 30).optional(), {
    label: 'Modulus slope',
    role: 'series',
    help: "K0', in place of a JCPDS file's; without either, 4",
    value: 'N',
  }),
  expansion: field(numberBetween(-0.001, 0.001).optional(), {
    label: 'Expansion',
    role: 'series',
    help: "of the volume, such as 4e-5, in place of a JCPDS file's",
    value: 'ALPHA',
    unit: '1/K',
  }),
  force: forceField,
});

export type LinesParams = z.output<typeof schema>;

export interface PhaseLine {
  readonly indices?: readonly number[];
  /** In Å, and in degrees. */
  readonly spacing: number;
  readonly twoTheta?: number;
  /** The strongest has 100. */
  readonly intensity?: number;
}

export interface LinesResult {
  /** At the pressure and the temperature, and its volume as a share of that without them. */
  readonly cell?: Cell;
  readonly volume: number;
  readonly lines: readonly PhaseLine[];
  /** In Å, if the list ends there before the least spacing that was asked for. */
  readonly reach?: number;
}

export const lines: JobKind<typeof schema> = {
  summary: "list a phase's powder lines, at any pressure and temperature",
  schema,
  positional: 'phase',
};
