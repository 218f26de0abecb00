// The stripes of one sinogram in float64. The method and its constants are explained in shaders/tomo/stripes.
import { clamp, indicesOf, meanOf, median, sumOf, upTo } from '../../../main/common/numbers.js';

export const SECTORS = 32;
export const RUN = 7;
/** A step is measured against the median of so many slopes. */
export const TREND = 17;
const SWITCH = { jump: 0.7, spill: 0.8, discord: 0.2 };
const STEP = { level: 5.7, range: 0.7, mirrored: 0.45, balance: 0.4, widthsInDetector: 6 };
const THIN = { probes: 256, medianBend: 1.652, leastLevel: 1e-7, leastBend: 0.05, rangeShare: 0.5 };

/** A value for each sector in each column. */
type Sectored = readonly (readonly number[])[];

interface Usual {
  readonly slope: number;
  readonly range: number;
}

interface Paired {
  readonly height: number;
  readonly border: readonly [number, number];
}

export function placesIn(sector: number, angles: number): number[] {
  const [start, end] = [sector, sector + 1].map((border) =>
    Math.floor((border * angles) / SECTORS),
  );
  return indicesOf({ start, end: Math.max(end, start + 1) });
}

function around(middle: number, before: number, after = before): number[] {
  return indicesOf({ start: middle - before, end: middle + after + 1 });
}

/** The nearest of a row's slopes to a column. */
function slopeAt<Value>(row: readonly Value[], column: number): Value {
  return row[clamp(column, 0, row.length - 2)];
}

function summarise(slopes: readonly number[]): Usual {
  const sorted = Float64Array.from(slopes).sort();
  return { slope: median(sorted), range: sorted[(3 * SECTORS) / 4 - 1] - sorted[SECTORS / 4] };
}

function closingEdge(edges: readonly number[], first: number): number {
  const end = Math.min(first + Math.floor(edges.length / STEP.widthsInDetector), edges.length - 1);
  let [height, peak] = [0, 0];
  for (let column = first; column < end; column++) {
    height += edges[column];
    peak = Math.max(peak, Math.abs(height));
    const fallsOn = column + 1 < end && Math.abs(height + edges[column + 1]) < Math.abs(height);
    if (Math.abs(height) < STEP.balance * peak && !fallsOn) return column;
  }
  return first;
}

function pair(edges: readonly number[]): Paired[] {
  const stripes = edges.map((): Paired => ({ height: 0, border: [0, 0] }));
  for (let first = 0; first + 1 < edges.length; first++) {
    if (edges[first] === 0) continue;
    const last = closingEdge(edges, first);
    const own = edges.slice(first, last + 1);
    const rest = sumOf(own);
    const [rise, fall] = [Math.max(...own), Math.min(...own)].map(
      (edge) => first + own.indexOf(edge),
    );
    for (let column = first; column < last; column++) {
      const height =
        sumOf(edges.slice(first, column + 1)) - (rest * (column - first + 0.5)) / (last - first);
      stripes[column + 1] = { height, border: [rise, fall] };
    }
    first = last;
  }
  return stripes;
}

function switchAt(changes: Sectored, column: number): { edge: number; shares: number[] } {
  const sharpAt = (middle: number): number[] =>
    slopeAt(changes, middle).map(
      (change, sector) =>
        change - median(around(middle, 2).map((other) => slopeAt(changes, other)[sector])),
    );
  const [left, sharp, right] = around(column, 1).map(sharpAt);
  const step = indicesOf(upTo(SECTORS - RUN + 1))
    .map((first) => median(sharp.slice(first, first + RUN)))
    .reduce((largest, own) => (Math.abs(own) > Math.abs(largest) ? own : largest));
  const shares = sharp.map((change) => clamp(change / step || 0, 0, 1));
  const jumps = sharp.map((change, sector) => Math.abs(change - sharp[Math.max(sector - 2, 0)]));
  const spills = shares.flatMap((share, sector) =>
    share < 0.5 ? [left[sector], right[sector]] : [],
  );
  const isEdge =
    Math.max(...jumps) > SWITCH.jump * Math.abs(step) &&
    spills.every((spill) => spill / step < SWITCH.spill);
  return { edge: isEdge ? step : 0, shares };
}

function partialStripes(slopes: Sectored): Sectored {
  const changes = slopes.map((own) => {
    const usual = median(own);
    return own.map((slope) => slope - usual);
  });
  const switches = changes.map((_, column) => switchAt(changes, column));
  return pair(switches.map(({ edge }) => edge)).map(({ height, border }) => {
    const [first, last] = border.map((column) => switches[column].shares);
    const agree =
      meanOf(first.map((share, sector) => Math.abs(share - last[sector]))) < SWITCH.discord;
    const together = first.map((share, sector) => (share + last[sector]) / 2);
    return together.map((_, sector) => {
      const share = median(
        around(sector, 1).map((other) => together[clamp(other, 0, SECTORS - 1)]),
      );
      return agree ? height * clamp(2 * share - 0.5, 0, 1) : 0;
    });
  });
}

