// The doctor's findings as one file, which names neither the user nor the machine.
import { cpus, homedir, hostname, totalmem } from 'node:os';
import { dirname } from 'node:path';
import { MIB } from '../../../common/numbers.js';
import type { DoctorResult } from './schema.js';

/** A path in a message. Folders' names may have spaces, so it runs to the last separator before a stop. */
const PATH = /(?:\b[A-Za-z]:[\\/]|\\\\|(?<![\w.>/])\/(?=[^\s/]))(?:[^:;,'"`\n]*[\\/])?/g;
/** These say nothing of a person, and much of a driver. */
const OF_THE_SYSTEM = /^(\/(usr|lib|lib64|etc|dev)\/|[A-Za-z]:\\Windows\\)[^\s]*$/i;

function withoutPersonal(text: string, folders: Readonly<Record<string, string>>): string {
  const known = Object.entries(folders)
    .filter(([, path]) => dirname(path) !== path)
    .sort((a, b) => b[1].length - a[1].length);
  const named = known.reduce((own, [name, path]) => own.replaceAll(path, `<${name}>`), text);
  return named.replace(PATH, (path) => (OF_THE_SYSTEM.test(path) ? path : '<folder>/'));
}

export function sharedReport({ paths, ...result }: DoctorResult): string {
  const folders = { ...paths, home: homedir() };
  const machine = { processor: cpus().at(0)?.model, memoryMib: Math.round(totalmem() / MIB) };
  const scrub = (key: string, value: unknown): unknown => {
    const isProse = typeof value === 'string' && ['finding', 'remedy'].includes(key);
    return isProse ? withoutPersonal(value, folders).replaceAll(hostname(), '<host>') : value;
  };
  return `${JSON.stringify({ ...result, ...machine }, scrub, 2)}\n`;
}
