// Turns what was typed for A and B into contenders.
import { basename } from 'node:path';
import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import { chooseVariant, type Kernel, type OwnShader } from '../../../../gpu/core/kernel.js';
import { checkOwnConstants, checkSettings } from '../../../../gpu/lab/constant-checks.js';
import { makeContender, type Contender, type Settings } from '../../../../gpu/lab/contender.js';
import { ownVariant, type Manifest, type Sized } from '../../../../gpu/lab/own-kernel.js';
import {
  originOf,
  startingPoint,
  variantNamed,
  type Origin,
} from '../../../../gpu/lab/starting-point.js';
import { InputError } from '../../../common/errors.js';
import { readText } from '../../../io/read-text.js';
import type { JobContext } from '../../context.js';
import { constantValue } from './schema.js';

const FILE_AND_SETTINGS = /^(.*\.wgsl)(?::(.*))?$/is;
const NAME_AND_SETTINGS = /^([^:]*)(?::(.*))?$/s;

export interface SideChoice {
  readonly label: string;
  readonly settings: Settings;
  /** For a file, the variant that its first line names, if it does. */
  readonly variant?: string;
  readonly shader?: OwnShader;
  readonly origin?: Origin;
}

function parseSettings(text: string | undefined): Settings {
  const entries = text?.split(',').map((setting): [string, number] => {
    const [, name, written] = /^\s*(\w+)\s*=\s*(\S+)\s*$/.exec(setting) ?? [];
    const value = constantValue(written);
    if (Number.isFinite(value)) return [name, value];
    throw new InputError(`A constant is set as NAME=NUMBER, not as "${setting}".`);
  });
  return Object.fromEntries(entries ?? []);
}

export async function readSide(context: JobContext, typed: string): Promise<SideChoice> {
  const asFile = FILE_AND_SETTINGS.exec(typed);
  const [, name = typed, settings] = asFile ?? NAME_AND_SETTINGS.exec(typed) ?? [];
  if (!asFile) return { label: typed, variant: name, settings: parseSettings(settings) };
  context.addInputs([name]);
  const shader = { name, code: await readText(name) };
  const origin = originOf(shader.code);
  const label = basename(name) + typed.slice(name.length);
  return { label, shader, origin, variant: origin?.variant, settings: parseSettings(settings) };
}

/** Refuses what can be told to be wrong before a device is opened. */
export function checkSide<Problem>(
  kernel: Kernel<Problem>,
  { label, variant, origin }: SideChoice,
): void {
  if (origin && origin.kernel !== kernel.name)
    throw new InputError(`${label} is for ${origin.kernel}, not for ${kernel.name}.`);
  if (variant !== undefined) variantNamed(kernel, variant);
}

/** A file's text, or a variant's as `kernels export` writes it. */
export function sourceOf<Problem>(
  kernel: Kernel<Problem>,
  { shader, variant = '' }: SideChoice,
): string {
  return shader?.code ?? startingPoint(kernel, variant);
}

/** A file that names no variant gets the dispatches of the other side's. */
export function builtInContender<Problem>(
  kernel: Kernel<Problem>,
  own: SideChoice,
  other: SideChoice,
  problem: Problem,
  device: DeviceInfo,
): Contender<Problem> {
  const base = chooseVariant(kernel, device, problem, own.variant ?? other.variant);
  const changes = { ...own, replaces: own.origin?.shader };
  const contender = makeContender(own.label, base, changes, problem, device);
  return { ...contender, notices: checkSettings(own.label, contender.plan.passes, own.settings) };
}

export function ownContender(
  manifest: Manifest,
  { label, shader, settings }: SideChoice,
  problem: Sized,
  device: DeviceInfo,
): Contender<Sized> {
  if (!shader)
    throw new InputError(`With a manifest, both sides are .wgsl files, and "${label}" is not one.`);
  const variant = ownVariant(manifest, shader, settings);
  const contender = makeContender(
    label,
    variant,
    { settings },
    problem,
    device,
    Object.keys(manifest.constants),
  );
  const [pass] = contender.plan.passes;
  return {
    ...contender,
    notices: checkOwnConstants(label, pass, settings, manifest, problem.size),
  };
}
