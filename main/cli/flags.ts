// Turns a job's schema into command-line options, and its parameters back into a command.
import { Option, type Command } from 'commander';
import type { z } from 'zod';
import { flagOf, infoOf } from '../jobs/fields.js';
import { positionalsOf, type JobKind } from '../jobs/kind.js';
import { shellWord } from '../text.js';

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
    const { help, value, unit, isList } = infoOf(type);
    const unset = type.safeParse(undefined);
    const initial = unset.data as Flag['initial'];
    const notes = [
      ...(unit ? [unit] : []),
      ...(unset.success ? [] : ['required']),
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

export function addFlags(command: Command, kind: JobKind): Command {
  for (const { key, name, value, help } of flagsOf(kind)) {
    if (positionalsOf(kind).includes(key)) command.argument(`<${value}>`, help);
    else command.addOption(new Option(value ? `${name} <${value}>` : name, help));
  }
  return command;
}

/** The parameters that were typed, so that the schema alone supplies defaults. */
export function typedParams(command: Command, kind: JobKind): Record<string, unknown> {
  const typed = Object.keys(kind.schema.shape)
    .filter((key) => command.getOptionValueSource(key) === 'cli')
    .map((key): [string, unknown] => [key, command.getOptionValue(key)]);
  positionalsOf(kind).forEach((key, place) => typed.push([key, command.processedArgs[place]]));
  return Object.fromEntries(typed);
}

/** The command that runs a job with these parameters. */
export function commandFor(
  name: string,
  kind: JobKind,
  params: Readonly<Record<string, unknown>>,
): string {
  const words = flagsOf(kind).flatMap((flag) => {
    const given = params[flag.key] as string | string[] | number | boolean | undefined;
    if (given === undefined || given === flag.initial) return [];
    if (positionalsOf(kind).includes(flag.key)) return [given].flat().map(String);
    return flag.value ? [flag.name, String(given)] : [flag.name];
  });
  return ['beambench', name, ...words.map(shellWord)].join(' ');
}
