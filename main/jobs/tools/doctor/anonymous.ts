// The doctor's findings as one file, which names neither the user nor the machine.
import { cpus, homedir, hostname, totalmem } from 'node:os';
import { dirname } from 'node:path';
import { MIB } from '../../../common/numbers.js';
import type { DoctorResult } from './schema.js';

/** A path in a message starts at a root, or at a folder that has been replaced by its name. */
const START = /(?:\b[A-Za-z]:[\\/]|\\\\|(?<![\w./])\/(?=[^\s/])|(?<=>)\\)/;
/** Names may have spaces, so it runs to the next stop, or to the end of a file's name before that. */
const REST = /(?:[^:;,'"`\n]*[\\/])?(?:[^:;,'"`\n\s]+\.\w+\b|[^:;,'"`\n]*)/;
const PATH = new RegExp(START.source + REST.source, 'g');
/** These say nothing of a person, and much of a driver. */
const OF_THE_SYSTEM = /^(\/(usr|lib|lib64|etc|dev)\/|[A-Za-z]:\\Windows\\)[^\s]*$/i;

function withoutPersonal(text: string, folders: Readonly<Record<string, string>>): string {
  const known = Object.entries(folders)
    .filter(([, path]) => dirname(path) !== path)
    .sort((a, b) => b[1].length - a[1].length);
  const named = known.reduce((own, [name, path]) => own.replaceAll(path, `<${name}>`), text);
  const hidden = named.replace(PATH, (path) => (OF_THE_SYSTEM.test(path) ? path : '<path>'));
  const host = hostname().replaceAll('.', '\\.');
  return hidden.replace(new RegExp(`\\b${host}\\b`, 'gi'), '<host>');
}

export function sharedReport({ paths, ...result }: DoctorResult): string {
  const folders = { ...paths, user: homedir() };
  const machine = { processor: cpus().at(0)?.model, memoryMib: Math.round(totalmem() / MIB) };
  const scrub = (key: string, value: unknown): unknown => {
    const isProse = typeof value === 'string' && ['finding', 'remedy'].includes(key);
    return isProse ? withoutPersonal(value, folders) : value;
  };
  return `${JSON.stringify({ ...result, ...machine }, scrub, 2)}\n`;
}
