// Finds the frames of a detector's HDF5 file, through its links and virtual datasets.
import { existsSync } from 'node:fs';
import { InputError } from '../../../gpu/core/errors.js';
import { indicesOf, upTo } from '../../../gpu/core/numbers.js';
import type { StoredFrame } from '../file-stack.js';
import { naturalOrder } from '../folder.js';
import { checkCount, checkSides, MAX_FRAMES } from '../limits.js';
import { describeDataset, type DatasetInfo } from './dataset.js';
import { Hdf5Node, linkedFile, MissingLink, walk } from './node.js';
import { storedType } from './raw-values.js';
import { locateFrames } from './stack.js';
import { framesIn, readMappings, type Mapping } from './virtual.js';

const NUMBERED_DATA = /^data_\d+$/;
const NOT_FRAMES = /mask|flat|dark|white|background|lookup|table|trim/i;
const MAX_NESTING = 4;

/** Every frame that a file announces, in order. One that does not exist is undefined. */
export interface FrameList {
  readonly frames: readonly (StoredFrame | undefined)[];
  /** Those that hold the frames. */
  readonly datasets: readonly DatasetInfo[];
  readonly missingFiles: readonly string[];
}

function isImages(node: Hdf5Node | undefined): node is Hdf5Node {
  return (
    node !== undefined && storedType(node) !== undefined && (node.dataset?.shape?.length ?? 0) >= 2
  );
}

function missingFrames(count: number): undefined[] {
  return Array<undefined>(count).fill(undefined);
}

export class FrameFinder {
  private readonly known = new Map<string, Promise<FrameList>>();

  constructor(private readonly channel: number) {}

  /** `node` is a dataset, a group of numbered links, or an entry. */
  async framesOf(node: Hdf5Node): Promise<FrameList> {
    if (node.dataset) return this.ofDataset(node, 0);
    const data = node.findIfSound('data');
    const group = data && !data.dataset ? data : node;
    const links = group.keys().filter((key) => NUMBERED_DATA.test(key));
    const signal = group.attribute('signal') ?? 'data';
    const named = [signal, 'data'].filter((key) => !links.includes(key));
    const stack = named.map((key) => group.findIfSound(key)).find(isImages);
    if (stack) return this.ofDataset(stack, 0);
    if (links.length > 0) return this.ofLinks(group, links);
    // This names the file that a link to the frames lacks.
    for (const key of named) group.find(key);
    return this.ofDataset(this.search(node), 0);
  }

  private search(entry: Hdf5Node): Hdf5Node {
    const usual = entry.findIfSound('instrument/detector/data');
    if (isImages(usual)) return usual;
    const all = [...walk(entry)].filter(isImages);
    const found = all.length === 1 ? all : all.filter(({ path }) => !NOT_FRAMES.test(path));
    if (found.length === 1) return found[0];
    if (found.length === 0) throw new InputError(`${entry.name} holds no detector frames.`);
    const paths = found.slice(0, 5).map(({ path }) => path);
    throw new InputError(
      `${entry.file} holds several sets of images (${paths.join(', ')}). ` +
        `Name one, as in ${found[0].name}.`,
    );
  }

  /** A missing file is taken to be as long as the others, so that later frames keep their numbers. */
  private async ofLinks(group: Hdf5Node, keys: readonly string[]): Promise<FrameList> {
    const parts: (FrameList | MissingLink)[] = [];
    for (const key of keys.toSorted(naturalOrder)) {
      const node = orMissing(() => group.require(key));
      parts.push(node instanceof MissingLink ? node : await this.ofDataset(node, 0));
    }
    const found = parts.filter((part): part is FrameList => !(part instanceof MissingLink));
    const usual = Math.max(...found.map(({ frames }) => frames.length), 0);
    return {
      frames: parts.flatMap((part) =>
        part instanceof MissingLink ? missingFrames(usual) : part.frames,
      ),
      datasets: found.flatMap(({ datasets }) => datasets),
      missingFiles: parts.flatMap((part) =>
        part instanceof MissingLink ? [part.file] : part.missingFiles,
      ),
    };
  }

  private ofDataset(node: Hdf5Node, depth: number): Promise<FrameList> {
    if (depth > MAX_NESTING)
      throw new InputError(`The virtual datasets at ${node.name} form a loop.`);
    const key = `${node.name} ${depth}`;
    const list = this.known.get(key) ?? this.list(node, depth);
    this.known.set(key, list);
    return list;
  }

  private async list(node: Hdf5Node, depth: number): Promise<FrameList> {
    const shape = node.dataset?.shape ?? [];
    if (shape.length > 2 && shape[0] === 0) return { frames: [], datasets: [], missingFiles: [] };
    if (shape.length > 2) checkCount(node.name, shape[0], 'frames', MAX_FRAMES);
    const mappings =
      node.dataset?.metadata.virtual_sources && (await readMappings(node.file, node.address));
    const mapped = mappings && (await this.ofMappings(node, mappings, depth));
    if (mapped) return mapped;
    const dataset = describeDataset(node, this.channel);
    checkSides(node.name, dataset.height, dataset.width);
    const frames = indicesOf(upTo(dataset.frames)).map(await locateFrames(dataset));
    return { frames, datasets: [dataset], missingFiles: [] };
  }

  /** Undefined unless every source supplies whole frames. */
  private async ofMappings(
    node: Hdf5Node,
    mappings: readonly Mapping[],
    depth: number,
  ): Promise<FrameList | undefined> {
    const shape = node.dataset?.shape ?? [];
    const frames: (StoredFrame | undefined)[] = missingFrames(shape.length === 2 ? 1 : shape[0]);
    const datasets = new Set<DatasetInfo>();
    const missingFiles: string[] = [];
    for (const mapping of mappings) {
      const targets = framesIn(mapping.target, shape);
      // A percent sign makes the name a pattern.
      if (!targets || `${mapping.file}${mapping.path}`.includes('%')) return undefined;
      const source = sourceOf(node, mapping);
      if (source instanceof MissingLink) {
        missingFiles.push(source.file);
        continue;
      }
      const sourceShape = source.dataset?.shape ?? [];
      const indices = framesIn(mapping.source, sourceShape);
      const frameShape = (whole: readonly number[]): string =>
        whole.slice(whole.length === 2 ? 0 : 1).join();
      if (!indices || frameShape(sourceShape) !== frameShape(shape)) return undefined;
      const list = await this.ofDataset(source, depth + 1);
      targets.forEach((target, place) => (frames[target] = list.frames[indices[place]]));
      for (const dataset of list.datasets) datasets.add(dataset);
      missingFiles.push(...list.missingFiles);
    }
    return { frames, datasets: [...datasets], missingFiles };
  }
}

function orMissing(find: () => Hdf5Node): Hdf5Node | MissingLink {
  try {
    return find();
  } catch (error) {
    if (error instanceof MissingLink) return error;
    throw error;
  }
}

function sourceOf(node: Hdf5Node, mapping: Mapping): Hdf5Node | MissingLink {
  const file = mapping.file === '.' ? node.file : linkedFile(node.file, mapping.file);
  if (!existsSync(file)) return new MissingLink(node.name, file);
  return orMissing(() => Hdf5Node.root(file).require(mapping.path));
}
