// A job's options as the words of a command.
import type { z } from 'zod';
import { flagOf, shellWord, windowsWord } from '../common/text.js';
import { infoOf } from './fields.js';
import { positionalsOf, type JobKind } from './kind.js';

export interface Flag {
  readonly key: string;
  /** Such as `--rows` or `--no-log`. */
  readonly name: string;
  readonly value?: string;
  readonly help: string;
  readonly initial: string | number | boolean | undefined;
}

export function flagsOf({ schema }: JobKind): Flag[] {
  return Object.entries<z.ZodType>(schema.shape).map(([key, type]) => {
    const { help, value, unit, isList, givesArrays } = infoOf(type);
    const unset = type.safeParse(undefined);
    const initial = unset.data as Flag['initial'];
    const notes = [
      ...(unit ? [unit] : []),
      ...(unset.success && !givesArrays ? [] : ['required']),
      ...(value && initial !== undefined ? [`default: ${String(initial)}`] : []),
    ];
    return {
      key,
      name: initial === true ? flagOf(key).replace('--', '--no-') : flagOf(key),
      value: isList ? `${value}...` : value,
      help: notes.length > 0 ? `${help} (${notes.join('; ')})` : help,
      initial,
    };
  });
}

/** The command that runs a job with these parameters, quoted for a system's shell. */
export function commandFor(
  name: string,
  kind: JobKind,
  params: Readonly<Record<string, unknown>>,
  platform: string = process.platform,
): string {
  const words = flagsOf(kind).flatMap((flag) => {
    const given = params[flag.key] as string | string[] | number | boolean | undefined;
    if (given === undefined || given === flag.initial) return [];
    if (positionalsOf(kind).includes(flag.key)) return [given].flat().map(String);
    return flag.value ? [flag.name, ...[given].flat().map(String)] : [flag.name];
  });
  return ['beambench', name, ...words.map(platform === 'win32' ? windowsWord : shellWord)].join(
    ' ',
  );
}
