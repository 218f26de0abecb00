// What a shader declares outside its functions: constants, uniforms and buffers, with their types.
import { WgslReflect, type MemberInfo } from 'wgsl_reflect/wgsl_reflect.module.js';
import { namesUsedBy, outlineOf, resourcesOf } from '../core/wgsl-usage.js';

export type Scalar = 'f32' | 'f16' | 'u32' | 'i32';

const SUFFIXES: Readonly<Record<string, Scalar>> = { f: 'f32', h: 'f16', u: 'u32', i: 'i32' };
const NUMBER = String.raw`0x[\da-fA-F]+|[+-]?[\d.]+(?:e[+-]?\d+)?`;

/** The code with spaces for its comments and for all within braces, so that the rest keeps its place. */
function moduleScopeOf(code: string): string {
  let [comments, braces] = [0, 0];
  let isInLineComment = false;
  return code.replace(/\/\*|\*\/|\/\/|[^]/g, (token) => {
    if (isInLineComment) isInLineComment = token !== '\n';
    else if (token === '/*') comments++;
    else if (comments > 0) comments -= Number(token === '*/');
    else if (token === '//') isInLineComment = true;
    else if (token === '{' || token === '}') braces += token === '{' ? 1 : -1;
    else if (braces === 0) return token;
    return ' '.repeat(token.length);
  });
}

export function declared(code: string, keyword: 'override' | 'const'): string[] {
  const pattern = new RegExp(`\\b${keyword}\\s+(\\w+)`, 'g');
  return [...outlineOf(code).declarations.matchAll(pattern)].map(([, name]) => name);
}

/** A number as it is written, without its suffix, and where it begins in the code. */
export interface Literal {
  readonly text: string;
  readonly start: number;
}

/** The `const` declarations whose values are plain numbers, by name. */
export function literalsIn(code: string): Map<string, Literal> {
  const pattern = new RegExp(String.raw`(\bconst\s+(\w+)[^=;]*=\s*)(${NUMBER})[uifh]?\s*;`, 'g');
  const matches = [...moduleScopeOf(code).matchAll(pattern)];
  return new Map(
    matches.map(({ 1: head, 2: name, 3: text, index }) => [
      name,
      { text, start: index + head.length },
    ]),
  );
}

function scalarNamed(name: string): Scalar | undefined {
  const suffix = /^(?:vec\d|mat\dx\d)([fhui])$/.exec(name)?.[1];
  return suffix ? SUFFIXES[suffix] : Object.values(SUFFIXES).find((scalar) => scalar === name);
}

/** Undefined for a struct of several kinds of numbers. */
function scalarOf({ name, format, members }: MemberInfo['type']): Scalar | undefined {
  if (!members) return format ? scalarOf(format) : scalarNamed(name);
  const scalars = new Set(members.map(({ type }) => scalarOf(type)));
  return scalars.size === 1 ? [...scalars][0] : undefined;
}

/** The type that is written, or else that of a default which is a plain number. */
function overrideType(declarations: string, name: string): Scalar | undefined {
  const find = (pattern: string): (string | undefined)[] =>
    new RegExp(pattern).exec(declarations) ?? [];
  const [, written] = find(String.raw`\boverride\s+${name}\s*:\s*(\w+)`);
  if (written) {
    return scalarNamed(find(String.raw`\balias\s+${written}\s*=\s*(\w+)`)[1] ?? written);
  }
  const [, text, suffix] = find(String.raw`\boverride\s+${name}\s*=\s*(${NUMBER})([uifh]?)\s*;`);
  if (text === undefined) return undefined;
  return suffix ? SUFFIXES[suffix] : isFloatLiteral(text) ? 'f32' : 'i32';
}

export function isFloatLiteral(text: string): boolean {
  return !text.startsWith('0x') && /[.e]/.test(text);
}

export interface StorageBuffer {
  readonly name: string;
  readonly scalar: Scalar | undefined;
  readonly isWritable: boolean;
}

export interface ShaderInterface {
  /** Its `override` declarations and the members of its uniforms, with their types where those are plain. */
  readonly values: ReadonlyMap<string, Scalar | undefined>;
  /** Those that the entry point uses. */
  readonly buffers: readonly StorageBuffer[];
}

/** Undefined if its bindings cannot be read, which is reported when it is compiled. */
export function interfaceOf(code: string, entry = 'main'): ShaderInterface | undefined {
  const outline = outlineOf(code);
  let reflection: WgslReflect;
  try {
    reflection = new WgslReflect(resourcesOf(outline));
  } catch {
    return undefined;
  }
  const values = new Map<string, Scalar | undefined>();
  for (const uniform of reflection.uniforms) {
    for (const { name, type } of uniform.members ?? [uniform]) values.set(name, scalarOf(type));
  }
  for (const name of declared(code, 'override'))
    values.set(name, overrideType(outline.declarations, name));
  const used = namesUsedBy(outline, entry);
  const buffers = reflection.storage
    .filter(({ name }) => used.has(name))
    .map(({ name, type, access }) => ({
      name,
      scalar: scalarOf(type),
      isWritable: access === 'read_write',
    }));
  return { values, buffers };
}
