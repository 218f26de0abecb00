// What the numbers in the names of a series say: its order, its gaps and its angles.
import { basename } from 'node:path';
import { indicesOf, median, upTo } from '../../common/numbers.js';
import { wordsOf } from './roles.js';

/** Such as `12`, `_-45.5` or `33p25`. A dash after a letter or digit only separates. */
const NUMBER = /(?:(?<![a-z0-9])-)?\d+(?:[.p]\d+)?/gi;
const BEFORE_ANGLE = /(ang|angle|theta|rot|deg)[_=\s]?$/i;
const AFTER_ANGLE = /^[_\s]?(deg|°)/i;
/** In degrees: how near to half a turn or a whole one unmarked numbers must come to be angles. */
const TURN_SLACK = 0.06;

/** One of the numbers that every name has. */
interface Field {
  readonly values: readonly number[];
  readonly isMarked: boolean;
  readonly hasDecimals: boolean;
}

export interface Numbering {
  /** In the order they were taken. */
  readonly paths: readonly string[];
  /** Each file's running number, if they have one. */
  readonly numbers?: readonly number[];
  /** In degrees. */
  readonly angles?: readonly number[];
}

/** Those that are not the same in all names. */
function fieldsOf(paths: readonly string[]): Field[] {
  const names = paths.map((path) => basename(path).replace(/\.[a-z][a-z0-9]*(\.gz|\.bz2)?$/i, ''));
  const found = names.map((name) => [...name.matchAll(NUMBER)]);
  if (found.some(({ length }) => length !== found[0].length)) return [];
  const fields = found[0].map(({ 0: text, index }, place) => ({
    values: found.map((numbers) => Number(numbers[place][0].replace(/p/i, '.'))),
    isMarked:
      BEFORE_ANGLE.test(names[0].slice(0, index)) ||
      AFTER_ANGLE.test(names[0].slice(index + text.length)),
    hasDecimals: found.some((numbers) => /[.p]/i.test(numbers[place][0])),
  }));
  return fields.filter(({ values }) => values.some((value) => value !== values[0]));
}

function coversTurn({ values }: Field): boolean {
  const sorted = values.toSorted((a, b) => a - b);
  const span = sorted[sorted.length - 1] - sorted[0];
  const slack = Math.max(TURN_SLACK, 2 / values.length);
  return [180, 360].some((turn) => span >= (1 - slack) * turn && span <= 1.01 * turn);
}

/** `paths` are in the natural order of their names. */
export function numberingOf(paths: readonly string[]): Numbering {
  const fields = fieldsOf(paths);
  const angles =
    fields.find((field) => field.isMarked && (field.hasDecimals || coversTurn(field))) ??
    fields.find((field) => field.hasDecimals && coversTurn(field));
  const others = fields.filter((field) => field !== angles);
  const counter = others.findLast(
    ({ values, hasDecimals }) => !hasDecimals && new Set(values).size === values.length,
  );
  // Other numbers that change, as those of a date do, may wrap the last one round.
  const isOrder = counter && (others.length === 1 || angles !== undefined);
  const key = isOrder ? counter.values : angles?.values;
  const order = indicesOf(upTo(paths.length)).sort((a, b) => (key ? key[a] - key[b] : a - b));
  return {
    paths: order.map((file) => paths[file]),
    numbers: isOrder ? order.map((file) => counter.values[file]) : undefined,
    angles: angles && order.map((file) => angles.values[file]),
  };
}

/** The last whole number in a name. */
export function runningNumber(path: string): number {
  return Number(/(\d+)\D*$/.exec(basename(path).replace(/\.(bz2|[a-z]\w*)$/i, ''))?.[1]);
}

function stepsOf(numbers: readonly number[]): number[] {
  return numbers.slice(1).map((number, index) => number - numbers[index]);
}

/** Times, or numbers that are as often skipped as not, are no count of frames. */
function isCount(steps: readonly number[]): boolean {
  const usual = median(steps);
  const regular = steps.filter((step) => step === usual);
  return steps.every((step) => step % usual === 0) && regular.length >= 0.6 * steps.length;
}

/** Why files may not be one unbroken series, where their numbering does not settle what is missing. */
export function doubtAbout({ paths, numbers, angles }: Numbering): string | undefined {
  const names = paths.map((path) => basename(path));
  const other = names.find((name) => wordsOf(name) !== wordsOf(names[0]));
  if (other) return `${names[0]} and ${other} are not named alike`;
  const steps = stepsOf(numbers ?? paths.map(runningNumber));
  const usual = median(steps);
  const place = steps.findIndex((step) => step > 1.5 * usual);
  if (angles || (numbers && isCount(steps)) || !(usual > 0) || place < 0) return undefined;
  return `the numbers jump from ${names[place]} to ${names[place + 1]}`;
}

/**
 * Each file's place in a series from which some are missing; undefined if none is. `taken` are
 * numbers that flats or darks have, between the projections'.
 */
export function placesOf(
  numbers: readonly number[],
  taken: ReadonlySet<number>,
): number[] | undefined {
  const steps = stepsOf(numbers);
  const usual = median(steps);
  if (!isCount(steps)) return undefined;
  const places = [0];
  steps.forEach((step, index) => {
    const filled = [...(step > usual ? taken : [])].filter(
      (number) => number > numbers[index] && number < numbers[index + 1],
    );
    places.push(places[index] + Math.max(step / usual - filled.length, 1));
  });
  return places[steps.length] > steps.length ? places : undefined;
}
