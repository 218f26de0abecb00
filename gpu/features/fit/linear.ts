/** A pivot this much smaller than the largest entry means that the equations do not decide. */
const SINGULAR = 1e-12;

/** Solves a few linear equations by elimination. Undefined if they have no single solution. */
export function solve(
  matrix: readonly (readonly number[])[],
  right: readonly number[],
): number[] | undefined {
  const size = right.length;
  const rows = matrix.map((row, index) => [...row, right[index]]);
  const least = SINGULAR * Math.max(...matrix.flat().map(Math.abs));
  for (let column = 0; column < size; column++) {
    let pivot = column;
    for (let row = column + 1; row < size; row++) {
      if (Math.abs(rows[row][column]) > Math.abs(rows[pivot][column])) pivot = row;
    }
    if (!(Math.abs(rows[pivot][column]) > least)) return undefined;
    [rows[column], rows[pivot]] = [rows[pivot], rows[column]];
    for (let row = 0; row < size; row++) {
      const factor = row === column ? 0 : rows[row][column] / rows[column][column];
      for (let at = column; at <= size; at++) rows[row][at] -= factor * rows[column][at];
    }
  }
  return rows.map((row, index) => row[size] / row[index]);
}

/** Gathers weighted equations, and solves them in the sense of least squares. */
export class LeastSquares {
  private readonly normal: number[][];
  private readonly right: number[];

  constructor(unknowns: number) {
    this.right = Array<number>(unknowns).fill(0);
    this.normal = this.right.map(() => [...this.right]);
  }

  add(factors: readonly number[], value: number, weight: number): void {
    for (let row = 0; row < factors.length; row++) {
      const scaled = weight * factors[row];
      if (scaled === 0) continue;
      this.right[row] += scaled * value;
      for (let column = 0; column < factors.length; column++) {
        this.normal[row][column] += scaled * factors[column];
      }
    }
  }

  solve(): number[] | undefined {
    return solve(this.normal, this.right);
  }
}
