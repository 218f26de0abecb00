import { clamp } from './numbers.js';

const ITERATIVE_METHODS = ['sirt', 'cgls', 'tv'] as const;

export type IterativeMethod = (typeof ITERATIVE_METHODS)[number];

export function isIterative(method: unknown): method is IterativeMethod {
  return ITERATIVE_METHODS.some((own) => own === method);
}

/** SIRT needs about as many rounds as a slice has independent views, and CGLS about the root of that. */
export function usualRounds(method: IterativeMethod, angles: number, size: number): number {
  const views = Math.min(angles, size);
  const rounds = { sirt: clamp(views, 100, 1000), cgls: Math.max(Math.sqrt(views), 10), tv: 40 };
  return Math.round(rounds[method]);
}
