// The angles that the options, the file or its folder give.
import { InputError } from '../../../common/errors.js';
import type { Fact } from '../../../common/fact.js';
import { DEGREE, median, modulo, sumOf } from '../../../common/numbers.js';
import type { Quantity } from '../../../common/units.js';
import type { ScanParts } from '../../../formats/scan-parts.js';
import { isInterval, parseInterval } from '../../fields.js';
import { evenlySpaced, perProjection, toRadians } from '../angles.js';
import type { ScanParams } from '../fields.js';
import type { Findings } from './findings.js';
import type { StoredScan } from './stored-scan.js';

/** In degrees: angles in names are rounded. */
const SAME_ANGLE = 0.06;

export interface AngleQuery {
  readonly params: Pick<ScanParams, 'input' | 'angles'>;
  readonly stored: Pick<StoredScan, 'parts' | 'lists'>;
  readonly findings: Findings;
  /** How many frames are stored as projections, and which of them belong to the scan. */
  readonly count: number;
  readonly scanned: readonly number[];
}

/** With an angle, in radians, for each frame that is stored as a projection; NaN for some. */
export interface Angles {
  readonly radians: readonly number[];
  readonly origin: Fact['origin'];
  readonly source: string;
}

/** Values of some of the frames, at those frames' places. */
export function scattered(
  values: readonly number[],
  frames: readonly number[],
  count: number,
): number[] {
  const all = new Array<number>(count).fill(NaN);
  frames.forEach((frame, at) => (all[frame] = values[at]));
  return all;
}

function seriesFrames({ series }: ScanParts): number[] {
  const strangers = new Set(series?.strangers);
  return [...(series?.names.keys() ?? [])].filter((frame) => !strangers.has(frame));
}

/** What a folder's names say of each frame, if they are the frames. */
function fromNames(
  { stored: { parts }, count }: AngleQuery,
  key: 'places' | 'angles',
): number[] | undefined {
  const values = parts.series?.names.length === count ? parts.series[key] : undefined;
  return values && scattered(values, seriesFrames(parts), count);
}

/** Where each scanned frame is in the series, counting those that are missing from a folder. */
export function placesOf(query: AngleQuery): number[] {
  const { scanned } = query;
  const named = fromNames(query, 'places');
  const places = [0];
  for (let at = 1; at < scanned.length; at++) {
    const [before, frame] = [scanned[at - 1], scanned[at]];
    const missing = named ? named[frame] - named[before] - (frame - before) : 0;
    places.push(places[at - 1] + 1 + Math.max(missing || 0, 0));
  }
  return places;
}

export function tellOfGaps(
  { params, stored, scanned, findings }: AngleQuery,
  places: readonly number[],
): void {
  const first = places.findIndex((place, at) => place > at);
  if (first < 0) return;
  const missing = places[places.length - 1] + 1 - places.length;
  findings.correction(
    'angles',
    `The numbering of ${params.input} skips ${missing}, first before ` +
      `${stored.parts.series?.names[scanned[first]]}. Their angles are left out too. A list in --angles overrides this.`,
  );
}

/** How far a series' steps are from being all alike. */
function irregularityOf(values: readonly number[]): number {
  const steps = values.slice(1).map((value, at) => modulo(value - values[at], 180));
  const usual = median(steps);
  return sumOf(steps.map((step) => Math.abs(step - usual)));
}

/** A list's value for each frame, whichever of them it counts. Undefined if its length fits nothing. */
function spreadList(query: AngleQuery, values: readonly number[]): number[] | undefined {
  const { count, scanned } = query;
  const { frames, series } = query.stored.parts;
  if (values.length === count) return [...values];
  if (values.length === frames?.stored && frames.projections.length === count) {
    return frames.projections.map((frame) => values[frame]);
  }
  if (values.length === scanned.length) return scattered(values, scanned, count);
  const places = placesOf(query);
  if (values.length === places[places.length - 1] + 1) {
    return scattered(
      places.map((place) => values[place]),
      scanned,
      count,
    );
  }
  if (values.length !== series?.allFiles || series.names.length !== count) return undefined;
  const orders = series.orders.map((order) => order.map((place) => values[place]));
  const scores = orders.map(irregularityOf);
  return orders[scores.findIndex((score) => score < Math.min(...scores) + 1e-6)];
}

