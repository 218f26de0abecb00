// Which frames of a merge go with which geometry.
import { existsSync } from 'node:fs';
import { InputError } from '../../../common/errors.js';
import { beside } from '../../../common/file-names.js';
import { counted } from '../../../common/text.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { openSweep } from '../planned.js';
import type { IntegrateParams } from './schema.js';

type Position = Pick<IntegrateParams, 'input' | 'frames' | 'poni'>;

/** The options hold for a folder as a whole: its dark, say, is none of its frames. */
async function filesIn(
  context: ReadContext,
  params: IntegrateParams,
  input: string,
): Promise<string[]> {
  const { sources } = await openSweep(context, { ...params, input: [input] });
  return sources.map(({ file }) => file);
}

async function byName(context: ReadContext, params: IntegrateParams): Promise<Position[]> {
  const files: string[] = [];
  for (const input of params.input) {
    files.push(
      ...(existsSync(beside(input, '.poni')) ? [input] : await filesIn(context, params, input)),
    );
  }
  return files.map((file) => {
    const poni = beside(file, '.poni');
    if (existsSync(poni)) return { input: [file], poni };
    throw new InputError(`${file} has no ${poni} beside it. Name the geometries with --ponis.`, {
      field: 'ponis',
    });
  });
}

async function byOrder(
  context: ReadContext,
  params: IntegrateParams,
  ponis: readonly string[],
): Promise<Position[]> {
  const { input } = params;
  if (ponis.length === input.length)
    return ponis.map((poni, place) => ({ input: [input[place]], poni }));
  const { numbers } = (await openSweep(context, params)).sweep;
  if (numbers.length === ponis.length)
    return numbers.map((number, place) => ({
      input,
      frames: `${number}:${number + 1}`,
      poni: ponis[place],
    }));
  throw new InputError(
    `--ponis names ${counted(ponis.length, 'file')}, for ${counted(input.length, 'input')} with ` +
      `${counted(numbers.length, 'frame')}. Give one for each input, or for each frame.`,
    { field: 'ponis' },
  );
}

/** For each position of the detector, the options that integrate it alone. */
export async function positionsOf(
  context: ReadContext,
  params: IntegrateParams,
): Promise<IntegrateParams[]> {
  const { ponis, masks } = params;
  const positions = await (ponis ? byOrder(context, params, ponis) : byName(context, params));
  const odd = positions.find(({ input: [file], frames, poni }) => {
    const namesake = beside(file, '.poni');
    return frames === undefined && poni !== namesake && ponis?.includes(namesake);
  });
  if (odd) {
    context.notice(
      `By the order of --ponis, ${odd.input[0]} goes with ${odd.poni}, and not with the PONI file of its own name.`,
    );
  }
  if (masks && masks.length !== positions.length) {
    throw new InputError(
      `--masks names ${counted(masks.length, 'file')}, and needs one for each of the ${positions.length} geometries.`,
      { field: 'masks' },
    );
  }
  return positions.map((own, place) => ({
    ...params,
    ...own,
    mask: masks?.[place] ?? params.mask,
  }));
}
