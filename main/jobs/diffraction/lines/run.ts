import { InputError } from '../../../common/errors.js';
import { withDecimals, type Column } from '../../../outputs/table.js';
import type { JobContext } from '../../context.js';
import { sinkFor } from '../../sink-for.js';
import { rough } from '../plan/account.js';
import { listLines } from './list.js';
import type { LinesParams, LinesResult, PhaseLine } from './schema.js';

const COLUMNS: readonly Column<PhaseLine>[] = [
  ...['h', 'k', 'l'].map((name, axis) => ({
    name,
    number: ({ indices }: PhaseLine): number => indices?.[axis] ?? NaN,
    text: withDecimals(0),
  })),
  { name: 'd_A', number: ({ spacing }) => spacing, text: withDecimals(7) },
  { name: 'q_nm^-1', number: ({ spacing }) => (20 * Math.PI) / spacing, text: withDecimals(6) },
  { name: '2th_deg', number: ({ twoTheta = NaN }) => twoTheta, text: withDecimals(6) },
  { name: 'intensity', number: ({ intensity = NaN }) => intensity, text: withDecimals(4) },
];

export async function run(params: LinesParams, context: JobContext): Promise<LinesResult> {
  const { phase, dMin, wavelength, out } = params;
  const result = await listLines(context, params);
  if (result.lines.length === 0) {
    const cause = wavelength === undefined ? '' : ` that a --wavelength of ${wavelength} Å reaches`;
    throw new InputError(`${phase} has no line above --d-min ${dMin} Å${cause}.`);
  }
  if (result.reach !== undefined)
    context.notice(
      `The lines of ${phase} are too many below ${rough(result.reach)} Å, so the list ends there.`,
    );
  if (out ?? context.memory) {
    const table = await sinkFor(context, out).table(COLUMNS);
    await table.write(result.lines);
    await table.finish();
  }
  return result;
}
