// Tells projections, flats and darks apart by the names of files and folders.
import { basename } from 'node:path';
import { asLatin1 } from '../../system/byte-names.js';

export type Role = 'darks' | 'flats';

/** Words that mean a reference wherever they stand in a name. */
const PLAIN: Record<Role, RegExp> = {
  darks: /(^| )darks?(fields?)?( |$)/,
  flats: /(^| )(flat|white)s?(fields?)?( |$)/,
};
/** Words that do so only in what sets a series apart from the projections. */
const SHORT: Record<Role, RegExp> = {
  darks: /(^| )(dc|drk|di|df|dark ?current)s?( |$)/,
  flats: /(^| )(ob|open ?beam|bak|io|ff|ref|bright(field)?)s?( |$)/,
};
const AFTER = /(^| )(after|post|end|final)( |$)/;
/** The ESRF's flats, and the median of each series of them. */
const ESRF_FLAT = /^ref\d{4}_\d{4}\.edf/;
const ESRF_MEDIAN_FLAT = /^refHST\d{4}\.edf/;
/** The sum of several darks, or in `darkHST` their mean, which `dark.edf` holds too. */
export const ESRF_DARK = /^dark(end|HST)\d*\.edf/;
/** A series with a reference's word in its name is the sample's if no other has this share of its files. */
const LEAST_SHARE = 0.1;
/** An unknown series with at most this share of the projections' files is no part of them. */
const STRANGER_SHARE = 0.2;

/** A name's words in lower case, without its numbers and its ending. */
export function wordsOf(name: string): string {
  return asLatin1(name)
    .replace(/\.[a-z][a-z0-9]{1,4}(\.gz|\.bz2)?$/i, '')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/(?<=\d)p(?=\d)/g, ' ')
    .replace(/\P{L}+/gu, ' ')
    .trim();
}

function roleIn(words: string, patterns: Record<Role, RegExp>): Role | undefined {
  return (['darks', 'flats'] as const).find((role) => patterns[role].test(words));
}

/** What is left of a name without what the projections' has too: `bak` of `rockbak` beside `rock`. */
function ownWords(words: string, sample: string): string {
  const shared = sample.split(' ');
  const rest = words.startsWith(sample) ? words.slice(sample.length) : undefined;
  return (
    rest ??
    words
      .split(' ')
      .filter((word) => !shared.includes(word))
      .join(' ')
  ).trim();
}

/** The role of a series or a folder, beside projections whose name has the words `sample`. */
export function roleBeside(words: string, sample: string): Role | undefined {
  const own = ownWords(words, sample);
  // A sample may be called dark, and its darks nothing else.
  const telling = own === '' && words !== sample ? words : own;
  return roleIn(telling, PLAIN) ?? roleIn(telling, SHORT);
}

export function isTakenAfter(words: string, sample: string): boolean {
  return AFTER.test(ownWords(words, sample));
}

/** The files that are darks or flats by their names alone. Some are `unused`, and no projections either. */
export function referencesAmong(paths: readonly string[]): Record<Role | 'unused', string[]> {
  const named = (pattern: RegExp): string[] => paths.filter((path) => pattern.test(basename(path)));
  const having = (role: Role): string[] =>
    paths.filter(
      (path) => !ESRF_DARK.test(basename(path)) && roleIn(wordsOf(basename(path)), PLAIN) === role,
    );
  const [singles, medians] = [named(ESRF_FLAT), named(ESRF_MEDIAN_FLAT)];
  return {
    darks: having('darks'),
    flats: [...having('flats'), ...(medians.length > 0 ? medians : singles)],
    unused: [...named(ESRF_DARK), ...(medians.length > 0 ? singles : [])],
  };
}

/** The words of the series that shows the sample, of those with so many files. */
function sampleAmong(counts: ReadonlyMap<string, number>): string | undefined {
  const series = [...counts.keys()].sort((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0));
  const [largest] = series;
  const isLarge = (words: string): boolean =>
    (counts.get(words) ?? 0) >= LEAST_SHARE * (counts.get(largest) ?? 0);
  const plain = series.filter((words) => isLarge(words) && !roleIn(words, PLAIN));
  const sample = plain.find(
    (words) => !roleBeside(words, plain.find((other) => other !== words) ?? words),
  );
  if (plain.length > 0) return sample ?? plain[0];
  // Such as `dark chocolate`, which has more to its name than the others and a reference's word.
  const own = ownWords(largest, series[1] ?? '').split(' ');
  const isNamed = own.some(
    (word) =>
      word !== '' &&
      !roleIn(word, PLAIN) &&
      !/^(before|pre|fields?)$/.test(word) &&
      !AFTER.test(word),
  );
  return isNamed ||
    series.slice(1).some((words) => words.startsWith(`${largest} `) && roleBeside(words, largest))
    ? largest
    : undefined;
}

export interface FolderRoles {
  readonly projections: string[];
  /** Those projections that are named unlike most. */
  readonly strangers: string[];
  readonly darks: string[];
  readonly flats: string[];
  /** Those flats that were taken after the projections. */
  readonly flatsAfter: string[];
  readonly unused: string[];
}

export function rolesAmong(paths: readonly string[]): FolderRoles {
  const plain = referencesAmong(paths);
  const isEsrf = (path: string): boolean =>
    [ESRF_FLAT, ESRF_MEDIAN_FLAT, ESRF_DARK].some((pattern) => pattern.test(basename(path)));
  const words = new Map(
    paths.filter((path) => !isEsrf(path)).map((path) => [path, wordsOf(basename(path))]),
  );
  const counts = new Map<string, number>();
  for (const series of words.values()) counts.set(series, (counts.get(series) ?? 0) + 1);
  const sample = counts.size > 0 ? sampleAmong(counts) : undefined;
  if (sample === undefined) return { ...plain, projections: [], strangers: [], flatsAfter: [] };

  const roles = new Map([...counts.keys()].map((series) => [series, roleBeside(series, sample)]));
  const where = (test: (series: string) => boolean): string[] =>
    [...words].filter(([, series]) => test(series)).map(([path]) => path);
  const isFew = (series: string): boolean =>
    (counts.get(series) ?? 0) <= STRANGER_SHARE * (counts.get(sample) ?? 0);
  return {
    projections: where((series) => !roles.get(series)),
    strangers: where((series) => !roles.get(series) && isFew(series)),
    darks: where((series) => roles.get(series) === 'darks'),
    flats: [...where((series) => roles.get(series) === 'flats'), ...plain.flats.filter(isEsrf)],
    flatsAfter: where((series) => roles.get(series) === 'flats' && isTakenAfter(series, sample)),
    unused: plain.unused,
  };
}
