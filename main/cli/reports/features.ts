import { took, type Reports } from './lines.js';

export const FEATURE_REPORTS: Reports<'features' | 'match' | 'align'> = {
  features: (_, facts) => [took(facts)],
  match: (_, facts) => [took(facts)],
  align: (_, facts) => [took(facts)],
};
