// A card's clocks, and why they are held down, from NVIDIA's tool where that is installed.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { parse } from 'csv-parse/sync';
import type { Adapter } from '../../../gpu/core/adapters.js';
import type { Clocks } from './ab/schema.js';

const PATIENCE_MS = 5000;
const COLUMNS = [
  'name',
  'pci.bus_id',
  'clocks.sm',
  'clocks.max.sm',
  'clocks.mem',
  'temperature.gpu',
  'power.draw',
  'clocks_throttle_reasons.active',
];

/** By their bits in NVML's mask. */
const REASONS = new Map([
  [0x1, 'idling'],
  [0x2, 'a clock setting'],
  [0x4, 'the power cap'],
  [0x8, 'a hardware slowdown'],
  [0x10, 'sync boost'],
  [0x20, 'heat'],
  [0x40, 'heat'],
  [0x80, 'the power brake'],
  [0x100, "the display's clock"],
]);

/** The tool writes `[N/A]` for what a card does not tell. */
function figure(text: string): number | null {
  return /^\d/.test(text) ? Number(text) : null;
}

async function query(): Promise<string[][]> {
  const words = [`--query-gpu=${COLUMNS.join(',')}`, '--format=csv,noheader,nounits'];
  const options = { timeout: PATIENCE_MS, windowsHide: true };
  const { stdout } = await promisify(execFile)('nvidia-smi', words, options);
  return parse(stdout, { trim: true, skip_empty_lines: true });
}

/** Null without the tool, or if it is not clear which of its cards this is. */
export async function readClocks({ name, address }: Adapter): Promise<Clocks | null> {
  const cards = (await query().catch(() => [])).filter(
    (row) =>
      row.length === COLUMNS.length &&
      row[0] === name &&
      row[1].toLowerCase().endsWith(address?.toLowerCase() ?? ''),
  );
  if (cards.length !== 1) return null;
  const [core, highest, memory, celsius, watts, mask] = cards[0].slice(2).map(figure);
  const reasons = [...REASONS].filter(([bit]) => (mask ?? 0) & bit).map(([, reason]) => reason);
  const heldDownBy = mask === null ? null : [...new Set(reasons)];
  return { coreMhz: core, highestCoreMhz: highest, memoryMhz: memory, celsius, watts, heldDownBy };
}
