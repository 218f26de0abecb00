// The names of a watch's outputs, which are made from those of its inputs.
import { basename, dirname, join, sep } from 'node:path';
import { InputError } from '../common/errors.js';
import { stemOf } from '../common/file-names.js';
import { flagOf } from '../common/text.js';
import { jobKind } from '../jobs/kinds.js';
import { keysWith, outputsOf } from '../jobs/roles.js';
import { absolutePath, realPath } from '../system/paths.js';
import type { Params, WatchRequest } from './options.js';

const NAME = '{name}';
const BLOCK_DIGITS = 6;

/** A file's name without its format's ending, and a master's without `_master`. */
export function nameOf(input: string, isFolder: boolean): string {
  const name = basename(input);
  return isFolder ? name : stemOf(name).replace(/\.(fits?|mccd|txrm)$/i, '');
}

export function blockName(name: string, firstFrame: number): string {
  return `${name}_${String(firstFrame).padStart(BLOCK_DIGITS, '0')}`;
}

/** Fills in all but `{name}`. It comes before paths are made absolute, as `{folder}` is so already. */
export function withFolderFilled(job: WatchRequest['job'], given: Params): Params {
  const folder = absolutePath(String(given.folder));
  const values: Record<string, string> = { name: NAME, folder, parent: basename(folder) };
  const filled = { ...given };
  for (const key of keysWith(jobKind(job), ['output', 'sideOutput'])) {
    const template = given[key];
    if (typeof template !== 'string') continue;
    if (!template.includes(NAME)) {
      throw new InputError(`${flagOf(key)} needs ${NAME}, so that each input gets its own output.`);
    }
    filled[key] = template.replace(/\{([^{}]*)\}/g, (whole, word: string) => {
      if (Object.hasOwn(values, word)) return values[word];
      throw new InputError(
        `${flagOf(key)} has ${whole}, but only {name}, {folder} and {parent} are known.`,
      );
    });
  }
  return filled;
}

/** The innermost folder that holds the outputs of all inputs. */
function rootOf(template: string): string {
  return dirname(template.slice(0, template.indexOf(NAME)) + NAME);
}

export class Templates {
  /** The folder of the main outputs. */
  readonly root: string;
  private readonly templates: readonly string[];

  constructor(private readonly request: WatchRequest) {
    this.templates = outputsOf(jobKind(request.job), request.params);
    this.root = rootOf(this.templates[0]);
  }

  /** The job's parameters with the outputs of one input. */
  paramsFor(name: string): Params {
    const { job, params } = this.request;
    const filled = { ...params };
    for (const key of keysWith(jobKind(job), ['output', 'sideOutput'])) {
      const template = params[key];
      if (typeof template === 'string') filled[key] = template.split(NAME).join(name);
    }
    return filled;
  }

  /** The main one first. */
  outputsFor(name: string): string[] {
    return this.templates.map((template) => absolutePath(template.split(NAME).join(name)));
  }

  /** Gives a test for the entries of the watched folder that outputs are written to, or into. */
  outputsAmong(listed: readonly string[]): (path: string) => boolean {
    const folder = realPath(this.request.options.folder);
    const entries = this.templates.flatMap((template) => {
      const root = rootOf(template);
      const real = join(realPath(root), template.slice(root.length));
      return real.startsWith(folder + sep) ? real.slice(folder.length + 1).split(sep)[0] : [];
    });
    let outputs: Set<string> | undefined;
    const outputsOfListed = (): Set<string> => {
      const found = new Set<string>();
      for (const input of listed) {
        for (const name of [nameOf(input, false), input]) {
          for (const entry of entries) {
            const output = entry.split(NAME).join(name);
            if (output !== input || !entry.includes(NAME)) found.add(output);
          }
        }
      }
      return found;
    };
    return (path) => entries.length > 0 && (outputs ??= outputsOfListed()).has(basename(path));
  }
}
