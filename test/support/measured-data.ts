import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Public measurements with their references. They are not part of the project. */
export const DATA = resolve(
  process.env.BEAMBENCH_TEST_DATA ?? join(import.meta.dirname, '../../../shared/data'),
);
export const hasData = existsSync(join(DATA, 'tomo'));
