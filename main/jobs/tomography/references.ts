// Chooses the darks and flats of a scan.
import type { Scan } from '../../../gpu/tomo/recipe.js';
import { InputError } from '../../common/errors.js';
import {
  arraySource,
  constantSource,
  readSamples,
  type FrameSource,
} from '../../common/frame-source.js';
import { clamp, quantileOfSorted, upTo } from '../../common/numbers.js';
import { FileStack } from '../../formats/file-stack.js';
import { openStack } from '../../formats/open-stack.js';
import { thinned } from '../../formats/pictures/preview.js';
import type { ReadContext } from '../../formats/read-context.js';
import type { FlatSeries, ScanParts } from '../../formats/scan-stacks.js';
import type { ScanParams } from './fields.js';

/** Images that get no brighter than this are transmission, not counts. */
const BRIGHTEST_TRANSMISSION = 2;
const OPEN_BEAM_QUANTILE = 0.98;

/** A single image as a stack of its rows. */
export async function rowsAsFrames(image: FrameSource): Promise<FrameSource> {
  const { width, height, type } = image;
  const samples = await readSamples(image, upTo(1), upTo(height));
  return arraySource({ frames: height, height: 1, width, type }, samples);
}

/** Where each projection lies between flat series taken after so many projections. */
export function flatPositions(after: readonly number[], projections: number): Float32Array {
  return new Float32Array(projections).map((_, projection) => {
    const next = after.findIndex((count) => count > projection);
    if (next <= 0) return next === 0 ? 0 : after.length - 1;
    const fraction = (projection + 0.5 - after[next - 1]) / (after[next] - after[next - 1]);
    return next - 1 + clamp(fraction, 0, 1);
  });
}

async function fitted(
  stack: FileStack,
  projections: FrameSource,
  what: string,
): Promise<FrameSource> {
  const besideSinogram = projections.height === 1 && stack.frames === 1;
  const source = besideSinogram ? await rowsAsFrames(stack) : stack;
  if (source.width !== projections.width || source.height !== projections.height) {
    throw new InputError(
      `The ${what} in ${stack.name} are ${stack.width} x ${stack.height} pixels, ` +
        `but the projections are ${projections.width} x ${projections.height}.`,
      { field: what },
    );
  }
  return source;
}

function joined(series: readonly FlatSeries[]): FileStack {
  const stacks = series.map(({ stack }) => stack);
  return FileStack.join(stacks[0].name, stacks);
}

/** Another scan gives its own darks or flats; anything else gives its images. */
async function openNamed(
  context: ReadContext,
  name: string,
  what: 'darks' | 'flats',
): Promise<FileStack> {
  const parts = await openStack(context, name, 'scan');
  const flats = parts.flats.length > 0 ? joined(parts.flats) : undefined;
  const own = what === 'darks' ? parts.darks : flats;
  const stack = own ?? (parts.darks || flats ? undefined : parts.projections);
  if (!stack) throw new InputError(`${name} holds no ${what}.`, { field: what });
  return stack;
}

/** The level of the open beam in a scan without flats. */
async function guessOpenBeam(
  context: ReadContext,
  input: string,
  projections: FrameSource,
): Promise<number> {
  const frames = upTo(projections.height === 1 ? projections.frames : 1);
  const samples = thinned(await readSamples(projections, frames, upTo(projections.height)));
  const level = quantileOfSorted(samples.filter(Number.isFinite).sort(), OPEN_BEAM_QUANTILE);
  if (!(level > BRIGHTEST_TRANSMISSION)) return 1;
  context.notice(
    `${input} has no flats: taking its brightest parts, ${Math.round(level)} counts, as the open ` +
      'beam. Give --flats to set it.',
  );
  return level;
}

export async function resolveReferences(
  context: ReadContext,
  params: ScanParams,
  parts: ScanParts,
  projections: FrameSource,
): Promise<Scan> {
  const constant = (value: number): FrameSource =>
    constantSource(value, projections.height, projections.width);
  const given = async (value: string | number, what: 'darks' | 'flats'): Promise<FrameSource> =>
    typeof value === 'number'
      ? constant(value)
      : fitted(await openNamed(context, value, what), projections, what);
  const withFlat = (darks: FrameSource, flat: FrameSource): Scan => ({
    projections,
    darks,
    flats: [flat],
    flatPositions: new Float32Array(projections.frames),
  });

  if (!params.log && params.flats === undefined) {
    if (params.darks !== undefined) throw new InputError('With --no-log, --darks needs --flats.');
    if (parts.flats.length > 0) {
      context.notice(`With --no-log, the darks and flats in ${params.input} are not used.`);
    }
    return withFlat(constant(0), constant(1));
  }
  const darkLevel = typeof params.darks === 'number' ? params.darks : 0;
  if (typeof params.flats === 'number' && params.flats <= darkLevel) {
    throw new InputError(`--flats ${params.flats} must be above the dark level, ${darkLevel}.`);
  }

  let darks = constant(0);
  if (params.darks !== undefined) darks = await given(params.darks, 'darks');
  else if (parts.darks) darks = await fitted(parts.darks, projections, 'darks');

  if (params.flats !== undefined) return withFlat(darks, await given(params.flats, 'flats'));
  if (parts.flats.length === 0) {
    return withFlat(darks, constant(await guessOpenBeam(context, params.input, projections)));
  }
  const times = [...new Set(parts.flats.map(({ after }) => after))].sort((a, b) => a - b);
  if (params.flatMode === 'mean') {
    return withFlat(darks, await fitted(joined(parts.flats), projections, 'flats'));
  }
  const flats: FrameSource[] = [];
  for (const time of times) {
    const series = parts.flats.filter(({ after }) => after === time);
    flats.push(await fitted(joined(series), projections, 'flats'));
  }
  return { projections, darks, flats, flatPositions: flatPositions(times, projections.frames) };
}
