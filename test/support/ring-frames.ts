// Small frames of rings for the window's tests, and what the command makes of them.
import { join } from 'node:path';
import { expect } from 'vitest';
import { beambenchJson } from './command.js';
import { framesOf, readCsv } from './diffraction.js';
import { newFolder, newPath, writeTiff } from './files.js';

export const shape = { height: 40, width: 40 };
const rings = (gain) => (frame, row, column) =>
  gain * (10 + frame + Math.round(Math.hypot(row - 20, column - 20)));

export function series(count) {
  const folder = newFolder();
  return Array.from({ length: count }, (_, at) =>
    writeTiff(
      join(folder, `ceo2_${at + 1}.tif`),
      framesOf(Uint16Array, 1, shape, rings(at + 1)),
      [1, 40, 40],
    ),
  );
}

export async function integrated(input, ...options) {
  const out = newPath('p.csv');
  await beambenchJson('integrate', input, '--out', out, ...options);
  return readCsv(out);
}

export const near = (values) => values.map((value) => expect.closeTo(value, 3));
