import type { FeaturesResult } from './schema.js';

export function run(): Promise<FeaturesResult> {
  throw new Error('features is not built yet');
}
