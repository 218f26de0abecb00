// Names that are made from an input's. Both sides use this, and it imports nothing.

/** Only a format's own ending is one: `rock.dry.nxs` is of `rock.dry`. */
const ENDING =
  /(_master)?\.(h5|hdf5?|nxs?|nexus|cxi|tiff?|cbf|edf|img|smv|mar\d{4}|npy|msk|mask|png|jpe?g|(ome\.)?zarr)(\.gz|\.bz2)?$/i;

/** An input's path without its ending, or the dataset that it names. */
export function stemOf(input: string): string {
  return input
    .replace(/::.*$/, '')
    .replace(/[/\\]$/, '')
    .replace(ENDING, '');
}

/** A path beside an input, with another ending. Each dataset of a file gets its own. */
export function beside(input: string, ending: string): string {
  const words = /::(.*)$/.exec(input)?.[1].match(/[\p{L}\p{N}_.-]+/gu) ?? [];
  return [stemOf(input), ...words].join('_') + ending;
}

/** The file or folder that `out` stands for: with `perFrame`, `run.xye` is the folder `run`. */
export function mainOutputOf({ out, perFrame }: { out: string; perFrame?: unknown }): string {
  return perFrame ? out.replace(/\.\w+$/, '') : out;
}

export const HDF5_NAME = /\.(h5|hdf5?|nxs?)$/i;

/** A Zarr volume is a folder, so a shell completes its name with a separator. */
export const ZARR_NAME = /(\.ome)?\.zarr[/\\]*$/i;

/** A Zarr folder's metadata file stands for the folder, which not every dialog can choose. */
export function withoutZarrMetadata(path: string): string {
  return path.replace(/(?<=.)[/\\](zarr\.json|\.zarray|\.zgroup|\.zattrs)$/, '');
}
