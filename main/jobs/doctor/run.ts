import type { DoctorResult } from './schema.js';

export function run(): Promise<DoctorResult> {
  throw new Error('doctor is not built yet');
}
