// Finds the constants that a shader would not get as they were given.
import { InputError } from '../../main/common/errors.js';
import type { Pass } from '../core/kernel.js';
import { codeOf, type Settings } from './contender.js';
import { declared, interfaceOf, literalsIn } from './declarations.js';
import { namesIn } from './expression.js';
import type { Manifest } from './own-kernel.js';

/** Notices of values that an integer cannot hold. One that was typed is refused, unless it keeps its bits. */
function integerNotices(
  label: string,
  pass: Pass,
  values: Pass['params'] = {},
  typed: Settings,
): string[] {
  const types = interfaceOf(codeOf(pass), pass.entry)?.values;
  return Object.entries(values).flatMap(([name, value]) => {
    const type = types?.get(name);
    if (typeof value !== 'number' || (type !== 'u32' && type !== 'i32')) return [];
    const held = type === 'u32' ? value >>> 0 : value | 0;
    if (held === value) return [];
    const fault = `${label}: ${name} is of type ${type}, which cannot hold ${value}`;
    const keepsBits = value === (value | 0) || value === value >>> 0;
    if (Object.hasOwn(typed, name) && !keepsBits) throw new InputError(`${fault}.`);
    return `${fault}, and makes ${held} of it. Give it a value of its type.`;
  });
}

function reaches(pass: Pass, name: string): boolean {
  const code = codeOf(pass);
  return literalsIn(code).has(name) || (interfaceOf(code, pass.entry)?.values.has(name) ?? true);
}

/**
 * Notices of a side's settings, which `passes` have been given. `actsElsewhere` tells whether a name
 * has an effect outside the shaders.
 */
export function checkSettings(
  label: string,
  passes: readonly Pass[],
  settings: Settings,
  actsElsewhere: (name: string) => boolean = () => false,
): string[] {
  const names = Object.keys(settings).filter((name) => name !== 'workgroups');
  if (names.length === 0) return [];
  const idle = names.filter(
    (name) => !actsElsewhere(name) && !passes.some((pass) => reaches(pass, name)),
  );
  return [
    ...passes.flatMap((pass) => integerNotices(label, pass, settings, settings)),
    ...idle.map(
      (name) =>
        `${label}: setting ${name} has no effect, since neither the shader nor its dispatch takes it. ` +
        'Declare it as an override, or leave it out.',
    ),
  ];
}

/** The constants from which the dispatch, or a value that the shader takes, is worked out. */
function namesActingOn(pass: Pass, { constants, dispatch }: Manifest): Set<string> {
  const taken = [...(interfaceOf(codeOf(pass), pass.entry)?.values.keys() ?? [])];
  const names = new Set([...dispatch.flatMap(namesIn), ...taken]);
  for (const name of names) {
    if (Object.hasOwn(constants, name))
      for (const used of namesIn(constants[name])) names.add(used);
  }
  return names;
}

/** A manifest leaves a `const` alone, since each side may have its own on purpose. */
function constNotices(label: string, pass: Pass, settings: Settings): string[] {
  const code = codeOf(pass);
  const literals = literalsIn(code);
  return declared(code, 'const').flatMap((name) => {
    const [given, literal] = [pass.params?.[name], literals.get(name)];
    if (typeof given !== 'number' || Number(literal?.text) === given) return [];
    if (literal) {
      return (
        `${label} keeps its const ${name} = ${literal.text}, although the manifest has ${given}. ` +
        `Declare it as an override, or end the side in :${name}=${given}.`
      );
    }
    if (!Object.hasOwn(settings, name)) return [];
    return `${label} keeps its const ${name}, which is no plain number. Declare it as an override.`;
  });
}

/** The same for a side of a manifest, whose constants its one pass has been given too. */
export function checkOwnConstants(
  label: string,
  pass: Pass,
  settings: Settings,
  manifest: Manifest,
  size: number,
): string[] {
  if (Object.hasOwn(settings, 'size') && settings.size !== size && !reaches(pass, 'size'))
    throw new InputError(`${label}: both sides have one size, which --size sets.`);
  const acting = namesActingOn(pass, manifest);
  return [
    ...checkSettings(label, [pass], settings, (name) => acting.has(name)),
    ...integerNotices(label, pass, pass.params, settings),
    ...constNotices(label, pass, settings),
  ];
}
