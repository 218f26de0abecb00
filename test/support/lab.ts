import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { kernelNamed } from '../../gpu/kernels.js';
import { startingPoint } from '../../gpu/lab/starting-point.js';
import { writeText } from './diffraction.js';

/** Enough to time something, and no more. */
export const BRIEF = { warmUp: 0, timeLimit: 0.05 };

/** The environment for a test that expects a verdict, along with `--clock wall`. None may use real times. */
export const SCRIPTED_CLOCK = {
  NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'scripted-clock.cjs'))}`,
};

/** A shader that takes four times as long by the scripted clock. */
export const slowed = (code) => `${code}\n// takes 4 ms\n`;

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

export const manifest = (changes = {}) =>
  writeText(
    'histogram.json',
    JSON.stringify({
      size: 1000,
      constants: { THREADS: 64, count: 'size', REPEATS: 1 },
      buffers: {
        values: { type: 'uint32', length: 'size', range: [0, 16] },
        counts: { type: 'uint32', length: 16 },
      },
      output: 'counts',
      accumulates: true,
      dispatch: 'size / THREADS',
      tolerance: 0,
      items: 'size',
      ...changes,
    }),
  );

/** Its repeats add 0, since SwiftShader's atomicMax loses what other threads add meanwhile. */
export const HISTOGRAM = `
    override THREADS: u32;
    override REPEATS: u32;
    @group(0) @binding(0) var<uniform> count: u32;
    @group(0) @binding(1) var<storage> values: array<u32>;
    @group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
    @compute @workgroup_size(THREADS) fn main(@builtin(global_invocation_id) id: vec3u) {
      if (id.x >= count) { return; }
      for (var turn = 1u; turn < REPEATS; turn++) { atomicAdd(&counts[0], 0u); }
      atomicAdd(&counts[values[id.x] % 16u], 1u);
    }`;
