// Finds the files of a scan in a folder, below it, and beside it.
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../common/errors.js';
import { naturalOrder } from '../../io/folder.js';
import { listNames } from '../../system/byte-names.js';
import { isFolder } from '../../system/paths.js';
import { listImages, NoImages } from '../image-folder.js';
import {
  isTakenAfter,
  referencesAmong,
  roleBeside,
  rolesAmong,
  wordsOf,
  type FolderRoles,
} from './roles.js';

const PROJECTIONS = /(^| )(tomo|proj|projections?|radios?|radiographs?|raw|ct|data|sample)( |$)/;
const RESULTS = /(^| )(rec|recon|reconstruction|reconstructed|volume|slices|sweep|deg)s?( |$)/;
const ANGLE_LIST =
  /^(?!\.)(.*(angle|theta|tilt).*\.(txt|csv|dat|lst|list|npy)|.*\.(angles|tlt|rawtlt))$/i;
/** How many folders down the images may lie. */
const DEEPEST = 2;
/** A folder with more subfolders than this is no one scan's. */
const MOST_SUBFOLDERS = 32;

export interface ScanFiles extends FolderRoles {
  /** Lists that may hold the angles. */
  readonly lists: readonly string[];
  /** The other folders that flats and darks come from. */
  readonly elsewhere: readonly string[];
  readonly notices: readonly string[];
}

interface Images {
  readonly folder: string;
  readonly paths: readonly string[];
  readonly notices: readonly string[];
}

async function namesIn(folder: string): Promise<string[]> {
  const names = await listNames(folder).catch(() => []);
  return names.filter((name) => !name.startsWith('.')).sort(naturalOrder);
}

async function subfolders(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const found = entries
    .filter((entry) => !entry.name.startsWith('.') && !entry.isFile())
    .map(({ name }) => join(folder, name))
    .filter(isFolder);
  return found.length > MOST_SUBFOLDERS ? [] : found.sort(naturalOrder);
}

async function ownImages(folder: string): Promise<Images> {
  const { paths, companions, notices } = await listImages(folder, 'scan');
  const { darks, flats } = referencesAmong(companions);
  return { folder, paths: [...paths, ...darks, ...flats], notices };
}

function unlessEmpty(error: unknown): undefined {
  if (!(error instanceof NoImages)) throw error;
}

/** The folders with images, at or below one. */
async function imagesBelow(folder: string, depth: number): Promise<Images[]> {
  const own = await ownImages(folder).catch(unlessEmpty);
  if (own || depth === 0) return own ? [own] : [];
  const found: Images[] = [];
  for (const inner of await subfolders(folder))
    found.push(...(await imagesBelow(inner, depth - 1)));
  return found;
}

function folderWords(folder: string): string {
  return wordsOf(`${basename(resolve(folder))}.dir`);
}

/** Of a folder's subfolders, those that are named as neither references nor results. */
function candidatesAmong(folders: readonly string[]): string[] {
  const plain = folders.filter((folder) => !RESULTS.test(folderWords(folder)));
  const isReference = (folder: string): boolean =>
    ['', ...plain.map(folderWords)].some(
      (other) => other !== folderWords(folder) && roleBeside(folderWords(folder), other),
    );
  const others = plain.filter((folder) => !isReference(folder));
  const named = others.filter((folder) => PROJECTIONS.test(folderWords(folder)));
  return named.length > 0 ? named : others;
}

/** The projections of a folder that has none of its own. */
async function projectionsBelow(folder: string, depth: number): Promise<Images | undefined> {
  const found: Images[] = [];
  for (const inner of depth > 0 ? candidatesAmong(await subfolders(folder)) : []) {
    const images =
      (await ownImages(inner).catch(unlessEmpty)) ?? (await projectionsBelow(inner, depth - 1));
    if (images) found.push(images);
  }
  if (found.length <= 1) return found.at(0);
  const names = found.map((images) => images.folder).join(', ');
  throw new InputError(`${folder} holds several scans (${names}). Name one of them.`);
}

/** Where the references of some projections may be: below them, and beside the way down to them. */
async function neighboursOf(projections: string, input: string): Promise<string[]> {
  const near = await subfolders(projections);
  for (let folder = resolve(projections); folder !== resolve(input); folder = dirname(folder)) {
    near.push(...(await subfolders(dirname(folder))).filter((other) => other !== folder));
  }
  if (projections !== input) return near;
  // Beside the input they are its own only if no other scan is there.
  const siblings = await subfolders(dirname(resolve(input)));
  const scans = candidatesAmong(siblings);
  const isAlone = scans.length === 1 && scans[0] === resolve(input);
  return isAlone ? [...near, ...siblings.filter((other) => other !== scans[0])] : near;
}

async function withNeighbours(
  own: ScanFiles,
  projections: string,
  input: string,
): Promise<ScanFiles> {
  const found = { darks: [] as string[], flats: [] as string[] };
  const [flatsAfter, elsewhere] = [[...own.flatsAfter], [] as string[]];
  const sample = folderWords(projections);
  for (const neighbour of await neighboursOf(projections, input)) {
    const role = roleBeside(folderWords(neighbour), sample);
    if (!role || own[role].length > 0) continue;
    for (const { folder, paths } of await imagesBelow(neighbour, 1)) {
      found[role].push(...paths);
      elsewhere.push(folder);
      const isAfter = (words: string): boolean => role === 'flats' && isTakenAfter(words, sample);
      const isLate = [neighbour, folder].map(folderWords).some(isAfter);
      flatsAfter.push(...paths.filter((path) => isLate || isAfter(wordsOf(basename(path)))));
    }
  }
  const [darks, flats] = [
    [...own.darks, ...found.darks],
    [...own.flats, ...found.flats],
  ];
  return { ...own, darks, flats, flatsAfter, elsewhere };
}

export async function findScanFiles(input: string): Promise<ScanFiles> {
  const own = await ownImages(input).catch(async (error: unknown) => {
    const below = error instanceof NoImages && (await projectionsBelow(input, DEEPEST));
    if (!below) throw error;
    return below;
  });
  const lists: string[] = [];
  for (const folder of new Set([own.folder, input])) {
    const names = (await namesIn(folder)).filter((name) => ANGLE_LIST.test(name));
    lists.push(...names.map((name) => join(folder, name)));
  }
  const files = { ...rolesAmong(own.paths), lists, elsewhere: [], notices: own.notices };
  return files.projections.length > 1 ? withNeighbours(files, own.folder, input) : files;
}

/** For a folder that is given as flats or darks: those that are so named, or else all its images. */
export async function findReferenceFiles(folder: string): Promise<ScanFiles> {
  const { paths, notices } = await ownImages(folder);
  const roles = rolesAmong(paths);
  const hasNamed = roles.darks.length + roles.flats.length > 0;
  const isMixed =
    hasNamed &&
    (roles.projections.length > 0 || (roles.darks.length > 0 && roles.flats.length > 0));
  const bare = {
    projections: [...paths],
    strangers: [],
    darks: [],
    flats: [],
    flatsAfter: [],
    unused: [],
  };
  return { ...(isMixed ? roles : bare), lists: [], elsewhere: [], notices };
}

/** All the images of a folder that a scan is read from. */
export async function scanFilesIn(folder: string): Promise<{ paths: string[] }> {
  const { projections, darks, flats, unused } = await findScanFiles(folder);
  return { paths: [...projections, ...darks, ...flats, ...unused] };
}
