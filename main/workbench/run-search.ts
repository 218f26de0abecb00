// The window's search of the history.
import type { z } from 'zod';
import type { Run } from '../bridge/runs.js';
import { flagOf, localTime } from '../common/text.js';
import type { History } from '../history/history.js';
import { infoOf } from '../jobs/fields.js';
import { isJobName, jobKind, outcomeOf } from '../jobs/kinds.js';

const LISTED_RUNS = 200;

/** macOS stores an accent apart from its letter, and keyboards give the two as one. */
function folded(text: string): string {
  return text.normalize().toLowerCase();
}

/** The names and values of the options that are not at their default, which every run has. */
function optionWords({ kind, parameters }: Run): string[] {
  const shape: Record<string, z.ZodType | undefined> = isJobName(kind)
    ? jobKind(kind).schema.shape
    : {};
  return Object.entries(parameters).flatMap(([key, value]) => {
    const type = shape[key];
    if (type && value === type.safeParse(undefined).data) return [];
    const text = [value].flat().join(' ');
    if (!type) return [key, text];
    const { label, role } = infoOf(type);
    return role === 'input' || role === 'output' ? [text] : [label, flagOf(key), text];
  });
}

function recordOf(run: Run): string {
  const { id, kind, status, startedAt, error, outputs } = run;
  const words = [id, kind, status, outcomeOf(run).words, localTime(startedAt), error, ...outputs];
  return folded([...words, ...optionWords(run)].join(' '));
}

/** The newest runs that have each of the words somewhere in their record. */
export function searchRuns(history: History, text: string, kind?: string): Promise<Run[]> {
  const words = folded(text).match(/\S+/g) ?? [];
  const hasWords = (run: Run): boolean => {
    const record = words.length > 0 ? recordOf(run) : '';
    return words.every((word) => record.includes(word));
  };
  return history.matching(hasWords, kind, LISTED_RUNS);
}
