import type { SlimeAfkResult } from './schema.js';

export function run(): Promise<SlimeAfkResult> {
  throw new Error('slime-afk is not built yet');
}
