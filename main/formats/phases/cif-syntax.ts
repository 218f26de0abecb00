// The blocks, items and loops of a CIF file.
import { InputError } from '../../common/errors.js';

/** A comment, a text field, a quoted word, or a bare one. A quote ends only before a space. */
const TOKEN = /#.*|^;([^]*?)\n;|(['"])(.*?)\2(?=\s|$)|(\S+)/gm;

/** Each item's values by its name in lower case, with `_` for a dot. An unknown one is undefined. */
export type Block = Map<string, (string | undefined)[]>;

export interface NamedBlock {
  readonly title: string;
  readonly items: Block;
}

class BlockReader {
  readonly blocks: NamedBlock[] = [];
  /** The items that the coming values go to, in turn. */
  private columns: (string | undefined)[][] = [];
  private firstName = '';
  private values = 0;
  private isLoop = false;

  constructor(private readonly file: string) {}

  word(word: string): void {
    const key = word.toLowerCase();
    if (key.startsWith('_')) return this.name(key.replaceAll('.', '_'));
    if (key !== 'loop_' && !key.startsWith('data_'))
      return this.value(word === '?' || word === '.' ? undefined : word);
    this.end();
    this.isLoop = key === 'loop_';
    if (!this.isLoop) this.blocks.push({ title: word.slice('data_'.length), items: new Map() });
  }

  value(text: string | undefined): void {
    const { columns } = this;
    // Words after an item's value are mostly a name that lacks its quotes.
    if (!this.isLoop && this.values > 0 && columns.length > 0) columns[0][0] += ` ${text}`;
    else columns.at(this.values++ % columns.length || 0)?.push(text);
  }

  end(): void {
    if (
      this.isLoop &&
      this.values % this.columns.length > 0 &&
      /^_(atom_site|symm|space)/.test(this.firstName)
    ) {
      throw new InputError(
        `${this.file} is damaged: the loop of ${this.firstName} lacks some values.`,
      );
    }
    this.columns = [];
    this.values = 0;
    this.isLoop = false;
  }

  private name(key: string): void {
    if (!this.isLoop || this.values > 0) this.end();
    if (this.blocks.length === 0) this.blocks.push({ title: '', items: new Map() });
    if (this.columns.length === 0) this.firstName = key;
    const column: (string | undefined)[] = [];
    this.columns.push(column);
    this.blocks[this.blocks.length - 1].items.set(key, column);
  }
}

/** `file` is for messages. */
export function readBlocks(text: string, file: string): NamedBlock[] {
  const reader = new BlockReader(file);
  for (const match of text.replace(/\r\n?/g, '\n').matchAll(TOKEN)) {
    const [, field, , quoted, bare] = match as (string | undefined)[];
    if (bare !== undefined) reader.word(bare);
    else if ((field ?? quoted) !== undefined) reader.value((field ?? quoted)?.trim());
  }
  reader.end();
  return reader.blocks;
}