function levelOf(usual: readonly Usual[]): number {
  const count = clamp(usual.length - 2, 1, THIN.probes);
  const probes = indicesOf(upTo(count)).map((probe) => {
    const column = 1 + Math.floor((probe * (usual.length - 2)) / count);
    const [before, after] = [slopeAt(usual, column - 1), slopeAt(usual, column)];
    return { range: before.range + after.range, bend: Math.abs(after.slope - before.slope) };
  });
  const quiet = probes.sort((a, b) => a.range - b.range).slice(0, Math.ceil(count / 2));
  const bends = Float64Array.from(quiet, ({ bend }) => bend).sort();
  return bends[bends.length >> 1] / THIN.medianBend + THIN.leastLevel;
}

function wideStripes(usual: readonly Usual[], level: number, center: number): number[] {
  const steps = usual.map(
    (_, column) =>
      slopeAt(usual, column).slope -
      median(around(column, TREND >> 1).map((at) => slopeAt(usual, at).slope)),
  );
  const edges = steps.map((step, column) => {
    const least = Math.max(STEP.level * level, STEP.range * slopeAt(usual, column).range);
    const mirrors = around(Math.floor(2 * center) - 1 - column, 1, 2).filter(
      (at) => at >= 0 && at < usual.length - 1,
    );
    return Math.abs(step) > least && mirrors.every((at) => -steps[at] / step < STEP.mirrored)
      ? step
      : 0;
  });
  return pair(edges).map(({ height }) => height);
}

/** Solves (1 + D' W D) x = D' W bends by elimination, in which each row keeps three columns. */
function solve(weights: readonly number[], bends: readonly number[]): number[] {
  const second = [1, -2, 1];
  const rows = weights.map(() => [1, 0, 0]);
  const right = weights.map(() => 0);
  for (let middle = 1; middle < weights.length - 1; middle++) {
    second.forEach((own, row) => {
      right[middle - 1 + row] += own * weights[middle] * bends[middle];
      second
        .slice(row)
        .forEach((other, at) => (rows[middle - 1 + row][at] += own * other * weights[middle]));
    });
  }
  rows.forEach((row, at) => {
    for (let below = 1; below <= 2 && at + below < rows.length; below++) {
      const factor = row[below] / row[0];
      row.slice(below).forEach((value, place) => (rows[at + below][place] -= factor * value));
      right[at + below] -= factor * right[at];
    }
  });
  const solution = [...right, 0, 0];
  for (let at = rows.length - 1; at >= 0; at--) {
    solution[at] =
      (right[at] - rows[at][1] * solution[at + 1] - rows[at][2] * solution[at + 2]) / rows[at][0];
  }
  return solution;
}

function thinStripes(usual: readonly Usual[], level: number, wide: readonly number[]): number[] {
  const bendAt = (at: number): number =>
    at < 1 || at > usual.length - 2
      ? 0
      : usual[at].slope - usual[at - 1].slope - (wide[at - 1] - 2 * wide[at] + wide[at + 1]);
  const smoothed = (at: number): number =>
    sumOf([1, 4, 6, 4, 1].map((tap, place) => tap * bendAt(at - 2 + place))) / 16;
  const weights = usual.map((_, column) => {
    const moving = around(column, 2, 1).map(
      (at) => ((THIN.rangeShare * slopeAt(usual, at).range) / level) ** 2,
    );
    const still = around(column, 2).map((at) => (smoothed(at) / level) ** 2 - 1);
    return 1 / (THIN.leastBend ** 2 + meanOf(moving) + Math.max(0, ...still));
  });
  return solve(
    weights,
    usual.map((_, column) => bendAt(column)),
  );
}

/** `order` has the projections in order of angle. */
export function findStripes(
  columns: readonly Float64Array[],
  order: Uint32Array,
  center: number,
): Sectored {
  const sectors = indicesOf(upTo(SECTORS)).map((sector) =>
    placesIn(sector, order.length).map((place) => order[place]),
  );
  const next = (column: number): number => Math.min(column + 1, columns.length - 1);
  const slopes = columns.map((own, column) =>
    sectors.map((angles) =>
      meanOf(angles.map((angle) => columns[next(column)][angle] - own[angle])),
    ),
  );
  const partial = partialStripes(slopes);
  const usual = slopes.map((own, column) =>
    summarise(
      own.map((slope, sector) => slope - (partial[next(column)][sector] - partial[column][sector])),
    ),
  );
  const level = levelOf(usual);
  const wide = wideStripes(usual, level, center);
  const thin = thinStripes(usual, level, wide);
  return partial.map((own, column) => own.map((height) => height + wide[column] + thin[column]));
}
