// Nonlinear least squares, with the covariance of what it finds.
import { levenbergMarquardt } from 'ml-levenberg-marquardt';
import { inverse, Matrix } from 'ml-matrix';

/** For some figures, gives each term's residual in units of its error. A figure's natural scale is about 1. */
export type Residuals = (figures: readonly number[]) => (term: number) => number;

const DIFFERENCE = 1e-4;

export function minimise(
  residuals: Residuals,
  terms: number,
  start: readonly number[],
  rounds: number,
): number[] {
  if (start.length === 0) return [];
  const data = { x: new Float64Array(terms).map((_, term) => term), y: new Float64Array(terms) };
  return levenbergMarquardt(data, residuals, {
    initialValues: [...start],
    maxIterations: rounds,
    damping: 1e-5,
    gradientDifference: DIFFERENCE,
    centralDifference: true,
  }).parameterValues;
}

/** A row for each term, with its residual's derivative by each figure. */
export function slopesOf(residuals: Residuals, terms: number, figures: readonly number[]): Matrix {
  const slopes = new Matrix(terms, figures.length);
  figures.forEach((figure, column) => {
    const [below, above] = [-DIFFERENCE, DIFFERENCE].map((step) =>
      residuals(figures.with(column, figure + step)),
    );
    for (let term = 0; term < terms; term++)
      slopes.set(term, column, (above(term) - below(term)) / (2 * DIFFERENCE));
  });
  return slopes;
}

/** If each residual has a variance of 1. A figure without effect gets a huge one. */
export function covarianceOf(slopes: Matrix): Matrix {
  const product = slopes.transpose().mmul(slopes);
  for (let figure = 0; figure < product.rows; figure++) {
    product.set(figure, figure, product.get(figure, figure) * (1 + 1e-13) + 1e-18);
  }
  return inverse(product);
}
