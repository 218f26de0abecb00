import { join } from 'node:path';
import { POWDER_CELL_METRES } from '../../../../gpu/diffraction/simulate.js';
import { sumOf } from '../../../common/numbers.js';
import { readText } from '../../../io/read-text.js';
import type { JobContext } from '../../context.js';
import { run as integrateSweep } from '../../diffraction/integrate/run.js';
import { integrate } from '../../diffraction/integrate/schema.js';
import { parseParams } from '../../kind.js';
import { writeDiffractionSweep, type SimulatedSweep } from '../sample/diffraction-sweep.js';
import type { DemoResult } from './schema.js';

const SWEEP: SimulatedSweep = {
  kind: 'powder',
  frames: 4,
  height: 384,
  width: 384,
  background: 20,
};
const BINS = 400;
/** In 1/nm: wider than the first ring, and short of the second. */
const RING_REACH = 1.5;

/** The centroid, above the lowest point, of the first frame's profile around `near`. */
function ringPosition(table: string, near: number): number {
  const points = table
    .split('\n')
    .slice(1, 1 + BINS)
    .map((line) => line.split(',').map(Number))
    .filter(([q]) => Math.abs(q - near) < RING_REACH);
  const floor = Math.min(...points.map(([, intensity]) => intensity));
  const moment = (power: number): number =>
    sumOf(points.map(([q, intensity]) => q ** power * (intensity - floor)));
  return moment(1) / moment(0);
}

export async function powderDemo(
  context: JobContext,
  folder: string,
): Promise<DemoResult['powder']> {
  const { outputs } = context;
  const sweep = await outputs.claimFile(join(folder, 'powder.h5'));
  const poni = await outputs.claimFile(join(folder, 'powder.poni'));
  await writeDiffractionSweep(context, sweep, poni, SWEEP);

  // The sweep has its hidden name until the whole job is done, and is no input of the user's.
  const out = join(folder, 'profiles.csv');
  const params = parseParams(integrate, {
    input: sweep.temporary,
    poni: poni.temporary,
    out,
    bins: BINS,
  });
  const { frames } = await integrateSweep(params, { ...context, addInputs: () => undefined });
  const trueRing = (2 * Math.PI * Math.sqrt(3)) / (1e9 * POWDER_CELL_METRES);
  return {
    frames,
    trueRing,
    ring: ringPosition(await readText(outputs.temporaryOf(out)), trueRing),
  };
}
