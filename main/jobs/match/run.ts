import type { MatchResult } from './schema.js';

export function run(): Promise<MatchResult> {
  throw new Error('match is not built yet');
}
