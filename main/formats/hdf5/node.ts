import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { Dataset, File, Group } from 'h5wasm/node';
import { InputError, messageOf } from '../../common/errors.js';
import { formatLocation } from '../../common/location.js';
import { workerSettings } from '../../io/worker-settings.js';
import { noteOpened } from '../../io/worker-tally.js';
import { headerAddress, library, reading } from './library.js';
import { linkedFile } from './linked-file.js';

export { linkedFile };

const MAX_LINK_HOPS = 16;

/** A link to a file that is not there, as an aborted run leaves them. */
export class MissingLink extends InputError {
  constructor(
    link: string,
    readonly file: string,
    verb = 'links to',
  ) {
    super(`${link} ${verb} ${file}, which is missing.`);
  }
}

const openFiles = new Map<string, File>();

/** The library refuses a file that a SWMR writer has open, unless it is asked to read along. */
function openToRead(path: string): File {
  try {
    return new File(path, 'r');
  } catch (error) {
    if (!workerSettings.readsSwmr || !/already open for write/.test(messageOf(error))) throw error;
    return new File(path, 'Sr');
  }
}

function openFile(path: string): File {
  if (!openFiles.has(path)) noteOpened(path);
  const file = openFiles.get(path) ?? reading(path, () => openToRead(path));
  openFiles.set(path, file);
  return file;
}

function firstOf(value: unknown): unknown {
  return Array.isArray(value) ? firstOf(value[0]) : value;
}

/**
 * A group or dataset, named by the file that really holds it. Links are followed here rather than
 * in the library, so that a dangling one can be named and the data can be read directly.
 */
export class Hdf5Node {
  private constructor(
    readonly file: string,
    readonly path: string,
    private readonly entity: Group | Dataset,
  ) {}

  static root(file: string): Hdf5Node {
    return new Hdf5Node(file, '/', openFile(file));
  }

  get name(): string {
    return formatLocation({ file: this.file, dataset: this.path });
  }

  get dataset(): Dataset | undefined {
    return this.entity instanceof Dataset ? this.entity : undefined;
  }

  get address(): number {
    return headerAddress(this.entity);
  }

  keys(): string[] {
    return this.entity instanceof Group ? this.entity.keys() : [];
  }

  get parent(): Hdf5Node {
    return Hdf5Node.root(this.file).require(posix.dirname(this.path));
  }

  /** Those members whose links are sound. */
  children(): Hdf5Node[] {
    return this.keys().flatMap((key) => this.findIfSound(key) ?? []);
  }

  /** The object at a path; undefined if there is none, and an error if a link to it dangles. */
  find(path: string, hops = 0): Hdf5Node | undefined {
    const start = path.startsWith('/') ? Hdf5Node.root(this.file) : this;
    return path
      .split('/')
      .filter((key) => key !== '' && key !== '.')
      .reduce<Hdf5Node | undefined>(
        (node, key) => (key === '..' ? node?.parent : node?.child(key, hops)),
        start,
      );
  }

  /** For searches and optional metadata, which a dangling link should not stop. */
  findIfSound(path: string): Hdf5Node | undefined {
    try {
      return this.find(path);
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  require(path: string): Hdf5Node {
    const node = this.find(path);
    if (!node) throw new InputError(`${this.file} has no ${posix.resolve(this.path, path)}.`);
    return node;
  }

  /** The file that a member links to, if it is an external link. */
  externalTarget(key: string): { file: string; path: string } | undefined {
    const link = library.get_external_link(this.entity.file_id, posix.join(this.path, key));
    return link.filename
      ? { file: linkedFile(this.file, link.filename), path: link.obj_path }
      : undefined;
  }

  attribute(name: string): string | undefined {
    const value = this.entity.attrs[name]?.json_value;
    if (Array.isArray(value)) return value.join(':');
    return value === undefined || value === null ? undefined : String(value).trim();
  }

  text(): string | undefined {
    const value = firstOf(this.dataset?.json_value);
    return typeof value === 'string' ? value.trim() : undefined;
  }

  private child(key: string, hops: number): Hdf5Node | undefined {
    if (!(this.entity instanceof Group) || !this.keys().includes(key)) return undefined;
    const path = posix.join(this.path, key);
    const link = `${this.file}::${path}`;
    if (hops > MAX_LINK_HOPS) throw new InputError(`The links at ${link} form a loop.`);

    const external = this.externalTarget(key);
    if (external) {
      if (!existsSync(external.file)) throw new MissingLink(link, external.file);
      return Hdf5Node.root(external.file).follow(link, external.path, hops);
    }
    const soft = library.get_symbolic_link(this.entity.file_id, path) as string | null;
    if (soft) return this.follow(link, soft, hops);

    const entity = this.entity.get(path);
    const isObject = entity instanceof Group || entity instanceof Dataset;
    return isObject ? new Hdf5Node(this.file, path, entity) : undefined;
  }

  private follow(link: string, target: string, hops: number): Hdf5Node {
    const node = this.find(target, hops + 1);
    if (!node) throw new InputError(`${link} links to ${this.file}::${target}, which is missing.`);
    return node;
  }
}

/** Every object that can be reached from a node, each once. Dangling links are passed over. */
export function* walk(node: Hdf5Node, seen = new Set<string>()): Generator<Hdf5Node> {
  const identity = `${node.file} ${node.address}`;
  if (seen.has(identity)) return;
  seen.add(identity);
  yield node;
  for (const child of node.children()) yield* walk(child, seen);
}
