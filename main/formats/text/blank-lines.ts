// Finds blank lines amid a list's values, where a spreadsheet or a logger leaves a missing one.
import { counted } from '../../common/text.js';

/** Follows the lines that hold values. A file that is double-spaced throughout has no gap. */
export class BlankLines {
  /** By the number of blank lines between two values: how often that is so, and the first such line. */
  private readonly spacings = new Map<number, { places: number; line: number }>();
  private previous: number | undefined;

  /** Blank lines around a comment only set it off. */
  add(line: number, followsComment: boolean): void {
    if (this.previous !== undefined && !followsComment) {
      const blanks = line - this.previous - 1;
      const spacing = this.spacings.get(blanks) ?? { places: 0, line: this.previous + 1 };
      spacing.places++;
      this.spacings.set(blanks, spacing);
    }
    this.previous = line;
  }

  /** `name` is the file's. */
  notice(name: string): string | undefined {
    const usual = Math.min(...this.spacings.keys());
    const gaps = [...this.spacings].filter(([blanks]) => blanks > usual).map(([, gap]) => gap);
    if (gaps.length === 0) return undefined;
    const others = gaps.reduce((sum, { places }) => sum + places, 0) - 1;
    const elsewhere = others > 0 ? `, as in ${counted(others, 'more place')}` : '';
    return (
      `${name}, line ${gaps[0].line}: a blank line amid the values is skipped${elsewhere}. ` +
      'If a value is missing there, all after it move up by one: fill it in, or else delete the line.'
    );
  }
}
