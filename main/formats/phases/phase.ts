import type { Cell } from '../../../gpu/diffraction/crystal/cell.js';
import type { EquationOfState } from '../../../gpu/diffraction/crystal/compression.js';
import {
  linesOf,
  reachOf,
  type Line,
  type Structure,
} from '../../../gpu/diffraction/crystal/lines.js';

/** A crystalline substance, as it is at room temperature and no pressure. */
export interface Phase {
  /** For messages. */
  readonly name: string;
  readonly cell?: Cell;
  readonly equation?: EquationOfState;
  /** In Å: it may have lines below this spacing, which are not listed. */
  readonly reach: number;
  /** The widest spacing first. A structure's intensities depend on the wavelength, which is in Å too. */
  lines(leastSpacing: number, wavelength?: number): Line[];
}

export function phaseOfStructure(name: string, structure: Structure): Phase {
  const reach = reachOf(structure);
  return {
    name,
    cell: structure.cell,
    reach,
    lines: (least, wavelength) => linesOf(structure, Math.max(least, reach), wavelength),
  };
}

/** Lines of one spacing are joined. */
export function phaseOfLines(name: string, listed: readonly Line[]): Phase {
  const all: Line[] = [];
  for (const line of listed.toSorted((a, b) => b.spacing - a.spacing)) {
    const last = all.at(-1);
    if (!last || last.spacing / line.spacing - 1 > 1e-7) all.push(line);
    else if (last.intensity !== undefined)
      all[all.length - 1] = { ...last, intensity: last.intensity + (line.intensity ?? 0) };
  }
  return {
    name,
    reach: all[all.length - 1].spacing,
    lines: (least) => all.filter(({ spacing }) => spacing >= least),
  };
}
