import { basename } from 'node:path';
import { withExecutor } from '../../../../gpu/core/executor.js';
import { Trial } from '../../../../gpu/core/trial.js';
import { InputError } from '../../../common/errors.js';
import { writeOutput } from '../../../outputs/outputs.js';
import type { JobContext } from '../../context.js';
import { readSide, type SideChoice } from '../ab/sides.js';
import { matchOf } from '../match.js';
import { checkTunable, tryTuning } from '../tune/one-choice.js';
import { labelWith, parseAxes, pointsOf, type Axis } from './axes.js';
import { holdContest, type Entrant } from './contest.js';
import { gridWriter } from './grid-export.js';
import type { GridParams, GridResult } from './schema.js';

function noteReplaced(
  context: JobContext,
  { label, settings }: SideChoice,
  axes: readonly Axis[],
): void {
  for (const { name, values } of axes) {
    if (!Object.hasOwn(settings, name) || values.includes(settings[name])) continue;
    context.notice(
      `--constants replaces the ${name}=${settings[name]} of ${label}, which is therefore not tried. Add that value to it.`,
    );
  }
}

/** A file goes by its name, or by its path if another has that name. Each is entered once. */
function entrantsOf(choices: readonly SideChoice[], axes: readonly Axis[]): Entrant[] {
  const paths = choices.flatMap(({ shader }) => shader?.name ?? []);
  const nameOf = (path: string): string =>
    paths.some((other) => other !== path && basename(other) === basename(path))
      ? path
      : basename(path);
  const sets = choices.map((choice) => {
    const base = choice.shader ? nameOf(choice.shader.name) : String(choice.variant);
    return pointsOf(axes).map((point) => {
      const settings = { ...choice.settings, ...point };
      return { ...choice, base, settings, label: labelWith(base, settings) };
    });
  });
  return [...new Map(sets.map((set) => [set[0].label, set])).values()].flat();
}

export async function run(params: GridParams, context: JobContext): Promise<GridResult> {
  context.progress('Preparing', 0, 1);
  const a = await readSide(context, params.a);
  const others: SideChoice[] = [];
  for (const typed of params.b) others.push(await readSide(context, typed));
  const axes = parseAxes(params.constants ?? '') ?? [];
  for (const side of others) noteReplaced(context, side, axes);
  const entrants = entrantsOf(others, axes);
  const exporting =
    params.out === undefined
      ? undefined
      : { format: gridWriter(params.out), output: await context.outputs.claimFile(params.out) };

  const match = await matchOf(context, params, [a, ...others]);
  const { kernel, example, input } = match;
  const gpu = await context.gpu();
  if (params.keep) {
    if (!('size' in input))
      throw new InputError('--keep goes by --size, and not by your own data.');
    for (const entrant of entrants) checkTunable(kernel, entrant, gpu.info);
  }
  const contest = await withExecutor(gpu, context.signal, async (executor) => {
    const trial = await Trial.prepare(executor, kernel, example);
    return holdContest(context, params, trial, match, [a, ...entrants]);
  });

  const winner = entrants.find(({ label }) => label === contest.winner?.label);
  const tuning =
    params.keep && winner && 'size' in input
      ? await tryTuning(context, params, kernel, input.size, winner)
      : undefined;
  const result = { kernel: kernel.name, baseline: a.label, axes, ...contest, tuning };
  if (exporting) await writeOutput(exporting.output, exporting.format(result, gpu.info));
  return result;
}
