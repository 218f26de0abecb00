import { joinShapes, type FrameFile, type FrameQuery, type StoredFrame } from '../frame-file.js';
import { headerFacts } from './header-fields.js';
import type { Page } from './page.js';

export interface PagedFile {
  readonly path: string;
  readonly format: string;
  readonly pages: readonly Page[];
}

/** The pages of a file that had to be decompressed cannot be read where they lie. */
export function describePages(
  { path: file, format, pages }: PagedFile,
  { counter }: FrameQuery,
  wasCompressed = false,
): FrameFile {
  return {
    ...headerFacts(pages.length, (page) => pages[page].fields, counter),
    format,
    shape: joinShapes(
      pages.map(({ shape }, page) => ({ name: `image ${page} of ${file}`, shape })),
    ),
    frames: pages.map(({ raw }, page): StoredFrame =>
      raw && !wasCompressed ? { kind: 'raw', file, ...raw } : { kind: 'image', file, page },
    ),
    files: [file],
  };
}
