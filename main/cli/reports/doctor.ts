import { took, type Reports } from './lines.js';

export const DOCTOR_REPORTS: Reports<'doctor'> = {
  doctor: (_, facts) => [took(facts)],
};
