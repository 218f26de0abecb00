const COULD_BE_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;
/** A program writes no whole number as `05` or `-0`. */
const TWO_WHOLE_NUMBERS = /^(?!-0,)[+-]?\d+,(?!0\d)\d+(e[+-]?\d+)?$/i;
/** Decimals are rounded, so that even steps differ by this share of one. */
const STEP_TOLERANCE = 0.05;
/** With fewer digits on average, what follows a comma is far likelier a fraction than a value. */
const DIGITS_OF_VALUES = 2;
/** The same for one that never changes, as in `0,25` and `1,25`. */
const DIGITS_OF_CONSTANT = 3;

const TWO_NAMES = /^[^,]+,[^\s,][^,]*$/;

export const COULD_BE_TABLE = 'could be two columns or numbers with decimal commas';

/** Follows the steps between numbers. */
class Steps {
  private count = 0;
  private least = Infinity;
  private greatest = -Infinity;
  private previous: number | undefined;

  add(value: number): void {
    if (this.previous !== undefined) {
      this.count++;
      this.least = Math.min(this.least, value - this.previous);
      this.greatest = Math.max(this.greatest, value - this.previous);
    }
    this.previous = value;
  }

  areAll(step: number): boolean {
    return this.least === step && this.greatest === step;
  }

  get rise(): boolean {
    return this.count > 0 && this.least > 0;
  }

  /** It takes two steps to tell. */
  areEven(tolerance = 0): boolean {
    return this.count > 1 && this.greatest - this.least < tolerance * Math.abs(this.least) + 1e-9;
  }
}

/** Follows a column, to tell whether its commas can only be decimal signs. */
export class Commas {
  private hasPoints = false;
  private couldBeThousands = true;
  private allHaveOne = true;
  private allAreWhole = true;
  private count = 0;
  private digitsAfter = 0;
  private readonly before = new Steps();
  private readonly after = new Steps();
  private readonly decimals = new Steps();

  add(text: string): void {
    const parts = text.split(',');
    this.hasPoints ||= text.includes('.');
    this.allHaveOne &&= parts.length === 2;
    if (parts.length === 1) return;
    this.couldBeThousands &&= COULD_BE_THOUSANDS.test(text);
    this.allAreWhole &&= TWO_WHOLE_NUMBERS.test(text);
    this.count++;
    this.digitsAfter += parts[1].length;
    this.before.add(Number(parts[0]));
    this.after.add(Number(parts[1]));
    this.decimals.add(Number(parts.join('.')));
  }

  /** Whether one side of the commas runs as a table's frame numbers or times do. */
  private runsLikeTable(): boolean {
    const { before, after, decimals } = this;
    if (before.areAll(0)) return false;
    const digits = this.digitsAfter / this.count;
    if (before.areAll(1) && !after.areAll(0)) return true;
    if (!this.allAreWhole) return false;
    if (after.areAll(0)) return before.rise && digits >= DIGITS_OF_CONSTANT;
    if (before.areEven() || (after.areEven() && after.areAll(1))) return true;
    return before.rise && digits >= DIGITS_OF_VALUES && !decimals.areEven(STEP_TOLERANCE);
  }

  /**
   * Whether the lines would do as two whole numbers each, though neither runs as a table's first
   * column does. `isStepped` tells that even steps are to be expected, and so speak for decimals.
   */
  couldBePairs(isStepped: boolean): boolean {
    const { decimals } = this;
    if (this.count === 0 || !this.allHaveOne || !this.allAreWhole) return false;
    return !(isStepped && decimals.areEven(STEP_TOLERANCE) && !decimals.areAll(0));
  }

  /**
   * What else the commas could be, if there are any. `heading` is the line above the numbers.
   * `isOneColumn` tells that a header or quotes have ruled out a table.
   */
  doubt(heading: string, isOneColumn = false): string | undefined {
    const isTable = this.allHaveOne && (TWO_NAMES.test(heading) || this.runsLikeTable());
    if (isTable && !isOneColumn) return COULD_BE_TABLE;
    if (this.couldBeThousands) return 'could have a decimal comma or one for thousands';
    return this.hasPoints ? 'has a decimal comma, and others a point' : undefined;
  }
}
