import { setImmediate } from 'node:timers/promises';
import { fitPeak, NO_PEAK, type NoPeak } from '../../../../gpu/diffraction/peak.js';
import { InputError } from '../../../common/errors.js';
import { sumOf } from '../../../common/numbers.js';
import { counted } from '../../../common/text.js';
import { openStoredProfiles, type StoredProfiles } from '../../../formats/stored-profiles.js';
import { PATTERN_NAME } from '../../../formats/text/pattern.js';
import { listFolder } from '../../../io/folder.js';
import type { Column } from '../../../outputs/table.js';
import { shortNumber } from '../../../outputs/text-output.js';
import { isFolder } from '../../../system/paths.js';
import type { JobContext } from '../../context.js';
import { parseInterval } from '../../fields.js';
import { sinkFor } from '../../sink-for.js';
import { rough } from '../plan/account.js';
import type { PeakParams, PeakResult, PeakRow } from './schema.js';

const REPORTED = 20;
const NAMED = 5;

function column(name: string, of: (peak: NonNullable<PeakRow['peak']>) => number): Column<PeakRow> {
  return {
    name,
    number: ({ peak }) => (peak ? of(peak) : NaN),
    text: (value) => (Number.isNaN(value) ? '' : shortNumber(value)),
  };
}

const COLUMNS: readonly Column<PeakRow>[] = [
  { name: 'frame', number: ({ frame }) => frame },
  ...(['position', 'width', 'area'] as const).flatMap((name) => [
    column(name, (peak) => peak[name].value),
    column(`${name}_error`, (peak) => peak[name].error),
  ]),
  ...(['height', 'lorentzian', 'background'] as const).map((name) =>
    column(name, (peak) => peak[name]),
  ),
  column('misfit', ({ isMisfit }) => Number(isMisfit)),
];

/** The sum that --per-frame writes is none of a folder's frames. */
async function filesOf(input: string): Promise<string[]> {
  if (!isFolder(input)) return [input];
  const files = await listFolder(input, PATTERN_NAME, 'pattern');
  return files.length > 1 ? files.filter((file) => !/_sum\.\w+$/.test(file)) : files;
}

async function openAll(
  context: JobContext,
  { input, range }: PeakParams,
): Promise<StoredProfiles[]> {
  const [low, high] = parseInterval(range);
  const all: StoredProfiles[] = [];
  for (const file of (await Promise.all(input.map(filesOf))).flat()) {
    const own = await openStoredProfiles(context, file);
    const { unit, first, last } = own;
    const other = all.find((earlier) => unit && earlier.unit && earlier.unit !== unit);
    if (other)
      throw new InputError(
        `${file} is in ${unit}, and the profiles before it are in ${other.unit}.`,
      );
    if (high < first || low > last) {
      const axis = `${rough(first, 5)} to ${rough(last, 5)} ${unit ?? ''}`.trim();
      throw new InputError(`--range ${range} is outside ${file}, which goes from ${axis}.`, {
        field: 'range',
      });
    }
    all.push(own);
  }
  return all;
}

function framesNamed(frames: readonly number[]): string {
  const more = frames.length > NAMED ? ' and more' : '';
  return `${counted(frames.length, 'profile')} (${frames.slice(0, NAMED).join(', ')}${more})`;
}

export async function run(params: PeakParams, context: JobContext): Promise<PeakResult> {
  const { out, range } = params;
  const all = await openAll(context, params);
  const profiles = sumOf(all.map(({ frames }) => frames?.length ?? 1));
  const table = (out ?? context.memory) ? await sinkFor(context, out).table(COLUMNS) : undefined;
  const rows: PeakRow[] = [];
  const failed = new Map<NoPeak, number[]>();
  for (const own of all) {
    for await (const points of own.within(...parseInterval(range))) {
      const frame = (all.length === 1 ? own.frames?.[rows.length] : undefined) ?? rows.length;
      const found = fitPeak(points);
      if (typeof found === 'string') {
        failed.set(found, [...(failed.get(found) ?? []), frame]);
        rows.push({ frame });
      } else {
        const { at, ...peak } = found;
        rows.push({ frame, peak });
      }
      context.progress('Fitting', rows.length, profiles);
      // A request to cancel comes as an event.
      await setImmediate();
      context.signal.throwIfAborted();
    }
  }
  const fitted = rows.filter(({ peak }) => peak).length;
  const reasons = [...failed].sort((a, b) => b[1].length - a[1].length);
  if (fitted === 0)
    throw new InputError(`--range ${range} ${NO_PEAK[reasons[0][0]]}.`, { field: 'range' });
  for (const [reason, frames] of reasons)
    context.notice(`In ${framesNamed(frames)}, --range ${NO_PEAK[reason]}.`);
  const misfits = rows.filter(({ peak }) => peak?.isMisfit).map(({ frame }) => frame);
  if (misfits.length > 0) {
    context.notice(
      `One peak fits ${framesNamed(misfits)} badly, as with a second peak or a shoulder in --range. Narrow that, or do not trust the figures.`,
    );
  }
  await table?.write(rows);
  await table?.finish();
  return {
    unit: all.find(({ unit }) => unit)?.unit,
    profiles,
    fitted,
    first: rows.slice(0, REPORTED),
  };
}
