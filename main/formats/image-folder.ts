// Chooses the images in a folder, which may also hold masks, previews, logs and earlier results.
import { basename, extname, join } from 'node:path';
import { InputError } from '../common/errors.js';
import { HDF5_NAME } from '../common/file-names.js';
import { allFinished } from '../common/pool.js';
import { naturalOrder } from '../io/folder.js';
import { HeaderReader } from '../io/header-reader.js';
import { listNames } from '../system/byte-names.js';
import { isTransient, naming } from '../system/file-errors.js';
import { compressionOf, unpackStart } from './pages/decompress.js';
import { examine, formatOf, startOf, type Format } from './table.js';

/** What a folder is opened as. */
export type Use = 'scan' | 'frames';

/** Files with these endings are taken without a look inside, and before any others. */
const USUAL: Record<Use, RegExp> = {
  scan: /\.tiff?$/i,
  frames: /\.(tiff?|cbf|edf)(\.gz|\.bz2)?$/i,
};
const PICTURE = /\.(png|jpe?g)$/i;
/** Names of what lies beside a measurement. */
const COMPANION =
  /(^|[^a-z])(masks?|background|preview|volume|aligned|(dark|flat|white)s?(fields?)?)([^a-z]|$)/i;
/** Those of them that are never part of it. */
const NOT_MEASURED = /(^|[^a-z])(masks?|preview)([^a-z]|$)/i;
/** Pictures beside a detector's files are taken to be previews of them. */
const PREFERENCE: readonly Format['holds'][] = ['detector frames', 'pictures', 'arrays'];
/** A run that was cut off may have left a file empty, so one is not enough to judge by. */
const FILES_TRIED = 3;
/** A block of bzip2 is at most 900 kB. */
const PACKED_START_BYTES = 2 ** 20;

export class NoImages extends InputError {}

/** The files with one ending. */
interface Group {
  readonly paths: string[];
  readonly ending: string;
  readonly holds: Format['holds'];
  /** How many are not companions. */
  readonly measured: number;
}

export interface ImageFolder {
  /** In the order of their names. */
  readonly paths: readonly string[];
  /** Images of other kinds whose names call them a mask, a dark or the like. */
  readonly companions: readonly string[];
  /** Say which images were left out, and which may not belong. */
  readonly notices: readonly string[];
}

/** Some detectors count their frames in the ending, as in `lysozyme.0001`. */
function endingOf(name: string, use: Use): string {
  if (USUAL[use].test(name)) return 'usual';
  if (PICTURE.test(name)) return '.png or .jpg';
  const ending = /(\.[^.]*)?(\.gz|\.bz2)?$/.exec(name.toLowerCase())?.[0] ?? '';
  return ending.replace(/^\.\d+(?=\.|$)/, '.NNN');
}

/** Undefined for a file that holds no images of its own, or cannot be read. */
async function imagesIn(path: string): Promise<Format['holds'] | undefined> {
  const holds = examine(path, async (format, reader) => {
    const compression = format ? undefined : compressionOf(await startOf(reader));
    if (!compression) return format?.holds;
    const packed = await reader.bytes(0, Math.min(reader.size, PACKED_START_BYTES));
    return (await formatOf(HeaderReader.of(path, unpackStart(packed, compression))))?.holds;
  });
  const found = await holds.catch((error: unknown) => {
    if (isTransient(error)) throw error;
    return undefined;
  });
  return found && PREFERENCE.includes(found) ? found : undefined;
}

function measuredIn(paths: readonly string[]): number {
  return paths.filter((path) => !COMPANION.test(basename(path))).length;
}

async function groupOf(ending: string, all: readonly string[]): Promise<Group | undefined> {
  const group = (paths: string[], holds: Group['holds']): Group => ({
    paths,
    ending,
    holds,
    measured: measuredIn(paths),
  });
  if (ending === 'usual') return group([...all], 'detector frames');
  // A numbered file stays even if it is damaged, so that it is reported and not passed over.
  const numbered = all.filter((path) => /\d/.test(basename(path)));
  const others = all.filter((path) => !/\d/.test(basename(path)));
  const [ofNumbered, ofOthers] = [numbered.slice(0, FILES_TRIED), others].map((paths) =>
    allFinished(paths.map(imagesIn)),
  );
  const found = { numbered: await ofNumbered, others: await ofOthers };
  const holds = [...found.numbered, ...found.others].find(Boolean);
  const images = new Set([
    ...(found.numbered.some(Boolean) ? numbered : []),
    ...others.filter((_, place) => found.others[place]),
  ]);
  return (
    holds &&
    group(
      all.filter((path) => images.has(path)),
      holds,
    )
  );
}

function described({ paths, ending }: Group): string {
  if (paths.length === 1) return basename(paths[0]);
  const kind = ending === 'usual' ? extname(paths[0]) : ending;
  return `${paths.length} files ${kind === '' ? 'without an ending' : `ending in ${kind}`}`;
}

