import type { Command } from 'commander';
import { createProgram } from './program.js';
import { Shell } from './shell.js';

const INTRODUCTION = `# Commands

\`npm run docs\` writes this page from the job schemas.

- \`beambench\` alone opens [the workbench](workbench.md).
- \`--json\` prints one object on standard output. Progress and notices go to standard error.
- The exit status is 0 when done, 2 for bad input or usage, and 1 for any other failure.
- An output that exists is replaced only with \`--force\`, and an input never.
- \`file.h5::/path\` names a dataset or an entry within an HDF5 file.
`;

function sections(command: Command, parents: string): string[] {
  const name = `${parents} ${command.name()}`;
  if (command.commands.length > 0) return command.commands.flatMap((sub) => sections(sub, name));
  const rows = [
    ...command.registeredArguments.map((argument) => [argument.name(), argument.description]),
    ...command.options.map((option) => [option.flags.replace(/[<>]/g, ''), option.description]),
  ].map(([usage, help]) => `| \`${usage.replaceAll('|', '\\|')}\` | ${help} |\n`);
  const summary = command.description().replace(/^./, (letter) => letter.toUpperCase());
  const options = rows.length > 0 ? `\n| Option | Meaning |\n| --- | --- |\n${rows.join('')}` : '';
  return [`## ${name}\n\n${summary}.\n${options}`];
}

/** The reference page for every command and option, in Markdown. */
export function referencePage(): string {
  const program = createProgram(new Shell());
  const pages = program.commands.flatMap((command) => sections(command, program.name()));
  return [INTRODUCTION, ...pages].join('\n');
}
