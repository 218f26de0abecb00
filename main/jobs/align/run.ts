import type { AlignResult } from './schema.js';

export function run(): Promise<AlignResult> {
  throw new Error('align is not built yet');
}
