import { sumOf } from './numbers.js';

type Vector = readonly number[];

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}

/** Keeps rows that depend on each other from giving huge coefficients. */
const RIDGE = 1e-10;

/**
 * Solves equations whose last column is their right side, and changes them. They must be positive
 * definite, since there are no pivots. It is for many small systems, which a library is too slow for.
 */
export function solvePositive(matrix: number[][]): number[] {
  const size = matrix.length;
  for (let index = 0; index < size; index++) {
    const pivot = matrix[index];
    for (const row of matrix) {
      if (row === pivot) continue;
      const factor = row[index] / pivot[index];
      for (let column = 0; column <= size; column++) row[column] -= factor * pivot[column];
    }
  }
  return matrix.map((row, index) => row[size] / row[index]);
}

/** Solves (rows x rowsᵀ) x = right. */
function solveGram(rows: readonly Vector[], right: Vector): number[] {
  const matrix = rows.map((row, index) => [...rows.map((other) => dot(row, other)), right[index]]);
  const ridge = RIDGE * Math.max(...matrix.map((row, index) => row[index]));
  matrix.forEach((row, index) => (row[index] += ridge));
  return solvePositive(matrix);
}

function combination(rows: readonly Vector[], factors: Vector): number[] {
  return rows[0].map((_, index) => sumOf(rows.map((row, place) => factors[place] * row[index])));
}

/** The shortest vector whose product with each row is that row's target, as nearly as any's is. */
export function shortestSolution(rows: readonly Vector[], targets: Vector): number[] {
  return combination(rows, solveGram(rows, targets));
}

/** The combination of a few functions that is nearest to `values`. */
export function nearestCombination(functions: readonly Vector[], values: Vector): number[] {
  return shortestSolution(
    functions,
    functions.map((row) => dot(row, values)),
  );
}
