import { InputError } from '../../common/errors.js';
import { parseDecimal, plainSpelling } from '../text/number-list.js';

const NOTHING = /^(none|null|false|no|0|)$/i;

/** Without quotes around it, or a comment after it. */
function bareValue(value: string): string {
  const tail = value.lastIndexOf('"') + 1;
  const text = value.slice(0, tail) + value.slice(tail).replace(/\s#.*/, '');
  return text.trim().replace(/^(["'])(.*)\1$/, '$2');
}

/** A file's entries by their keys in lower case. The last of each counts. */
export class Entries {
  private readonly values = new Map<string, string>();

  constructor(
    text: string,
    readonly name: string,
  ) {
    for (const line of plainSpelling(text).split(/\r\n|\r|\n/)) {
      const [, key, value] = /^\s*(\w+)\s*[:=](.*)$/.exec(line) ?? [];
      if (!key) continue;
      // A calibration of a later version, added to the file, replaces the earlier one's pixels.
      if (/^detector_config$/i.test(key))
        for (const axis of '12') this.values.delete(`pixelsize${axis}`);
      this.values.set(key.toLowerCase(), bareValue(value));
    }
  }

  text(key: string): string | undefined {
    return this.values.get(key.toLowerCase());
  }

  isSet(key: string): boolean {
    return !NOTHING.test(this.text(key) ?? '');
  }

  number(key: string): number {
    const text = this.text(key);
    if (text === undefined)
      throw new InputError(`${this.name} is not a whole PONI file: it has no ${key}.`);
    const value = parseDecimal(text);
    if (Number.isFinite(value)) return value;
    throw new InputError(
      `${this.name}: ${key} must be a number, not ${JSON.stringify(text.slice(0, 40))}.`,
    );
  }

  positive(key: string): number {
    if (this.number(key) > 0) return this.number(key);
    throw new InputError(`${this.name}: ${key} must be above 0, not ${this.text(key)}.`);
  }
}
