// Finds gaps between modules whose values pass for measurements, as after averaging or converting.
import { isValid, type ValidRange } from '../../../../gpu/diffraction/kernels/batch.js';
import { indicesOf, lengthOf, runsIn, upTo } from '../../../common/numbers.js';
import { holdsIntegers } from '../open-measurement.js';
import { areNoise, negativesIn } from './markers.js';
import { alwaysWhere, type Sample } from './sample.js';

/** In pixels. */
const BAND = { shortest: 32, widest: 64 };
/** A gap's least width and its length over that, and the most runs of zeros that gaps give a row. */
const BLOCK = { thinnest: 4, aspect: 4, runsInRow: 12 };
/** What Pilatus files have in gaps and in bad pixels. */
const NEGATIVE_MARKERS = [-1, -2];
const LEAST_REPEATS = 16;

function mayMark(value: number): boolean {
  return value <= 0 || (value >= 4095 && Number.isInteger(Math.log2(value + 1)));
}

/** Whether any of some pixels would count as a measurement. */
export function holdsValues(
  { frames }: Sample,
  pixels: Uint8Array,
  valid: ValidRange,
  mask: Uint8Array | undefined,
): boolean {
  for (
    let at = pixels.indexOf(1);
    at >= 0;
    at = pixels[at + 1] ? at + 1 : pixels.indexOf(1, at + 1)
  ) {
    if (mask?.[at]) continue;
    for (const values of frames) if (isValid(values[at], valid)) return true;
  }
  return false;
}

/** The rows, or the columns, that hold one marker throughout and lie beside lines of data. */
function evenLines(sample: Sample, valid: ValidRange, areRows: boolean): number[] {
  const { frames, height, width } = sample;
  const [lines, length] = areRows ? [height, width] : [width, height];
  const [across, along] = areRows ? [width, 1] : [1, width];
  const markerOf = (line: number): number | undefined => {
    const marker = frames[0][line * across];
    if (!mayMark(marker) || !isValid(marker, valid)) return undefined;
    for (const values of frames) {
      for (let at = 1; at < length; at++)
        if (values[line * across + at * along] !== marker) return undefined;
    }
    return marker;
  };
  const differs = (line: number, marker: number | undefined): boolean =>
    indicesOf(upTo(length)).filter((at) => frames[0][line * across + at * along] !== marker)
      .length >
    length / 2;
  const markers = indicesOf(upTo(length < BAND.shortest ? 0 : lines)).map(markerOf);
  return runsIn([...markers.keys()].filter((line) => markers[line] !== undefined))
    .filter((band) => lengthOf(band) <= Math.min(BAND.widest, lines / 4))
    .filter(({ start, end }) => {
      const beside = [start - 1, end].filter((line) => line >= 0 && line < lines);
      // One line at an edge may be where a smooth pattern begins.
      return (
        (beside.length === 2 || end - start > 1) &&
        beside.every((line) => differs(line, markers[start]))
      );
    })
    .flatMap(indicesOf);
}

export function evenBands(sample: Sample, valid: ValidRange): Uint8Array | undefined {
  const { frames, height, width } = sample;
  if (frames.length === 0) return undefined;
  const [rows, columns] = [true, false].map((areRows) => evenLines(sample, valid, areRows));
  if (rows.length + columns.length === 0) return undefined;
  const gaps = new Uint8Array(height * width);
  for (const column of columns) gaps[column] = 1;
  for (let row = 1; row < height; row++) gaps.copyWithin(row * width, 0, width);
  for (const row of rows) gaps.fill(1, row * width, (row + 1) * width);
  return gaps;
}

/** Rectangles of zeros amid values that are hardly ever 0, as between modules that are not in line. */
export function zeroBlocks(sample: Sample): Uint8Array | undefined {
  const { frames, height, width } = sample;
  const values = frames.at(0) ?? [];
  // Of each run of zeros in the latest row, by its columns: the row in which it began.
  let open = new Map<string, number>();
  let [gaps, runs] = [undefined as Uint8Array | undefined, 0];
  const close = (columns: string, first: number, end: number): void => {
    const [left, right] = columns.split(':').map(Number);
    const [short, long] = [end - first, right - left].sort((a, b) => a - b);
    if (
      short < BLOCK.thinnest ||
      short > BAND.widest ||
      long < Math.max(BAND.shortest, BLOCK.aspect * short)
    )
      return;
    gaps ??= new Uint8Array(height * width);
    for (let row = first; row < end; row++) gaps.fill(1, row * width + left, row * width + right);
  };
  for (let row = 0; row <= height && values.length > 0; row++) {
    const next = new Map<string, number>();
    for (let column = 0; row < height && column < width; column++) {
      const start = column;
      while (column < width && values[row * width + column] === 0) column++;
      if (column > start) next.set(`${start}:${column}`, open.get(`${start}:${column}`) ?? row);
    }
    runs += next.size;
    if (runs > BLOCK.runsInRow * (row + 1)) return undefined;
    for (const [columns, first] of open) if (!next.has(columns)) close(columns, first, row);
    open = next;
  }
  const areZero = gaps && alwaysWhere(sample, (value) => value === 0);
  return gaps?.map((flag, pixel) => flag & (areZero?.[pixel] ?? 0));
}

/** The pixels of floats that hold exactly -1 or -2, if no noise accounts for them. */
export function negativeMarkers(sample: Sample): Uint8Array | undefined {
  if (holdsIntegers(sample)) return undefined;
  const negatives = negativesIn(sample);
  if (negatives.pixels === 0) return undefined;
  const marked = alwaysWhere(sample, (value) => NEGATIVE_MARKERS.includes(value));
  const count = marked.reduce((sum, flag) => sum + flag, 0);
  const values = [...negatives.counts.keys()];
  const standOut = areNoise(negatives, sample)
    ? count >= LEAST_REPEATS && negatives.zeros < count / 8
    : values.every((value) => NEGATIVE_MARKERS.includes(value));
  return standOut && count > 0 && count < marked.length / 2 ? marked : undefined;
}