/** The same, or an error that names the list. */
export function listFor(query: AngleQuery, values: readonly number[], name: string): number[] {
  const all = spreadList(query, values);
  const own = all ? query.scanned.map((frame) => all[frame]) : values;
  return perProjection(own, query.stored.parts, all ? own.length : query.count, name);
}

function listedAngles(
  query: AngleQuery,
  { values, units }: Quantity,
  name: string,
  source: string,
): Angles {
  const { findings, scanned, count } = query;
  const notice = (text: string): void => findings.notice('angles', text);
  const radians = toRadians({ notice }, listFor(query, values, name), units, name);
  return { radians: scattered(radians, scanned, count), origin: 'read', source };
}

/** Whether a list has the angles that the names have, in whatever order. */
function agrees(list: readonly number[], named: readonly number[]): boolean {
  const [a, b] = [list, named].map((values) =>
    values.filter(Number.isFinite).sort((x, y) => x - y),
  );
  return a.length === b.length && a.every((angle, at) => Math.abs(angle - b[at]) < SAME_ANGLE);
}

function typedAngles(query: AngleQuery, typed: string): Angles {
  const { scanned, count } = query;
  const list = query.stored.lists.angles;
  if (list && !isInterval(typed)) {
    const named = fromNames(query, 'angles');
    const isSorted = named && agrees(list.values, named);
    if (!isSorted) return listedAngles(query, list, typed, typed);
    // The list may be in the order of the names or of time, and the names settle which.
    const sorted = list.values.toSorted((a, b) => a - b);
    const order = seriesFrames(query.stored.parts).sort((a, b) => named[a] - named[b]);
    return listedAngles(query, { ...list, values: scattered(sorted, order, count) }, typed, typed);
  }
  const places = placesOf(query);
  tellOfGaps(query, places);
  const radians = evenlySpaced(parseInterval(typed), places, typed);
  return { radians: scattered(radians, scanned, count), origin: 'typed', source: '--angles' };
}

function folderAngles(query: AngleQuery): Angles | undefined {
  const { params, stored, findings } = query;
  const lists = stored.parts.lists ?? [];
  const fitting = lists.filter(({ values }) => spreadList(query, values));
  if (new Set(fitting.map(({ values }) => values.join())).size > 1) {
    const names = fitting.map(({ name }) => name).join(' and ');
    throw new InputError(`${names} give ${params.input} different angles. Name one with --angles.`);
  }
  const list = fitting.at(0);
  if (list) {
    findings.correction(
      'angles',
      `The angles are read from ${list.name}. --angles overrides this.`,
    );
    return listedAngles(query, list, list.name, list.name);
  }
  for (const { name, values } of lists) {
    const fault =
      values.length > 0
        ? `has ${values.length} values for ${query.count} projections`
        : 'is no plain list of numbers';
    findings.notice('angles', `${name} ${fault}, and is not used.`);
  }
  return undefined;
}

/** Undefined if nothing gives any. */
export function statedAngles(query: AngleQuery): Angles | undefined {
  const { params, stored, findings } = query;
  const { angles, anglesFrom } = stored.parts;
  if (params.angles !== undefined) return typedAngles(query, params.angles);
  if (angles?.values.length) {
    const found = listedAngles(
      query,
      angles,
      `The angle list of ${params.input}`,
      anglesFrom ?? params.input,
    );
    if (anglesFrom !== undefined) {
      findings.correction(
        'angles',
        `The angles are read from ${anglesFrom}. --angles-path overrides this.`,
      );
    }
    if (angles.units) return found;
    return { ...found, origin: 'inferred', source: 'they have no unit, so their range decides' };
  }
  const named = fromNames(query, 'angles');
  if (!named || query.scanned.some((frame) => Number.isNaN(named[frame])))
    return folderAngles(query);
  findings.correction(
    'angles',
    `The angles are read from the names of the files in ${params.input}. --angles overrides this.`,
  );
  return {
    radians: named.map((angle) => angle * DEGREE),
    origin: 'inferred',
    source: 'the names of the files',
  };
}
