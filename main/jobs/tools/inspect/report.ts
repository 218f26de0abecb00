import { table } from '../../../common/text.js';
import type { InspectResult } from './schema.js';

export function report({ facts }: InspectResult): string[] {
  return [
    table(facts.map(({ name, value, origin, source }) => [name, value, `${origin}: ${source}`])),
  ];
}
