const COULD_BE_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;

/** Follows a column, to tell whether its commas can only be decimal signs. */
export class Commas {
  private hasPoints = false;
  private couldBeThousands = true;
  private couldBePairs = true;
  /** Lines such as "0,0", "1,2", "2,4" may be a numbered table. */
  private couldBeNumbered = true;
  private varies = false;
  private previous: string[] | undefined;

  add(text: string): void {
    const parts = text.split(',');
    this.hasPoints ||= text.includes('.');
    this.couldBePairs &&= parts.length === 2;
    if (parts.length === 1) return;
    this.couldBeThousands &&= COULD_BE_THOUSANDS.test(text);
    const { previous } = this;
    this.couldBeNumbered &&=
      /^\d/.test(text) && (!previous || Number(parts[0]) === Number(previous[0]) + 1);
    this.varies ||= previous !== undefined && parts[1] !== previous[1];
    this.previous = parts;
  }

  /** What else the commas could be, if there are any. `heading` is the line above the numbers. */
  doubt(heading: string): string | undefined {
    const isTable = (this.couldBeNumbered && this.varies) || /^[^,]+,[^\s,][^,]*$/.test(heading);
    if (this.couldBePairs && isTable) {
      return 'could be two columns or numbers with decimal commas';
    }
    if (this.couldBeThousands) return 'could have a decimal comma or one for thousands';
    return this.hasPoints ? 'has a decimal comma, and others a point' : undefined;
  }
}
