// The powder lines of a crystal structure.
import { dot } from '../../../main/common/least-squares.js';
import { modulo } from '../../../main/common/numbers.js';
import { spacingsOf, volumeOf, type Cell, type Triple } from './cell.js';
import { formFactor } from './form-factors.js';

/** In Å: two images of an atom that are closer than this are one. */
const SAME_PLACE = 0.02;
/** Spacings that differ by less than this share are one line. */
const SAME_SPACING = 1e-7;
/** A structure factor below this share of its atoms' sum is an absence, but for rounded coordinates. */
const ABSENT = 3e-4;
/** Lines are listed only as far as this many reflections, or this many terms of structure factors, go. */
const MOST = { reflections: 40_000, terms: 4e7 };

export interface Line {
  /** In Å. */
  readonly spacing: number;
  readonly indices?: Triple;
  /** Its area in a profile, on any scale. Undefined if that is not known. */
  readonly intensity?: number;
}

/** It takes x to rows · x + shift. */
export interface Operation {
  readonly rows: readonly Triple[];
  readonly shift: Triple;
}

export interface Atom {
  readonly element: string;
  /** In fractions of the cell's edges. */
  readonly place: Triple;
  readonly occupancy: number;
  /** The isotropic B, in Å². */
  readonly displacement: number;
}

export interface Structure {
  readonly cell: Cell;
  /** All of them, with those of the centring. */
  readonly operations: readonly Operation[];
  /** Without any, the lines are those that the symmetry allows, and have no intensities. */
  readonly atoms: readonly Atom[];
}

/** Its multiplicity is their number. */
export function imagesOf(
  { cell, operations }: Omit<Structure, 'atoms'>,
  place: Triple,
): number[][] {
  const images: number[][] = [];
  const areTogether = (one: number[], other: number[]): boolean =>
    cell.lengths.every(
      (length, axis) =>
        Math.abs(modulo(one[axis] - other[axis] + 0.5, 1) - 0.5) * length < SAME_PLACE,
    );
  for (const { rows, shift } of operations) {
    const image = rows.map((row, axis) => dot(row, place) + shift[axis]);
    if (!images.some((other) => areTogether(image, other))) images.push(image);
  }
  return images;
}

/** One of each pair of opposite reflections, in groups of equal spacing, the widest first. */
function reflectionsTo(cell: Cell, leastSpacing: number): { spacing: number; all: Triple[] }[] {
  const spacingOf = spacingsOf(cell);
  const [mostH, mostK, mostL] = cell.lengths.map((length) => Math.floor(length / leastSpacing));
  const found: { spacing: number; indices: Triple }[] = [];
  for (let h = 0; h <= mostH; h++) {
    for (let k = h > 0 ? -mostK : 0; k <= mostK; k++) {
      for (let l = h > 0 || k > 0 ? -mostL : 1; l <= mostL; l++) {
        const spacing = spacingOf(h, k, l);
        if (spacing >= leastSpacing) found.push({ spacing, indices: [h, k, l] });
      }
    }
  }
  const groups: { spacing: number; all: Triple[] }[] = [];
  for (const { spacing, indices } of found.sort((a, b) => b.spacing - a.spacing)) {
    const last = groups.at(-1);
    if (last && last.spacing / spacing - 1 < SAME_SPACING) last.all.push(indices);
    else groups.push({ spacing, all: [indices] });
  }
  return groups;
}

/** No operation may leave the planes as they are but for a shift of their phase. */
function isAllowed(operations: readonly Operation[], [h, k, l]: Triple): boolean {
  return operations.every(({ rows: [x, y, z], shift }) => {
    const turns = h * shift[0] + k * shift[1] + l * shift[2];
    if (Math.abs(turns - Math.round(turns)) < 0.05) return true;
    return [h, k, l].some((own, axis) => h * x[axis] + k * y[axis] + l * z[axis] !== own);
  });
}

/** The fewest negative indices, and then the highest h, k and l. */
function usualIndices(all: readonly Triple[]): Triple {
  const negatives = (indices: Triple): number => indices.filter((index) => index < 0).length;
  return all.toSorted(
    (a, b) => negatives(a) - negatives(b) || b[0] - a[0] || b[1] - a[1] || b[2] - a[2],
  )[0];
}

/** The Lorentz and polarization factor for an unpolarised beam; without a wavelength, at small angles. */
function lorentzFactor(spacing: number, wavelength = 0): number {
  const sine = wavelength / (2 * spacing);
  return (spacing ** 2 * (1 + (1 - 2 * sine ** 2) ** 2)) / Math.sqrt(1 - sine ** 2);
}

/** Gives |F|² of the reflections at one spacing; 0 for one that is absent. */
function squaresAt(
  atoms: readonly Atom[],
  images: readonly number[][][],
  spacing: number,
): (indices: Triple) => number {
  const amplitudes = atoms.map(
    ({ element, occupancy, displacement }) =>
      occupancy * formFactor(element, spacing) * Math.exp(-displacement / (4 * spacing ** 2)),
  );
  const whole = dot(
    amplitudes.map(Math.abs),
    images.map(({ length }) => length),
  );
  return ([h, k, l]) => {
    let real = 0;
    let imaginary = 0;
    for (let atom = 0; atom < atoms.length; atom++) {
      for (const place of images[atom]) {
        const phase = 2 * Math.PI * (h * place[0] + k * place[1] + l * place[2]);
        real += amplitudes[atom] * Math.cos(phase);
        imaginary += amplitudes[atom] * Math.sin(phase);
      }
    }
    const square = real * real + imaginary * imaginary;
    return square > (ABSENT * whole) ** 2 ? square : 0;
  };
}

/** The least spacing, in Å, to which a structure's lines are worked out. */
export function reachOf({ cell, operations, atoms }: Structure): number {
  const sites = Math.min(atoms.length * operations.length, volumeOf(cell) / 5);
  const reflections = Math.min(MOST.reflections, MOST.terms / sites);
  return Math.cbrt((4 * Math.PI * volumeOf(cell)) / (3 * reflections));
}

/** The widest spacing first. Lengths are in Å, and no line may be beyond the wavelength's reach. */
export function linesOf(structure: Structure, leastSpacing: number, wavelength?: number): Line[] {
  const { cell, operations, atoms } = structure;
  const images = atoms.map(({ place }) => imagesOf(structure, place));
  const shifting = operations.filter(({ shift }) => shift.some((part) => part % 1 !== 0));
  return reflectionsTo(cell, leastSpacing).flatMap(({ spacing, all }): Line[] => {
    const allowed = all.filter((indices) => isAllowed(shifting, indices));
    if (allowed.length === 0) return [];
    if (atoms.length === 0) return [{ spacing, indices: usualIndices(allowed) }];
    const squares = allowed.map(squaresAt(atoms, images, spacing));
    const greatest = Math.max(...squares);
    if (greatest === 0) return [];
    const strongest = allowed.filter((_, at) => squares[at] > 0.98 * greatest);
    const sum = squares.reduce((total, square) => total + square);
    const intensity = sum * lorentzFactor(spacing, wavelength);
    return [{ spacing, indices: usualIndices(strongest), intensity }];
  });
}
