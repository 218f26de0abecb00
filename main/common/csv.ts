// Cells of CSV files. No Node imports: the window saves its plots with these too.

/** A spreadsheet skips leading blanks before it looks for a formula. */
const FORMULA = /^([\t\r\n]|\s*[=+@＝＋＠－-])/;
/** Where the comma is the decimal sign, a spreadsheet splits lines at semicolons or tabs. */
const FORMULA_WITHIN = /([;\t\r\n])(?=[ "]*[=+@＝＋＠－-])/g;
const NEEDS_QUOTES = /[",;\t\r\n]|^\s|\s$/;

export type Cell = string | number | null | undefined;

/**
 * Text is quoted where CSV needs it, and an apostrophe keeps it from being taken for a formula.
 * Give numbers as numbers: the text "-1" would get the apostrophe.
 */
export function csvCell(value: Cell): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = (FORMULA.test(value) ? "'" : '') + value.replace(FORMULA_WITHIN, "$1'");
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** With its line end. */
export function csvLine(cells: readonly Cell[]): string {
  return `${cells.map(csvCell).join()}\n`;
}