/** Whether a group has no more than one image of its own, such as a snapshot or a sum. */
async function isStray({ paths, measured }: Group): Promise<boolean> {
  const path = paths.find((candidate) => !COMPANION.test(basename(candidate)));
  if (measured > 1 || path === undefined) return measured === 0;
  const query = { channel: 0, wantsMask: false };
  const described = await examine(path, (format, reader) =>
    format?.holds === 'detector frames' ? format.describe?.(reader, query) : undefined,
  );
  return described?.frames.length === 1;
}

async function choose(folder: string, groups: readonly Group[]): Promise<Group> {
  const usual = groups.find(({ ending }) => ending === 'usual');
  const isSeries = ({ holds, measured }: Group): boolean =>
    holds === 'detector frames' && measured > 1;
  const hasRival = groups.some((group) => group !== usual && isSeries(group));
  if (usual && !(hasRival && (await isStray(usual)))) return usual;

  const measured = groups.filter((group) => group.measured > 0);
  const candidates = measured.length > 0 ? measured : groups;
  const best = PREFERENCE.find((kind) => candidates.some(({ holds }) => holds === kind));
  const alike = candidates.filter(({ holds }) => holds === best);
  const series = alike.filter((group) => group.measured > 1);
  const [chosen, ...rivals] = series.length > 0 ? series : alike;
  if (rivals.length === 0) return chosen;
  throw new InputError(
    `${folder} holds several kinds of images: ${[chosen, ...rivals].map(described).join(', and ')}. ` +
      'Move one kind into a folder of its own.',
  );
}

function named(paths: readonly string[]): string {
  return paths.length > 1 ? `${paths[0]} and ${paths.length - 1} more` : paths[0];
}

/** The files of a series without its mask or preview. A scan knows its darks and flats itself. */
function withoutCompanions({ paths, measured }: Group, use: Use): Omit<ImageFolder, 'companions'> {
  const matching = (pattern: RegExp): string[] =>
    paths.filter((path) => pattern.test(basename(path)));
  const strays = matching(NOT_MEASURED);
  // If most files are so named, that is the name of the sample.
  if (measured < 2 || strays.length > measured) return { paths, notices: [] };
  const doubtful =
    use === 'scan' ? [] : matching(COMPANION).filter((path) => !strays.includes(path));
  const notices: string[] = [];
  if (strays.length > 0)
    notices.push(`Left out, as named like a mask or a preview: ${named(strays)}.`);
  if (doubtful.length > 0) {
    notices.push(
      `Taken as frames, although named like darks, flats or backgrounds: ${named(doubtful)}. ` +
        'Name only the files of the frames to leave them out.',
    );
  }
  return { paths: paths.filter((path) => !strays.includes(path)), notices };
}

/** Hidden files and subfolders do not count. HDF5 files must be named, as they link to each other. */
export async function listImages(
  folder: string,
  use: Use,
  sift = (paths: string[]): Promise<string[]> => Promise.resolve(paths),
): Promise<ImageFolder> {
  const names = await naming('read', folder, listNames(folder));
  const byEnding = new Map<string, string[]>();
  for (const name of names.filter((entry) => !entry.startsWith('.')).sort(naturalOrder)) {
    const ending = endingOf(name, use);
    if (!byEnding.has(ending)) byEnding.set(ending, []);
    byEnding.get(ending)?.push(join(folder, name));
  }
  const groups: Group[] = [];
  for (const [ending, paths] of byEnding) {
    const found = await groupOf(ending, paths);
    const kept = found ? await sift(found.paths) : [];
    if (found && kept.length > 0)
      groups.push({ ...found, paths: kept, measured: measuredIn(kept) });
  }
  if (groups.length === 0) {
    const hint = names.some((name) => HDF5_NAME.test(name)) ? ' Name an HDF5 file itself.' : '';
    throw new NoImages(
      `${folder} holds no TIFF, CBF, EDF, SMV, mar345, FITS, NumPy, PNG or JPEG files.${hint}`,
    );
  }

  const chosen = await choose(folder, groups);
  const { paths, notices } = withoutCompanions(chosen, use);
  const others = groups.filter((group) => group !== chosen && group.holds !== 'pictures');
  const leftOut = others.filter(({ measured }) => measured > 0).map(described);
  const choice = `${folder} holds several kinds of images. Used: ${described(chosen)}. Left out: ${leftOut.join(', and ')}.`;
  const companions = chosen.ending === 'usual' ? [] : others.flatMap((group) => group.paths);
  return {
    paths,
    companions: companions.filter((path) => COMPANION.test(basename(path))),
    notices: leftOut.length > 0 ? [choice, ...notices] : notices,
  };
}
