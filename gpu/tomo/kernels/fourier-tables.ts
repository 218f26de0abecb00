import { indicesOf, modulo, upTo } from '../../../main/common/numbers.js';
import { memoized } from '../../core/kernel.js';
import { signedFrequency } from '../../fft/host-fft.js';
import { originOf, stepOf, type Geometry, type Region } from '../geometry.js';
import { sinc } from '../ramp.js';
import { responseOf } from './padded-row.js';

/** Entries for half a turn in the table that finds the lines near a direction. */
export const SECTORS = 32768;

/**
 * The smoothing that linear interpolation gives back projection, applied here too so that both
 * methods have the same resolution and noise. The Nyquist frequency has no direction and is left
 * out.
 */
export function interpolationGain(frequency: number, length: number): number {
  return frequency === length / 2 ? 0 : sinc(signedFrequency(frequency, length) / length) ** 2;
}

/** The projections as lines through the origin of the spectrum, sorted by direction. */
const linesOf = memoized(({ angles }: Geometry) => {
  const lines = indicesOf(upTo(angles.length)).map((angle) => ({
    angle,
    step: stepOf(angles[angle]),
    halfTurns: modulo(-angles[angle] / Math.PI, 1),
  }));
  return lines.sort((a, b) => a.halfTurns - b.halfTurns);
});

export const lineTables = memoized((geometry: Geometry) => {
  const lines = linesOf(geometry);
  const firstLines = new Uint32Array(2 * SECTORS);
  let line = 0;
  for (let sector = 0; sector < SECTORS; sector++) {
    while (line < lines.length && lines[line].halfTurns < sector / SECTORS) line++;
    firstLines[sector] = line;
    firstLines[sector + SECTORS] = line + lines.length;
  }
  const length = geometry.paddedLength;
  const response = Float32Array.from(
    responseOf(geometry),
    (gain, frequency) => (gain * interpolationGain(frequency, length)) / length,
  );
  return { firstLines, response, directions: Float32Array.from(lines.flatMap(({ step }) => step)) };
});

const shiftTables = memoized<Geometry, Map<string, Uint32Array>>(() => new Map());

/** For each line: its projection, and where the tile's middle pixel falls in the padded row. */
export function shiftTable(geometry: Geometry, tile: Region): Uint32Array {
  const [left, top] = originOf(geometry);
  const column = left + tile.left + Math.floor(tile.columns / 2);
  const row = top + tile.top + Math.floor(tile.rows / 2);
  const key = `${column} ${row}`;
  const known = shiftTables(geometry).get(key);
  if (known) return known;

  const integers = new Uint32Array(3 * geometry.angles.length);
  const floats = new Float32Array(integers.buffer);
  linesOf(geometry).forEach(({ angle, step }, line) => {
    const shift = geometry.centers[angle] - geometry.periodStart + column * step[0] + row * step[1];
    integers.set([angle, Math.floor(shift)], 3 * line);
    floats[3 * line + 2] = shift - Math.floor(shift);
  });
  shiftTables(geometry).set(key, integers);
  return integers;
}
