// One side of a session: a variant as it is, with other constants, or with a user's shader.
import { InputError } from '../../main/common/errors.js';
import type { Gpu } from '../core/device.js';
import type { DeviceInfo } from '../core/device-info.js';
import type { OwnShader, Pass, Plan, Variant } from '../core/kernel.js';
import { shaderSource, withIncludes } from '../core/shader-source.js';
import { declared, isFloatLiteral, literalsIn } from './declarations.js';

export type Settings = Readonly<Record<string, number>>;

export interface Changes {
  /** Values for `override` and `const` declarations, for uniforms, and for `workgroups`. */
  readonly settings: Settings;
  readonly shader?: OwnShader;
  /** The shader that it stands in for; by default the one that does most of the work. */
  readonly replaces?: string;
}

export interface Contender<Problem> {
  /** What the user called it. */
  readonly label: string;
  /** Its plan is for one problem only. */
  readonly variant: Variant<Problem>;
  readonly plan: Plan;
  /** Of constants that it does not get as they were given. */
  readonly notices?: readonly string[];
}

export function heaviestPass({ passes }: Plan): Pass {
  return passes.reduce((most, pass) => (pass.operations > most.operations ? pass : most));
}

export function codeOf({ shader }: Pass): string {
  return typeof shader === 'string' ? shaderSource(shader) : shader.code;
}

export function shaderNameOf({ shader }: Pass): string {
  return typeof shader === 'string' ? shader : shader.name;
}

/** A `const` can be set if its value is a plain number. The number keeps its type. */
function withLiteral(code: string, name: string, value: number): string {
  const literal = literalsIn(code).get(name);
  if (!literal) return code;
  const { text, start } = literal;
  const written = isFloatLiteral(text) ? value.toExponential() : String(value);
  return code.slice(0, start) + written + code.slice(start + text.length);
}

/** What `Changes.settings` may name in a pass. */
export function settableIn(pass: Pass): string[] {
  const code = codeOf(pass);
  const literals = literalsIn(code).keys();
  return [...declared(code, 'override'), ...literals, ...Object.keys(pass.params ?? {})];
}

function only<Value>(
  values: Readonly<Record<string, Value>>,
  names: readonly string[],
): Record<string, Value> {
  return Object.fromEntries(Object.entries(values).filter(([name]) => names.includes(name)));
}

function withSettings(pass: Pass, settings: Settings): Pass {
  const original = codeOf(pass);
  const literals = Object.entries(only(settings, declared(original, 'const')));
  const code = literals.reduce((text, [name, value]) => withLiteral(text, name, value), original);
  return {
    ...pass,
    shader: code === original ? pass.shader : { name: shaderNameOf(pass), code },
    // A user's shader may have dropped some of the variant's constants.
    constants: only({ ...pass.constants, ...settings }, declared(code, 'override')),
    params: { ...pass.params, ...only(settings, Object.keys(pass.params ?? {})) },
  };
}

function withShader(plan: Plan, { shader, replaces }: Changes, label: string): Plan {
  if (!shader) return plan;
  const names = plan.passes.map(shaderNameOf);
  const replaced = replaces ?? shaderNameOf(heaviestPass(plan));
  if (!names.includes(replaced)) {
    throw new InputError(
      `${label} stands in for ${replaced}, but its variant runs ${[...new Set(names)].join(', ')}.`,
    );
  }
  const own = { name: shader.name, code: withIncludes(shader.code, shader.name) };
  return {
    ...plan,
    passes: plan.passes.map((pass, index) =>
      names[index] === replaced ? { ...pass, shader: own } : pass,
    ),
  };
}

/** `alsoSettable` are names that the variant itself has already taken care of. */
export function makeContender<Problem>(
  label: string,
  base: Variant<Problem>,
  changes: Changes,
  problem: Problem,
  device: DeviceInfo,
  alsoSettable: readonly string[] = [],
): Contender<Problem> {
  const { workgroups, ...settings } = changes.settings;
  const original = withShader(base.plan(problem, device), changes, label);
  const known = new Set([...original.passes.flatMap(settableIn), ...alsoSettable]);
  const unknown = Object.keys(settings).find((name) => !known.has(name));
  if (unknown !== undefined) {
    throw new InputError(
      `${label}: there is no constant ${unknown}. It has ${[...known, 'workgroups'].join(', ')}.`,
    );
  }
  const setsGrid = 'workgroups' in changes.settings;
  if (setsGrid && !(Number.isInteger(workgroups) && workgroups > 0)) {
    throw new InputError(`${label}: workgroups must be a whole number above 0.`);
  }
  const heaviest = heaviestPass(original);
  const passes = original.passes.map((pass) => ({
    ...withSettings(pass, settings),
    ...(setsGrid && pass === heaviest && { workgroups, grid: undefined }),
  }));
  const plan = { ...original, passes };
  return { label, plan, variant: { ...base, name: label, plan: () => plan } };
}

export type CompilerMessage = Pick<
  GPUCompilationMessage,
  'type' | 'message' | 'lineNum' | 'linePos' | 'length'
>;

/** Lines and columns count from 1, and are 0 for a message without a place. */
export async function compilerMessages({ device }: Gpu, code: string): Promise<CompilerMessage[]> {
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code });
  const [{ messages }] = await Promise.all([module.getCompilationInfo(), device.popErrorScope()]);
  return messages.map(({ type, message, lineNum, linePos, length }) => {
    return { type, message, lineNum, linePos, length };
  });
}

/** Throws the compiler's first error in a shader, with its line and column. */
export async function checkSyntax(gpu: Gpu, { name, code }: OwnShader): Promise<void> {
  const error = (await compilerMessages(gpu, code)).find(({ type }) => type === 'error');
  if (!error) return;
  const { lineNum, linePos, message } = error;
  const line = code.split(/\r?\n/)[lineNum - 1] ?? '';
  const pointer = `${line.slice(0, Math.max(linePos - 1, 0)).replace(/\S/g, ' ')}^`;
  throw new InputError(`${name}:${lineNum}:${linePos}: ${message}\n  ${line}\n  ${pointer}`);
}
