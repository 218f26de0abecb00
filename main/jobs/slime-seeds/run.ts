import type { SlimeSeedsResult } from './schema.js';

export function run(): Promise<SlimeSeedsResult> {
  throw new Error('slime-seeds is not built yet');
}
