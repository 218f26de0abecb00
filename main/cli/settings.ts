import { dirname } from 'node:path';
import type { Command } from 'commander';
import * as z from 'zod';
import { InputError, messageOf } from '../common/errors.js';
import { readJson } from '../formats/text/json.js';
import { parseParams, type JobKind } from '../jobs/kind.js';
import { withAbsolutePaths } from '../jobs/paths.js';
import { absolutePath, realPath } from '../system/paths.js';
import { typedParams } from './flags.js';

/** Options from a JSON file. Paths in it are relative to the file. */
async function readSettings(path: string, kind: JobKind): Promise<Record<string, unknown>> {
  const settings = await readJson(path);
  try {
    if (typeof settings !== 'object' || settings === null || Array.isArray(settings)) {
      throw new Error('It is not a JSON object.');
    }
    // Only the settings that are there are checked; the command gives the rest.
    const { shape } = kind.schema;
    const given = Object.entries(shape).filter(([key]) => key in settings);
    const schema = z.strictObject(Object.fromEntries(given));
    const parsed = parseParams({ ...kind, schema }, { ...settings });
    return withAbsolutePaths(kind, parsed, dirname(absolutePath(path)));
  } catch (error) {
    throw new InputError(`Cannot use the settings in ${path}. ${messageOf(error)}`);
  }
}

export function addSettingsFlag(command: Command): Command {
  return command.option('--settings <FILE>', 'options from --save-settings; those typed here win');
}

/** The parameters that were typed, over those in the --settings file if there is one. */
export async function paramsWithSettings(
  command: Command,
  kind: JobKind,
): Promise<Record<string, unknown>> {
  const { settings } = command.opts<{ settings?: string }>();
  const saved = settings === undefined ? {} : await readSettings(settings, kind);
  return { ...saved, ...typedParams(command, kind) };
}

/** The --settings file is an input. Only --save-settings may write it anew. */
export function settingsToSpare(
  command: Command,
  params: Readonly<Record<string, unknown>>,
): string[] {
  const { settings } = command.opts<{ settings?: string }>();
  if (settings === undefined) return [];
  const { saveSettings } = params;
  const isRewritten =
    typeof saveSettings === 'string' && realPath(saveSettings) === realPath(settings);
  return isRewritten ? [] : [absolutePath(settings)];
}
