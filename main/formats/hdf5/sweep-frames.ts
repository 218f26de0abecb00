// Finds the frames of a detector's HDF5 file, through its links and virtual datasets.
import { InputError } from '../../common/errors.js';
import { checkFrames, checkSides } from '../../common/limits.js';
import { sumOf } from '../../common/numbers.js';
import { naturalOrder } from '../../io/folder.js';
import type { Mesh, StoredFrame } from '../frame-file.js';
import { describeDataset, type DatasetInfo } from './dataset.js';
import { noticeOfMoved } from './linked-file.js';
import { locateFrames } from './locate-frames.js';
import { meshOf } from './mesh.js';
import { MissingLink, walk, type Hdf5Node } from './node.js';
import { storedType } from './raw-values.js';
import { framesIn, type Mapping } from './virtual.js';
import { isVirtual, loopAt, MAX_NESTING, shapeOf, sourceOf, virtualOf } from './virtual-dataset.js';
import { writtenFrames } from './written-frames.js';

const NUMBERED_DATA = /^data_\d+$/;
const NOT_FRAMES = /mask|flat|dark|white|background|lookup|table|trim/i;

/** Every frame that a file announces, in order. One that does not exist is undefined. */
export interface FrameList {
  readonly frames: readonly (StoredFrame | undefined)[];
  /** Those that hold the frames. */
  readonly datasets: readonly DatasetInfo[];
  readonly missingFiles: readonly string[];
  readonly mesh?: Mesh;
}

