// Every format of images that beambench reads. A new one is a folder beside this file, and a row.
// Zarr has no row, since it is no file: `zarrFolderOf` knows it before any of these is tried.
import { stat } from 'node:fs/promises';
import { InputError } from '../common/errors.js';
import { HeaderReader } from '../io/header-reader.js';
import { systemPath } from '../system/byte-names.js';
import { naming } from '../system/file-errors.js';
import type { Axes } from './axes.js';
import { readCbf } from './cbf/cbf.js';
import { isOwnEdf, readEdf } from './edf/edf.js';
import { FITS_MAGIC, readFits } from './fits/fits.js';
import type { FrameFile, FrameQuery } from './frame-file.js';
import { findSuperblock } from './hdf5/object-header.js';
import { COMPOUND_MAGIC } from './lab/compound-file.js';
import { readTxrm } from './lab/txrm.js';
import { MAR345_MAGICS, readMar345 } from './mar345/mar345.js';
import { FIT2D_MAGIC, readFit2dMask } from './masks/fit2d.js';
import { NPY_MAGIC, readNpy } from './npy/npy.js';
import { describePages } from './pages/describe-pages.js';
import type { Page } from './pages/page.js';
import { JPEG_MAGIC, PNG_MAGIC, readJpeg, readPng } from './pictures/pictures.js';
import { readSmv, SMV_START } from './smv/smv.js';
import { readTiffAxes } from './tiff/axes.js';
import { isTiff } from './tiff/directories.js';
import { describeTiff, isOwnTiff, readTiff } from './tiff/frames.js';

const MAGIC_BYTES = 16;

export interface Format {
  readonly name: string;
  /** Decides between the kinds of file in one folder. */
  readonly holds: 'detector frames' | 'pictures' | 'arrays' | 'a mask' | 'datasets';
  /** `start` is the file's first bytes, a character each. */
  matches(start: string, reader: HeaderReader): boolean | Promise<boolean>;
  /** For a worker. HDF5 has datasets and no pages, and its own tasks in hdf5/tasks.ts. */
  readonly readPages?: (reader: HeaderReader) => Promise<Page[]>;
  /** Set if the headers are so quick to read that a worker would cost more than it saves. */
  readonly describe?: (reader: HeaderReader, query: FrameQuery) => Promise<FrameFile>;
  /** Set if it keeps its calibration elsewhere than in a detector's header. */
  readonly readAxes?: (reader: HeaderReader) => Promise<Axes>;
  /** Set if beambench writes it: whether a file is one of its outputs. */
  readonly isOwn?: (reader: HeaderReader) => Promise<boolean>;
}

export const HDF5: Format = {
  name: 'HDF5',
  holds: 'datasets',
  matches: async (_, reader) => (await findSuperblock(reader)) !== undefined,
};

export const TXRM: Format = {
  name: 'TXRM',
  holds: 'datasets',
  matches: (start) => start.startsWith(COMPOUND_MAGIC),
  readPages: readTxrm,
};

/** In the order they are tried. */
const FORMATS: readonly Format[] = [
  {
    name: 'TIFF',
    holds: 'detector frames',
    matches: (start) => isTiff(Buffer.from(start, 'latin1')),
    readPages: readTiff,
    describe: describeTiff,
    readAxes: readTiffAxes,
    isOwn: isOwnTiff,
  },
  {
    name: 'CBF',
    holds: 'detector frames',
    matches: (start) => /^###CBF/i.test(start),
    readPages: readCbf,
  },
  // A block of the user's may come before its signature, and look like any text.
  HDF5,
  TXRM,
  // Before EDF, whose header also begins with a brace.
  {
    name: 'SMV',
    holds: 'detector frames',
    matches: (start) => SMV_START.test(start),
    readPages: readSmv,
  },
  {
    name: 'EDF',
    holds: 'detector frames',
    matches: (start) => /^\s*\{\s*[^"\s\\]/.test(start),
    readPages: readEdf,
    isOwn: isOwnEdf,
  },
  {
    name: 'mar345',
    holds: 'detector frames',
    matches: (start) => Object.values(MAR345_MAGICS).some((magic) => start.startsWith(magic)),
    readPages: readMar345,
  },
  {
    name: 'FITS',
    holds: 'detector frames',
    matches: (start) => start.startsWith(FITS_MAGIC),
    readPages: readFits,
  },
  {
    name: 'NumPy',
    holds: 'arrays',
    matches: (start) => start.startsWith(NPY_MAGIC),
    readPages: readNpy,
    describe: async (reader, query) =>
      describePages({ path: reader.path, format: 'NumPy', pages: await readNpy(reader) }, query),
  },
  {
    name: 'PNG',
    holds: 'pictures',
    matches: (start) => start.startsWith(PNG_MAGIC),
    readPages: readPng,
  },
  {
    name: 'JPEG',
    holds: 'pictures',
    matches: (start) => start.startsWith(JPEG_MAGIC),
    readPages: readJpeg,
  },
  {
    name: 'Fit2D',
    holds: 'a mask',
    matches: (start) => start.startsWith(FIT2D_MAGIC),
    readPages: readFit2dMask,
  },
];

export function startOf(reader: HeaderReader): Promise<Buffer> {
  return reader.bytes(0, Math.min(reader.size, MAGIC_BYTES));
}

/** By a file's contents, and never by its name. Undefined also for gzip or bzip2. */
export async function formatOf(reader: HeaderReader): Promise<Format | undefined> {
  const start = (await startOf(reader)).toString('latin1');
  for (const format of FORMATS) {
    if (await format.matches(start, reader)) return format;
  }
  return undefined;
}

/** Reads a file that may be anything. Opening a pipe, say, could wait for ever. */
export async function examine<Result>(
  path: string,
  work: (format: Format | undefined, reader: HeaderReader) => Promise<Result> | Result,
): Promise<Result> {
  const status = await naming('read', path, stat(systemPath(path)));
  if (!status.isFile()) throw new InputError(`${path} is not a regular file.`);
  if (status.size === 0) throw new InputError(`${path} is empty.`);
  return HeaderReader.use(path, async (reader) => work(await formatOf(reader), reader));
}

export function unknownFormat(path: string): InputError {
  return new InputError(
    `${path} is not an HDF5, TIFF, CBF, EDF, SMV, mar345, FITS, NumPy, PNG or JPEG file.`,
  );
}
