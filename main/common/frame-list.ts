// Lists of frames as they are typed: `70:73,90,f0:3,d1`.
import { InputError } from './errors.js';
import { indicesOf, lengthOf, runsIn, upTo } from './numbers.js';

export type FrameRole = 'projection' | 'flat' | 'dark';
export type FrameSets = Record<FrameRole, ReadonlySet<number>>;

const ITEM = /^([fd]?)(\d+|\d*:\d*)$/i;
const PREFIXES: Record<FrameRole, string> = { projection: '', flat: 'f', dark: 'd' };
const ROLES = Object.keys(PREFIXES) as FrameRole[];
/** A message names no more runs of frames than this. */
const MOST_NAMED = 8;

function itemsOf(list: string): string[] {
  return list.split(/[\s,;]+/).filter((item) => item !== '');
}

export function isFrameList(list: string): boolean {
  return itemsOf(list).every((item) => ITEM.test(item));
}

export function isProjectionList(list: string): boolean {
  return isFrameList(list) && !/[fd]/i.test(list);
}

/** `flag` is for messages. */
export function parseFrameList(
  list: string | undefined,
  counts: Record<FrameRole, number>,
  flag: string,
): FrameSets {
  const all = (role: FrameRole): Set<number> =>
    new Set(list === 'all' ? indicesOf(upTo(counts[role])) : []);
  const sets = { projection: all('projection'), flat: all('flat'), dark: all('dark') };
  for (const item of list === undefined || list === 'all' ? [] : itemsOf(list)) {
    const [, prefix, range] = ITEM.exec(item) ?? [];
    const role = ROLES.find((other) => PREFIXES[other] === prefix.toLowerCase()) ?? 'projection';
    const [first, last = String(Number(first) + 1)] = range.split(':');
    const span = { start: Number(first), end: last === '' ? counts[role] : Number(last) };
    if (span.end > counts[role] || span.start >= span.end) {
      throw new InputError(
        `${flag} ${item} is no range within the ${counts[role]} ${role}s, which count from 0.`,
      );
    }
    for (const frame of indicesOf(span)) sets[role].add(frame);
  }
  return sets;
}

export function formatFrameList(sets: Partial<FrameSets>): string {
  const items = ROLES.flatMap((role) =>
    runsIn([...(sets[role] ?? [])].sort((a, b) => a - b)).map(
      (run) => `${PREFIXES[role]}${run.start}${lengthOf(run) > 1 ? `:${run.end}` : ''}`,
    ),
  );
  return items.join(',');
}

/** Rising numbers for a message, such as `3, 4, 70 to 79`. */
export function nameNumbers(numbers: readonly number[]): string {
  const names = runsIn(numbers).map((run) =>
    lengthOf(run) > 3 ? `${run.start} to ${run.end - 1}` : indicesOf(run).join(', '),
  );
  const more = names.length > MOST_NAMED ? ` and more, ${numbers.length} in all` : '';
  return `${names.slice(0, MOST_NAMED).join(', ')}${more}`;
}
