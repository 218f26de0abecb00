import { took, type Reports } from './lines.js';

export const SLIME_REPORTS: Reports<'slime' | 'slime-seeds' | 'slime-afk'> = {
  slime: (_, facts) => [took(facts)],
  'slime-seeds': (_, facts) => [took(facts)],
  'slime-afk': (_, facts) => [took(facts)],
};
