// What Windows programs need of the system that they are installed on.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Parts of every Windows 10. A module imports from the Node that loads it. */
const OF_THE_SYSTEM =
  /^(api-ms-win-.*|(kernel32|user32|advapi32|ole32|oleaut32|rpcrt4|shell32|ws2_32|crypt32|bcrypt|dbghelp|iphlpapi|psapi|userenv|winmm|msvcrt|ntdll)\.dll|node\.exe)$/;
/** A builder's System32 has these, and a user's need not. */
const REDISTRIBUTABLE = /^(msvcp|vcruntime|concrt|vcomp|vccorlib|mfc)\d/;
const BINARY = /\.(exe|dll|node)$/i;

/** Offsets within the headers of a 64-bit program, and the lengths of its tables' entries. */
const PE = {
  start: 0x3c,
  sections: 6,
  optionalBytes: 20,
  optional: 24,
  imports: 120,
  section: 40,
  entry: 20,
};

/** The libraries that must be there for it to load, in small letters. */
export function importsOf(path) {
  const bytes = readFileSync(path);
  const start = bytes.readUInt32LE(PE.start);
  const optional = start + PE.optional;
  // A 32-bit program's addresses are 16 bytes shorter in all.
  const table = bytes.readUInt32LE(optional + PE.imports - (bytes[optional + 1] === 1 ? 16 : 0));
  const firstSection = optional + bytes.readUInt16LE(start + PE.optionalBytes);
  const sections = Array.from({ length: bytes.readUInt16LE(start + PE.sections) }, (_, index) => {
    const at = firstSection + index * PE.section;
    return { address: bytes.readUInt32LE(at + 12), offset: bytes.readUInt32LE(at + 20) };
  });
  const offsetOf = (address) => {
    const section = sections.findLast((own) => own.address <= address);
    return section.offset + address - section.address;
  };
  const names = [];
  for (let at = table && offsetOf(table); at && bytes.readUInt32LE(at + 12); at += PE.entry) {
    const name = offsetOf(bytes.readUInt32LE(at + 12));
    names.push(bytes.toString('latin1', name, bytes.indexOf(0, name)).toLowerCase());
  }
  return names;
}

function isOfTheSystem(name) {
  const { SystemRoot } = process.env;
  const isHere = SystemRoot !== undefined && existsSync(join(SystemRoot, 'System32', name));
  return OF_THE_SYSTEM.test(name) || (isHere && !REDISTRIBUTABLE.test(name));
}

/** Those that are neither Windows' own nor beside it, which is where a module's are looked for. */
export function missingImports(path) {
  const beside = readdirSync(dirname(path)).map((name) => name.toLowerCase());
  return importsOf(path).filter((name) => !isOfTheSystem(name) && !beside.includes(name));
}

export function binariesUnder(folder) {
  const names = readdirSync(folder, { recursive: true });
  return names.filter((name) => BINARY.test(name)).map((name) => join(folder, name));
}

export function checkImports(folder) {
  for (const path of binariesUnder(folder)) {
    const missing = missingImports(path);
    if (missing.length > 0)
      throw new Error(`${path} needs ${missing.join(', ')}, which a new Windows does not have.`);
  }
}
