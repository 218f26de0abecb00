// A folder of images as a scan.
import { basename } from 'node:path';
import { InputError } from '../../common/errors.js';
import type { Fact } from '../../common/fact.js';
import { indicesOf, upTo } from '../../common/numbers.js';
import { naturalOrder } from '../../io/folder.js';
import { bareImages } from '../bare-images.js';
import type { FileStack } from '../file-stack.js';
import { readList } from '../lists.js';
import type { ReadContext } from '../read-context.js';
import type { FlatSeries, ScanParts } from '../scan-parts.js';
import { findReferenceFiles, findScanFiles, type ScanFiles } from './find-files.js';
import { doubtAbout, numberingOf, placesOf, runningNumber } from './numbering.js';
import { ESRF_DARK } from './roles.js';

/** The places that the projections may have in a list that counts the references too. */
function ordersOf(
  projections: readonly string[],
  { darks, flats, flatsAfter }: ScanFiles,
): number[][] {
  const all = [...darks, ...flats, ...projections];
  const placesIn = (sorted: readonly string[]): number[] => {
    const places = new Map(sorted.map((path, place) => [path, place]));
    return projections.map((path) => places.get(path) ?? NaN);
  };
  const references = darks.length + flats.length;
  const leading = [
    references - flatsAfter.length,
    references,
    0,
    darks.length,
    flats.length,
    darks.length + flats.length / 2,
    references / 2,
  ];
  return [
    ...leading
      .filter(Number.isInteger)
      .map((start) => indicesOf({ start, end: start + projections.length })),
    placesIn(all.toSorted((a, b) => runningNumber(a) - runningNumber(b))),
    placesIn(all.toSorted(naturalOrder)),
  ];
}

/** The lists in the folder that can be read. */
async function listsIn(
  context: ReadContext,
  paths: readonly string[],
): Promise<ScanParts['lists']> {
  const lists: { name: string; values: readonly number[] }[] = [];
  for (const name of paths) {
    try {
      lists.push({ name, values: (await readList(context, name, 'angles')).values });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      lists.push({ name, values: [] });
    }
  }
  return lists;
}

function tellOfDarks(context: ReadContext, { darks, unused }: ScanFiles): void {
  const summed = darks.length === 0 && unused.find((path) => ESRF_DARK.test(basename(path)));
  if (summed) {
    context.notice(
      `${summed} is not used, since it may be a sum of darks. --darks gives their mean.`,
    );
  }
}

function rolesFact({ darks, flats, elsewhere }: ScanFiles): Fact['source'] | undefined {
  if (elsewhere.length > 0) return `the names of ${elsewhere.join(', ')}`;
  return darks.length + flats.length > 0 ? 'the names of the files' : undefined;
}

/** `isReference` tells that the folder is given as flats or darks, and so need hold no projections. */
export async function folderParts(
  context: ReadContext,
  folder: string,
  isReference: boolean,
): Promise<ScanParts> {
  let files = await (isReference ? findReferenceFiles : findScanFiles)(folder);
  // Images that are all named alike are a series, whatever the name.
  if (files.projections.length === 0 && (files.darks.length === 0 || files.flats.length === 0)) {
    files = await findReferenceFiles(folder);
  }
  const { darks, flats, flatsAfter, strangers, unused } = files;
  for (const notice of files.notices) context.notice(notice);
  context.addInputs([...files.projections, ...darks, ...flats, ...unused]);
  tellOfDarks(context, files);

  const isStranger = new Set(strangers);
  const series = files.projections.filter((path) => !isStranger.has(path));
  const numbering = series.length > 1 && !isReference ? numberingOf(series) : { paths: series };
  const doubt = series.length > 1 && !isReference && doubtAbout(numbering);
  if (doubt)
    context.notice(
      `The ${series.length} files in ${folder} are taken as one series, but ${doubt}.`,
    );
  const next = numbering.paths[Symbol.iterator]();
  const paths = files.projections.map((path) =>
    isStranger.has(path) ? path : (next.next().value as string),
  );
  const open = async (chosen: readonly string[]): Promise<FileStack | undefined> =>
    chosen.length > 0 ? (await bareImages(context, folder, chosen)).projections : undefined;
  const images = paths.length > 0 ? await bareImages(context, folder, paths) : undefined;
  const count = images?.projections.frames ?? 0;

  const flatSeries: FlatSeries[] = [];
  const before = flats.filter((path) => !flatsAfter.includes(path));
  for (const [after, chosen] of [
    [0, before],
    [count, flatsAfter],
  ] as const) {
    const stack = await open(chosen);
    if (stack) flatSeries.push({ stack, after });
  }
  const parts = {
    ...images,
    darks: await open(darks),
    flats: flatSeries,
    isBare: true,
    rolesFrom: rolesFact(files),
    isGathered: files.elsewhere.length > 0,
    lists: await listsIn(context, files.lists),
  };
  // Names say nothing of the frames in a file that has several.
  if (count !== paths.length || count < 2) return parts;
  const taken = new Set([...darks, ...flats, ...strangers].map(runningNumber));
  const isShared = !numbering.numbers?.some((number) => taken.has(number));
  return {
    ...parts,
    series: {
      names: paths.map((path) => basename(path)),
      strangers: indicesOf(upTo(count)).filter((frame) => isStranger.has(paths[frame])),
      places: numbering.numbers && placesOf(numbering.numbers, isShared ? taken : new Set()),
      angles: numbering.angles,
      allFiles: count + darks.length + flats.length,
      orders: ordersOf(paths, files),
    },
  };
}
