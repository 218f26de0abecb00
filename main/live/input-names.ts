// Tells by name which entries of a watched folder are inputs.
import { basename } from 'node:path';
import { ZARR_NAME } from '../common/file-names.js';
import { parseLocation } from '../common/location.js';
import { roleBeside, wordsOf } from '../formats/scan-folder/roles.js';
import { jobKind } from '../jobs/kinds.js';
import { filesReadBy } from '../jobs/roles.js';
import { realPath } from '../system/paths.js';
import type { WatchRequest } from './options.js';

/** Some detectors count their frames in the ending, as in `lysozyme.0001`. */
const MEASURED =
  /\.(h5|hdf5?|nxs?|nexus|cxi|tiff?|cbf|edf|img|smv|mccd|mar\d{4}|fits?|npy|txrm|\d{3,})(\.gz|\.bz2)?$/i;
/** What a program writes first, and renames when it has finished. */
const TEMPORARY = /^[.~]|~$|\.(tmp|part|partial|crdownload)(\.|$)/i;
/** A DECTRIS data file, which is read through its master and may come before it. */
const DATA_FILE = /(^|_)data_\d{6}\.h5$/;
const NOT_MEASURED = /(^| )(masks?|preview)( |$)/;
/** The names that the window gives to results beside their inputs. */
const RESULT = /_(volume|profiles|aligned)(\.\w+)?$/;

/** An entry that is left out has a `reason` if a user might have expected it to be taken. */
export type Choice = { readonly isInput: true } | { readonly isInput: false; reason?: string };

function patternFor(wildcards: string): RegExp {
  const escaped = wildcards.replace(/[\\^$.+()[\]{}|]/g, '\\$&');
  return new RegExp(`^${escaped.replaceAll('*', '.*').replaceAll('?', '.')}$`, 'su');
}

export function hasMeasuredEnding(path: string): boolean {
  return MEASURED.test(path);
}

/** The files and folders that a job's options name, such as its mask. */
export function optionFiles({ job, params }: Omit<WatchRequest, 'options'>): string[] {
  return filesReadBy(jobKind(job), params).map((name) => parseLocation(name).file);
}

export class InputNames {
  private readonly wanted: RegExp | undefined;
  private readonly named: ReadonlySet<string>;
  private readonly takesScans: boolean;

  constructor(request: WatchRequest) {
    const { match } = request.options;
    this.wanted = match === undefined ? undefined : patternFor(match);
    this.named = new Set(optionFiles(request).map((path) => realPath(path)));
    this.takesScans = request.job === 'reconstruct';
  }

  choose(path: string, isFolder: boolean): Choice {
    const name = basename(path);
    const isWanted = this.wanted?.test(name) ?? (isFolder || MEASURED.test(name));
    if (!isWanted || TEMPORARY.test(name)) return { isInput: false };
    if (this.named.size > 0 && this.named.has(realPath(path))) return { isInput: false };
    if (isFolder && !this.takesScans) {
      const reason = ZARR_NAME.test(name)
        ? 'frames in Zarr cannot be watched. Run the job itself on it when it is complete'
        : 'it is a folder, which needs a watch of its own';
      return { isInput: false, reason };
    }
    if (this.wanted) return { isInput: true };
    if (DATA_FILE.test(name)) {
      return { isInput: false, reason: 'it is read through its master file' };
    }
    const likeness = this.likenessOf(name);
    if (!likeness) return { isInput: true };
    return { isInput: false, reason: `it is named like ${likeness}. --match overrides this` };
  }

  private likenessOf(name: string): string | undefined {
    const words = wordsOf(name);
    if (NOT_MEASURED.test(words)) return 'a mask or a preview';
    if (RESULT.test(name)) return 'a result';
    return this.takesScans ? roleBeside(words, '') : undefined;
  }
}
