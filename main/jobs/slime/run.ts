import type { SlimeResult } from './schema.js';

export function run(): Promise<SlimeResult> {
  throw new Error('slime is not built yet');
}