export class NoFrames extends InputError {}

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

  /** The frames of all the stored datasets that have been listed. */
  private listed = 0;

  constructor(
    private readonly channel: number,
    private readonly mostFrames = Infinity,
    private readonly wantsMesh?: boolean,
  ) {}

  /** `node` is a dataset, a group of numbered links, or an entry. */
  async framesOf(node: Hdf5Node): Promise<FrameList> {
    if (node.dataset) return this.ofImages(node.parent, node);
    // CXI numbers its groups.
    const data = node.findIfSound('data') ?? node.findIfSound('data_1');
    const group = data && !data.dataset ? data : node;
    const links = group.keys().filter((key) => NUMBERED_DATA.test(key));
    const signal = group.attribute('signal') ?? 'data';
    const named = [signal, 'data'].filter((key) => !links.includes(key));
    const stack = named.map((key) => group.findIfSound(key)).find(isImages);
    if (stack) return this.ofImages(group, stack);
    if (links.length > 0) return this.ofLinks(group, links);
    // This names the file that a link to the frames lacks.
    for (const key of named) group.find(key);
    const found = this.search(node);
    const shows = (child: Hdf5Node): boolean =>
      child.findIfSound(child.attribute('signal') ?? '')?.name === found.name;
    return this.ofImages(node.children().find(shows) ?? found.parent, found);
  }

  private async ofImages(group: Hdf5Node, node: Hdf5Node): Promise<FrameList> {
    const mesh = meshOf(group, node, this.wantsMesh);
    if (!mesh) return this.ofDataset(node, 0);
    const [lines, points] = mesh.map(({ values }) => values.length);
    checkFrames(node.name, lines * points, this.mostFrames);
    const lists = await this.byChannel(node, points);
    return {
      frames: Array.from(
        { length: lines * points },
        (_, frame) => lists[frame % points].frames[Math.floor(frame / points)],
      ),
      datasets: lists[0].datasets,
      missingFiles: lists.flatMap(({ missingFiles }) => missingFiles),
      mesh,
    };
  }

  /** The frames at each place along the second of four axes. */
  private async byChannel(node: Hdf5Node, count: number): Promise<FrameList[]> {
    const lists: FrameList[] = [];
    if (isVirtual(node)) {
      for (let index = 0; index < count; index++) {
        lists.push(await new FrameFinder(index, this.mostFrames).ofDataset(node, 0));
      }
      return lists;
    }
    const dataset = describeDataset(node, 0);
    checkSides(node.name, dataset.height, dataset.width);
    const locate = await locateFrames(dataset);
    return Array.from({ length: count }, (_, index) => {
      const view = { ...dataset, channel: { index, count } };
      const frames = Array.from({ length: dataset.frames }, (_, line) => locate(line, view));
      return { frames, datasets: [dataset], missingFiles: [] };
    });
  }

  private search(entry: Hdf5Node): Hdf5Node {
    const usual = entry.findIfSound('instrument/detector/data');
    if (isImages(usual)) return usual;
    const all = [...walk(entry)].filter(isImages);
    const found = all.length === 1 ? all : all.filter(({ path }) => !NOT_FRAMES.test(path));
    if (found.length === 1) return found[0];
    if (found.length === 0) throw new NoFrames(`${entry.name} holds no detector frames.`);
    const paths = found.slice(0, 5).map(({ path }) => path);
    throw new InputError(
      `${entry.file} holds several sets of images (${paths.join(', ')}). ` +
        `Name one, as in ${found[0].name}.`,
    );
  }

  /** A missing file is taken to be as long as the others, so that later frames keep their numbers. */
  private async ofLinks(group: Hdf5Node, keys: readonly string[]): Promise<FrameList> {
    const parts: (FrameList | MissingLink)[] = [];
    const seen = new Set<string>();
    for (const key of keys.toSorted(naturalOrder)) {
      const node = orMissing(() => group.require(key));
      if (!(node instanceof MissingLink)) refuseMerged(group, node, seen);
      parts.push(node instanceof MissingLink ? node : await this.ofDataset(node, 0));
    }
    const found = parts.filter((part): part is FrameList => !(part instanceof MissingLink));
    const usual = Math.max(...found.map(({ frames }) => frames.length), 0);
    const lengths = parts.map((part) => (part instanceof MissingLink ? usual : part.frames.length));
    checkFrames(group.name, sumOf(lengths), this.mostFrames);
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
    if (depth > MAX_NESTING) throw loopAt(node);
    const key = `${node.name} ${depth}`;
    const list = this.known.get(key) ?? this.list(node, depth);
    this.known.set(key, list);
    return list;
  }

  private async list(node: Hdf5Node, depth: number): Promise<FrameList> {
    const shape = shapeOf(node) ?? [];
    const virtual = virtualOf(node);
    if (shape.length > 2 && shape[0] === 0 && !virtual)
      return { frames: [], datasets: [], missingFiles: [] };
    if (shape.length > 2) checkFrames(node.name, shape[0], this.mostFrames);
    const mapped = virtual && (await this.ofMappings(node, virtual.mappings, depth));
    if (mapped) return mapped;
    const dataset = describeDataset(node, this.channel);
    checkSides(node.name, dataset.height, dataset.width);
    checkFrames(node.name, (this.listed += dataset.frames), this.mostFrames);
    const locate = await locateFrames(dataset);
    const written = dataset.isVirtual ? await writtenFrames(dataset) : undefined;
    const frames = Array.from({ length: dataset.frames }, (_, index) =>
      written?.[index] === 0 ? undefined : locate(index),
    );
    return { frames, datasets: [dataset], missingFiles: [] };
  }

  /** Undefined unless every source supplies whole frames. */
  private async ofMappings(
    node: Hdf5Node,
    mappings: readonly Mapping[],
    depth: number,
  ): Promise<FrameList | undefined> {
    const shape = shapeOf(node) ?? [];
    const frames: (StoredFrame | undefined)[] = missingFrames(shape.length === 2 ? 1 : shape[0]);
    const datasets = new Set<DatasetInfo>();
    const missingFiles: string[] = [];
    for (const mapping of mappings) {
      const targets = framesIn(mapping.target, shape);
      if (!targets) return undefined;
      const source = orMissing(() => sourceOf(node, mapping));
      if (source instanceof MissingLink) {
        missingFiles.push(source.file);
        continue;
      }
      const sourceShape = shapeOf(source) ?? [];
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

/** Links to files of one name in different folders must not all end at the one beside the master. */
function refuseMerged(group: Hdf5Node, node: Hdf5Node, seen: Set<string>): void {
  const moved = noticeOfMoved([node.file]);
  if (moved && seen.has(node.name)) {
    throw new InputError(
      `Several links of ${group.name} would lead to ${node.file}. Put the files back where they are named.`,
    );
  }
  seen.add(node.name);
}
