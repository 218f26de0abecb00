/** Three dots wide and five high, a row to each octal digit. */
const GLYPHS: Readonly<Record<string, string>> = {
  '0': '75557',
  '1': '26227',
  '2': '71747',
  '3': '71717',
  '4': '55711',
  '5': '74717',
  '6': '74757',
  '7': '71111',
  '8': '75757',
  '9': '75717',
  '.': '00002',
  '-': '00700',
};
const CELL = { columns: 4, rows: 7 };

/**
 * Writes a number in the top left corner of an image, which lies outside the scanned circle, in
 * the image's own darkest and brightest values. Too small an image is left as it is.
 */
export function stampNumber(image: Float32Array, width: number, text: string): void {
  const height = image.length / width;
  const dot = Math.max(Math.floor(width / 200), 1);
  const columns = (text.length * CELL.columns + 1) * dot;
  if (2 * columns > width || 2 * CELL.rows * dot > height) return;

  const darkest = image.reduce((least, value) => Math.min(least, value));
  const brightest = image.reduce((most, value) => Math.max(most, value));
  for (let row = 0; row < CELL.rows * dot; row++) {
    for (let column = 0; column < columns; column++) {
      const across = Math.floor(column / dot) - 1;
      const glyph = GLYPHS[text[Math.floor(across / CELL.columns)]] ?? '';
      const dots = Number(glyph[Math.floor(row / dot) - 1] ?? 0);
      const isLit = (dots & (4 >> (across % CELL.columns))) !== 0;
      image[row * width + column] = isLit ? brightest : darkest;
    }
  }
}
