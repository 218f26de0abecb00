import { sumOf } from './numbers.js';

type Vector = readonly number[];

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}

/** Keeps rows that depend on each other from giving huge coefficients. */
const RIDGE = 1e-10;

/** Solves (rows x rowsᵀ) x = right, by elimination without pivots, as that matrix allows. */
function solveGram(rows: readonly Vector[], right: Vector): number[] {
  const matrix = rows.map((row, index) => [...rows.map((other) => dot(row, other)), right[index]]);
  const ridge = RIDGE * Math.max(...matrix.map((row, index) => row[index]));
  matrix.forEach((row, index) => (row[index] += ridge));
  matrix.forEach((pivot, index) => {
    for (const row of matrix.filter((other) => other !== pivot)) {
      const factor = row[index] / pivot[index];
      pivot.forEach((value, column) => (row[column] -= factor * value));
    }
  });
  return matrix.map((row, index) => row[rows.length] / row[index]);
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
