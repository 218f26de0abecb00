// The calibrants that are built in, with the cells that pyFAI has for them.
import type { Cell, Triple } from '../../../gpu/diffraction/crystal/cell.js';
import type { Atom, Line } from '../../../gpu/diffraction/crystal/lines.js';
import type { CalibrantName } from '../../common/calibrant-names.js';
import { phaseOfLines, phaseOfStructure, type Phase } from './phase.js';
import { operationsOf, settingsNamed } from './space-groups.js';

/** Silver behenate's layers: their spacing in Å, and how many orders of it are listed. */
const LAYERS = { spacing: 58.38, orders: 49 };

function cubic(edge: number): Cell {
  return { lengths: [edge, edge, edge], angles: [90, 90, 90] };
}

function atom(element: string, place: Triple, displacement: number): Atom {
  return { element, place, occupancy: 1, displacement };
}

const CRYSTALS: Record<Exclude<CalibrantName, 'AgBh'>, [string, Cell, Atom[]]> = {
  // NIST SRM 674b.
  CeO2: [
    'Fm-3m',
    cubic(5.411651),
    [atom('Ce', [0, 0, 0], 0.2), atom('O', [0.25, 0.25, 0.25], 0.5)],
  ],
  // NIST SRM 660c.
  LaB6: [
    'Pm-3m',
    cubic(4.156826),
    [atom('La', [0, 0, 0], 0.4), atom('B', [0.1996, 0.5, 0.5], 0.3)],
  ],
  // NIST SRM 640c.
  Si: ['Fd-3m:1', cubic(5.431195), [atom('Si', [0, 0, 0], 0.46)]],
  Al2O3: [
    'R-3c:H',
    { lengths: [4.757, 4.757, 12.9877], angles: [90, 90, 120] },
    [atom('Al', [0, 0, 0.3522], 0.22), atom('O', [0.3064, 0, 0.25], 0.25)],
  ],
};

export function calibrant(name: CalibrantName): Phase {
  if (name !== 'AgBh') {
    const [group, cell, atoms] = CRYSTALS[name];
    return phaseOfStructure(name, {
      cell,
      atoms,
      operations: operationsOf(settingsNamed(group)[0]),
    });
  }
  // The intensities are only a rough guide.
  const lines = Array.from({ length: LAYERS.orders }, (_, place): Line => {
    const order = place + 1;
    return { spacing: LAYERS.spacing / order, indices: [0, 0, order], intensity: order ** -2 };
  });
  return phaseOfLines(name, lines);
}
