// What an input says of a scan, before any pixel is read.
import type { Quantity } from '../common/units.js';
import type { Axes } from './axes.js';
import type { FileStack } from './file-stack.js';
import type { ScanRecords } from './hdf5/scan-records.js';

export interface FlatSeries {
  readonly stack: FileStack;
  /** The number of projections taken before it. */
  readonly after: number;
  /** Its places in lists with an entry for every stored frame. */
  readonly frames?: readonly number[];
}

/** What the names of a folder's projections say, one file a projection. */
export interface NamedSeries {
  readonly names: readonly string[];
  /** Those that are named unlike the rest, and that `places` and `angles` leave out. */
  readonly strangers: readonly number[];
  /** Set if the numbering has gaps: where each would be without them. */
  readonly places?: readonly number[];
  /** In degrees. */
  readonly angles?: readonly number[];
  /** The files with the darks and flats, and the places that the projections may have among those. */
  readonly allFiles: number;
  readonly orders: readonly (readonly number[])[];
}

export interface ScanParts extends ScanRecords {
  readonly format?: string;
  readonly projections?: FileStack;
  readonly darks?: FileStack;
  readonly flats: readonly FlatSeries[];
  /** The open beam's counts, of images that have been corrected already. */
  readonly openBeam?: number;
  /** True for a bare image or stack, of which a single image is a sinogram. */
  readonly isBare: boolean;
  /** Which of a list with an entry for every stored frame belong to the projections. */
  readonly frames?: { readonly stored: number; readonly projections: readonly number[] };
  /** Of the projections. */
  readonly axes?: () => Promise<Axes>;
  /** What tells the darks and flats, if the format does not; and whether they are in other folders. */
  readonly rolesFrom?: string;
  readonly isGathered?: boolean;
  readonly series?: NamedSeries;
  /** The files in a folder that are named as lists of angles. One that is no list has no values. */
  readonly lists?: readonly (Quantity & { readonly name: string })[];
}
