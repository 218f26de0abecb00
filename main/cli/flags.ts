// Turns a job's schema into command-line options, and its parameters back into a command.
import { Option, type Command } from 'commander';
import type { ZodType } from 'zod';
import { flagsOf } from '../jobs/command-line.js';
import { infoOf } from '../jobs/fields.js';
import { positionalsOf, type JobKind } from '../jobs/kind.js';

export function addFlags(command: Command, kind: JobKind): Command {
  for (const { key, name, value, help } of flagsOf(kind)) {
    if (positionalsOf(kind).includes(key)) {
      command.argument(`<${value}>`, help);
      continue;
    }
    const option = new Option(value ? `${name} <${value}>` : name, help);
    if (infoOf(kind.schema.shape[key] as ZodType).addsUp)
      option.argParser((more, earlier?: string) => (earlier ? `${earlier},${more}` : more));
    command.addOption(option);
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
