import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { kernelNamed } from '../../gpu/kernels.js';
import { startingPoint } from '../../gpu/lab/starting-point.js';

/** Enough to time something, and no more. */
export const BRIEF = { warmUp: 0, timeLimit: 0.05 };

/** A variant's exported shader, with a piece of it replaced. */
export function edited(kernel, variant, from = '', to = '') {
  const code = startingPoint(kernelNamed(kernel), variant);
  if (!code.includes(from)) throw new Error(`${variant} has no "${from}"`);
  return code.replace(from, to);
}

/** The reader's file after the tutorial's second and third step. */
export function tutorialShaders() {
  const page = readFileSync(join(import.meta.dirname, '../../docs/lab-tutorial.md'), 'utf8');
  const [main, condition] = [...page.matchAll(/```wgsl\n([^`]*)```/g)].map(([, code]) => code);
  const mistaken = edited('integrate', 'per-pixel-atomics').replace(/@compute[^]*?\n}\n/, main);
  return { mistaken, mended: mistaken.replace(/ *if \(lane < 3u.*\n/, condition) };
}
