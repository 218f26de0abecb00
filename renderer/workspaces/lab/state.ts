import type { Run } from '../../../main/bridge/runs.js';
import { call } from '../../bridge.js';
import { fileName } from '../../format.js';
import { typedParams } from '../../forms/values.js';
import {
  onJobDone,
  places,
  remembered,
  rememberedForm,
  submitForm,
  type Params,
} from '../../state.js';
import { edits } from './edits.js';

export type SideKey = 'a' | 'b';

export const params = rememberedForm('lab.params', 'ab', {
  kernel: 'integrate',
  a: 'per-pixel-atomics',
  b: 'plain-first',
});
/** The one that is shown, with the file of its difference image while that is kept. */
export const session = remembered<{ run?: number; difference?: string }>('lab.session', {});

/** A side as its variant or file, and its constants. */
export function partsOf(side: SideKey): { base: string; settings: string } {
  const typed = (params.value[side] as string | undefined) ?? '';
  const [, base = '', settings = ''] = /^(.*\.wgsl|[^:]*)(?::(.*))?$/is.exec(typed) ?? [];
  return { base, settings };
}

export function editKey(side: SideKey): string {
  return JSON.stringify([params.value.kernel, side, partsOf(side).base]);
}

/** An edited side becomes a file, so that its session can be repeated. */
export async function jobParams(): Promise<Params> {
  const sides: Record<string, string> = {};
  for (const side of ['a', 'b'] as const) {
    const { base, settings } = partsOf(side);
    const code = edits.value[editKey(side)];
    const name = `${fileName(base)
      .replace(/(-edited)?\.wgsl$/i, '')
      .replace(/[^\w-]/g, '_')
      .slice(0, 50)}-edited`;
    const path = code === undefined ? base : (await call('keepShader', { name, code })).path;
    sides[side] = settings ? `${path}:${settings}` : path;
  }
  return { ...params.value, ...sides };
}

export async function compare(): Promise<void> {
  const { scratch, separator } = places.value;
  const difference = `${scratch}${separator}difference-${Date.now()}.tif`;
  await submitForm('ab', { difference, ...(await jobParams()) }, params);
}

onJobDone(({ kind, run, params: given }) => {
  if (kind === 'ab') session.value = { run, difference: given.difference as string | undefined };
});

export function reopenSession({ id, result, parameters }: Run): void {
  const { difference, ...options } = parameters;
  params.value = typedParams('ab', options);
  session.value = result ? { run: id, difference: difference as string | undefined } : {};
}
