import type { JobContext } from '../context.js';

const given = new WeakMap<JobContext, Set<string>>();

/** A side is checked again for each size of a sweep and each contender of a grid. */
export function noticeOnce(context: JobContext, texts: readonly string[]): void {
  const known = given.get(context) ?? new Set();
  given.set(context, known);
  for (const text of texts) {
    if (!known.has(text)) context.notice(text);
    known.add(text);
  }
}
