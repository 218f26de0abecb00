// The lines of a CrystFEL geometry file, sorted into its panels and bad regions.
import { InputError } from '../../common/errors.js';
import { parseDecimal, plainSpelling } from '../text/number-list.js';

/** The entries of one panel or bad region, or those of the whole file. */
export class Section {
  constructor(
    readonly file: string,
    readonly name: string,
    readonly values = new Map<string, string>(),
  ) {}

  text(key: string): string | undefined {
    return this.values.get(key);
  }

  fault(key: string, cause: string): InputError {
    const place = this.name === '' ? key : `${this.name}/${key}`;
    return new InputError(`${this.file}: ${place} ${cause}.`);
  }

  /** Without `usual`, the entry must be there. */
  number(key: string, usual?: number): number {
    const text = this.text(key);
    if (text === undefined && usual !== undefined) return usual;
    if (text === undefined) throw this.fault(key, 'is missing');
    const value = /^0x[\da-f]+$/i.test(text) ? Number(text) : parseDecimal(text);
    if (Number.isFinite(value)) return value;
    throw this.fault(key, `must be a number, not ${JSON.stringify(text.slice(0, 40))}`);
  }
}

export interface GeomEntries {
  readonly whole: Section;
  readonly panels: readonly Section[];
  readonly badRegions: readonly Section[];
}

export function isGeom(text: string): boolean {
  return /^\s*[\w.-]+\/corner_x\s*[=:]/im.test(text);
}

/** A panel begins with what stands above its first line without any panel's name. */
export function geomEntries(text: string, file: string): GeomEntries {
  const whole = new Section(file, '');
  const sections = new Map<string, Section>();
  const isBad = ({ name }: { name: string }): boolean => /^bad/i.test(name);
  for (const line of plainSpelling(text).split('\n')) {
    const found = /^\s*(?:([^\s/=;#]+)\/)?(\w+)\s*[=:]([^;#]*)/.exec(line);
    if (!found) continue;
    const [, name, key, value] = found;
    if (name && !sections.has(name)) {
      sections.set(name, new Section(file, name, new Map(isBad({ name }) ? [] : whole.values)));
    }
    const bare = value.trim().replace(/^(["'])(.*)\1$/, '$2');
    (sections.get(name) ?? whole).values.set(key.toLowerCase(), bare);
  }
  const all = [...sections.values()];
  return { whole, panels: all.filter((own) => !isBad(own)), badRegions: all.filter(isBad) };
}
