// The steps of opening a scan one by one, from before a plan took them together.
import type { Scan } from '../../gpu/tomo/recipe.js';
import {
  arraySource,
  constantSource,
  readSamples,
  type FrameSource,
} from '../common/frame-source.js';
import { indicesOf, sumOf, upTo } from '../common/numbers.js';
import { FileStack } from '../formats/file-stack.js';
import { countUnwritten } from '../formats/hdf5/stack.js';
import { readList } from '../formats/lists.js';
import type { ReadContext } from '../formats/read-context.js';
import type { ScanParts } from '../formats/scan-parts.js';
import { concatenated } from '../formats/stack-views.js';
import { isInterval, parseInterval } from '../jobs/fields.js';
import { checkShifts, evenlySpaced, perProjection, toRadians } from '../jobs/tomography/angles.js';
import type { ScanParams } from '../jobs/tomography/fields.js';
import { fitted } from '../jobs/tomography/plan/arrange.js';
import { refuseNearlyEmpty } from '../jobs/tomography/plan/bad-projections.js';
import { noFlatsNotice, openBeamOf } from '../jobs/tomography/plan/values.js';
import { flatPositions, openReferences } from '../jobs/tomography/references.js';

/** A single image as a stack of its rows. */
export async function rowsAsFrames(image: FrameSource): Promise<FrameSource> {
  const { width, height, type } = image;
  const samples = await readSamples(image, upTo(1), upTo(height));
  return arraySource({ frames: height, height: 1, width, type }, samples);
}

export async function resolveReferences(
  context: ReadContext,
  params: ScanParams,
  parts: ScanParts,
  projections: FrameSource,
): Promise<Scan> {
  const { darks = 0, flats } = await openReferences(context, params, parts);
  const sourceOf = (given: FileStack | number, what: 'darks' | 'flats'): FrameSource =>
    typeof given === 'number'
      ? constantSource(given, projections.height, projections.width)
      : fitted(given, projections, what);
  let series: { stack: FileStack | number; after: number }[];
  if (typeof flats === 'number') {
    series = [{ stack: flats, after: 0 }];
  } else if (flats.length === 0) {
    const level = await openBeamOf(projections);
    if (level !== 1) context.notice(noFlatsNotice(params.input, level));
    series = [{ stack: level, after: 0 }];
  } else {
    const timeOf = ({ after }: { after: number }): number =>
      params.flatMode === 'mean' ? 0 : after;
    const times = [...new Set(flats.map(timeOf))].sort((a, b) => a - b);
    series = times.map((after) => {
      const own = flats.filter((flat) => timeOf(flat) === after);
      return { stack: concatenated(own.map(({ stack }) => stack)), after };
    });
  }
  return {
    projections,
    darks: sourceOf(darks, 'darks'),
    flats: series.map(({ stack }) => sourceOf(stack, 'flats')),
    flatPositions: flatPositions(
      series.map(({ after }) => after),
      projections.frames,
    ),
  };
}

/** The angle of each of `count` projections, in radians. */
export async function resolveAngles(
  context: ReadContext,
  params: ScanParams,
  parts: ScanParts,
  count: number,
): Promise<number[]> {
  let { angles } = params;
  if (angles === undefined && !parts.angles?.values.length) {
    angles = params.halfAcquisition ? '0:360' : '0:180';
    context.notice(`${params.input} has no angles: taking ${angles} degrees, both ends included.`);
  }
  if (angles !== undefined && isInterval(angles)) {
    return evenlySpaced(parseInterval(angles), indicesOf(upTo(count)), angles);
  }
  const name = angles ?? `The angle list of ${params.input}`;
  const list = angles === undefined ? parts.angles : await readList(context, angles, 'angles');
  return toRadians(
    context,
    perProjection(list?.values ?? [], parts, count, name),
    list?.units,
    name,
  );
}

/** How far the axis has moved in each projection, in detector columns. */
export async function readShifts(
  context: ReadContext,
  name: string,
  parts: ScanParts,
  { frames, width }: { frames: number; width: number },
): Promise<number[]> {
  const shifts = perProjection(
    (await readList(context, name, 'shifts')).values,
    parts,
    frames,
    name,
  );
  checkShifts(shifts, width, name);
  return shifts;
}

/**
 * Why a scan is incomplete, if it is. An aborted one has room for frames that never came, and
 * HDF5 gives zeros for those without a word. One that has next to nothing is refused.
 */
export async function gapIn(
  { projections, darks, flats }: Scan,
  input: string,
): Promise<string | undefined> {
  const sources = [projections, darks, ...flats];
  const counts: number[] = [];
  for (const source of sources) counts.push(await countUnwritten(source));
  refuseNearlyEmpty(input, projections.frames, counts[0]);
  if (sumOf(counts) === 0) return undefined;
  const frames = sumOf(sources.map((source) => (source instanceof FileStack ? source.frames : 0)));
  return `The scan is incomplete: ${sumOf(counts)} of the ${frames} frames of ${input} were never written, and count as blank.`;
}
