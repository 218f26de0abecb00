import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const CHECKOUT = join(import.meta.dirname, '../..');

/** Runs any program, and gives its status and output. */
export function attempt(program, args, options = {}) {
  return new Promise((resolve) =>
    execFile(
      program,
      args.map(String),
      { maxBuffer: Infinity, ...options },
      (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );
}

/** The standard output of a program that must succeed. */
export async function outputOf(program, args, options = {}) {
  const { status, stdout, stderr } = await attempt(program, args, options);
  if (status !== 0) throw new Error(`${program} ${args.join(' ')}: ${status}\n${stdout}${stderr}`);
  return stdout;
}

/** The blocks of one language in a page of the manual. */
export function codeIn(page, language) {
  const blocks = readFileSync(join(CHECKOUT, 'docs', page), 'utf8').matchAll(
    /```(\w+)\n([^]*?)```/g,
  );
  return [...blocks].filter(([, name]) => name === language).map(([, , code]) => code);
}
