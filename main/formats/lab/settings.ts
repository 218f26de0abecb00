// The INI files that lab scanners write beside their images.
import { basename, dirname, join } from 'node:path';
import { parse } from 'ini';
import { InputError } from '../../common/errors.js';
import { readText } from '../../io/read-text.js';
import { listNames } from '../../system/byte-names.js';
import { parseDecimal } from '../text/words.js';

/** Keys are found in any section, whatever their case and spaces. */
export class ScannerSettings {
  private constructor(
    readonly path: string,
    private readonly entries: ReadonlyMap<string, string>,
  ) {}

  /** Only the sections whose names match count, and of a key that is repeated, the first. */
  static async read(path: string, sections: RegExp): Promise<ScannerSettings> {
    const entries = Object.entries(parse(await readText(path)) as Record<string, unknown>)
      .filter(([name, section]) => sections.test(name) && typeof section === 'object')
      .flatMap(([, section]) => Object.entries(section as Record<string, unknown>))
      .map(([key, value]): [string, string] => [plainKey(key), String(value).trim()]);
    return new ScannerSettings(path, new Map(entries.toReversed()));
  }

  text(key: string): string | undefined {
    return this.entries.get(plainKey(key)) || undefined;
  }

  number(key: string): number | undefined {
    const text = this.text(key);
    const value = text === undefined ? undefined : parseDecimal(text);
    if (value === undefined || Number.isFinite(value)) return value;
    throw new InputError(
      `${this.path} has "${text?.slice(0, 40)}" for ${key}, which is no number.`,
    );
  }

  positive(key: string): number {
    const value = this.number(key);
    if (value !== undefined && value > 0) return value;
    throw new InputError(`${this.path} needs a ${key} above 0, and has ${value ?? 'none'}.`);
  }
}

function plainKey(key: string): string {
  return key.toLowerCase().replaceAll(/\s/g, '');
}

/** A letter that the settings had in a code page of Windows has been lost, and stands for any. */
function beginsWith(name: string, prefix: string): boolean {
  return prefix.split('').every((letter, at) => letter === name[at] || letter === '\ufffd');
}

/** The images whose names are one of the prefixes and a number, by that number. Scans are often renamed. */
export async function numberedImages(
  folder: string,
  prefixes: readonly (string | undefined)[],
): Promise<Map<number, string>> {
  const names = await listNames(folder).catch(() => []);
  for (const prefix of prefixes.flatMap((own) => own?.toLowerCase() ?? [])) {
    const found = names.flatMap((name): [number, string][] => {
      const rest = beginsWith(name.toLowerCase(), prefix) ? name.slice(prefix.length) : '';
      const digits = /^[_\-~ ]?(\d+)\.tiff?$/i.exec(rest)?.[1];
      return digits === undefined ? [] : [[Number(digits), join(folder, name)]];
    });
    if (found.length > 0) return new Map(found.sort((a, b) => a[0] - b[0]));
  }
  return new Map();
}

/** The file beside another that has one of some names, whatever its case. */
export async function fileBeside(
  path: string,
  names: readonly string[],
): Promise<string | undefined> {
  const wanted = names.map((name) => basename(name).toLowerCase());
  const found = (await listNames(dirname(path))).find((name) =>
    wanted.includes(name.toLowerCase()),
  );
  return found && join(dirname(path), found);
}
