// The tilt of the line about which the mean of a full turn's projections mirrors itself. Rows alone cannot
// show it: that image is made of streaks along them, whose ends a tilt moves up and down.
import { clamp, indicesOf, sumOf, upTo } from '../../../main/common/numbers.js';

const DEGREE = Math.PI / 180;
/** In pixels: detail between these two standard deviations counts, and so neither noise nor an uneven beam. */
const DETAIL = { fine: 1, coarse: 3 };
/** So many pixels have the noise of one. */
const PIXELS_TOGETHER = 12;
const MARGIN = 3;
/** The first search goes so many steps to each side, in degrees and in pixels. */
const SEARCH = { steps: 5, angle: 1 * DEGREE, center: 0.7 };
const REFINEMENTS = 7;
/** A tilt counts if it is this many standard errors from upright. */
const LEAST_SIGNIFICANCE = 3.5;

type Image = readonly Float32Array[];

function blurred(image: Image, sigma: number): Image {
  const reach = Math.ceil(3 * sigma);
  const taps = indicesOf(upTo(2 * reach + 1)).map((tap) =>
    Math.exp(-0.5 * ((tap - reach) / sigma) ** 2),
  );
  const total = sumOf(taps);
  const alongRowsTransposed = (rows: Image): Image =>
    indicesOf(upTo(rows[0].length)).map((column) =>
      Float32Array.from(rows, (row) =>
        taps.reduce(
          (sum, tap, at) =>
            sum + (tap / total) * row[clamp(column + at - reach, 0, row.length - 1)],
          0,
        ),
      ),
    );
  return alongRowsTransposed(alongRowsTransposed(image));
}

/** The squared difference from the mirror image as a share of the squares, and the pixels that have one. */
function mismatchOf(
  image: Image,
  center: number,
  angle: number,
): { share: number; pixels: number } {
  const [height, width] = [image.length, image[0].length];
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const valueAt = (across: number, along: number): number => {
    const [x, y] = [
      center + across * cos + along * sin,
      (height - 1) / 2 + along * cos - across * sin,
    ];
    if (!(x >= MARGIN && x < width - 1 - MARGIN && y >= MARGIN && y < height - 1 - MARGIN))
      return NaN;
    const [column, row] = [Math.floor(x), Math.floor(y)];
    const inRow = (own: Float32Array): number =>
      own[column] + (x - column) * (own[column + 1] - own[column]);
    return (row + 1 - y) * inRow(image[row]) + (y - row) * inRow(image[row + 1]);
  };
  let [differences, squares, pixels] = [0, 0, 0];
  for (let along = -height / 2; along < height / 2; along++) {
    for (let across = 0.5; across < Math.min(center, width - center); across++) {
      const [one, other] = [valueAt(across, along), valueAt(-across, along)];
      if (Number.isNaN(one + other)) continue;
      differences += (one - other) ** 2;
      squares += one ** 2 + other ** 2;
      pixels++;
    }
  }
  return { share: squares > 0 ? differences / squares : Infinity, pixels };
}

/** In columns a row; 0 if it cannot be told from upright. The pixels are square, and `center` is roughly the axis. */
export function slopeOfMean(mean: Image, center: number): number {
  const [fine, coarse] = [DETAIL.fine, DETAIL.coarse].map((sigma) => blurred(mean, sigma));
  const image = fine.map((row, at) => row.map((value, column) => value - coarse[at][column]));
  let best = { center, angle: 0, share: Infinity, pixels: 0 };
  const search = (steps: number, scale: number): void => {
    const from = best;
    const offsets = indicesOf({ start: -steps, end: steps + 1 }).map((step) => step * scale);
    for (const angle of offsets.map((offset) => from.angle + offset * SEARCH.angle)) {
      for (const own of offsets.map((offset) => from.center + offset * SEARCH.center)) {
        const found = mismatchOf(image, own, angle);
        if (found.share < best.share) best = { ...found, center: own, angle };
      }
    }
  };
  search(SEARCH.steps, 1);
  for (let round = 1; round <= REFINEMENTS; round++) search(2, 2 ** -round);
  const uprights = [-0.2, -0.1, 0, 0.1, 0.2].map(
    (offset) => mismatchOf(image, best.center + offset, 0).share,
  );
  const gain =
    ((Math.min(...uprights) - best.share) / best.share) * (best.pixels / PIXELS_TOGETHER);
  return gain > LEAST_SIGNIFICANCE ** 2 ? Math.tan(best.angle) : 0;
}
