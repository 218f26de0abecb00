import type { Run } from '../../../main/bridge/runs.js';
import { MANIFEST_NAME, SHADER_NAME, type AbResult } from '../../../main/jobs/lab/ab/schema.js';
import { call } from '../../bridge.js';
import { fileName } from '../../format.js';
import { change, typedParams } from '../../forms/values.js';
import {
  attempt,
  onJobDone,
  places,
  remembered,
  rememberedForm,
  say,
  submitForm,
  type Params,
} from '../../state.js';
import { edits, switchTo } from './edits.js';

export type SideKey = 'a' | 'b';
export const SIDE_KEYS = ['a', 'b'] as const;

const SAVE_PAUSE_MS = 200;
let pendingCompare: ReturnType<typeof setTimeout> | undefined;

/** These hold for one session, and would fail the next. */
const USED_UP = { out: undefined, difference: undefined, against: undefined };

export const params = rememberedForm('lab.params', 'ab', {
  kernel: 'integrate',
  a: 'per-pixel-atomics',
  b: 'plain-first',
});
/** The one that is shown, with the file of its difference image while that is kept. */
export const session = remembered<{ run?: number; difference?: string }>('lab.session', {});

export const VIEWS = {
  compare: 'Sources',
  profile: 'Why it is slow',
  grid: 'Grid',
  times: 'Over time',
};
export const view = remembered<keyof typeof VIEWS>('lab.view', 'compare');
export const comparesOnSave = remembered('lab.comparesOnSave', false);

/** Each side's file as this page last read or wrote it, by the key of its edit. */
export const lastRead = new Map<string, string>();

/** A side as its variant or file, and its constants. */
export function partsOf(side: SideKey): { base: string; settings: string } {
  const typed = (params.value[side] as string | undefined) ?? '';
  const [, base = '', settings = ''] = /^(.*\.wgsl|[^:]*)(?::(.*))?$/is.exec(typed) ?? [];
  return { base, settings };
}

export function editKey(side: SideKey): string {
  return JSON.stringify([params.value.kernel, side, partsOf(side).base]);
}

/** The name of an edited side's file, without its ending. */
export function editedStem(base: string): string {
  const stem = fileName(base).replace(/(-edited)?\.wgsl$/i, '');
  return `${stem.replace(/[^\w-]/g, '_').slice(0, 50)}-edited`;
}

/** An edited side becomes a file, so that its session can be repeated. */
export async function jobParams(): Promise<Params> {
  const sides: Record<string, string> = {};
  for (const side of SIDE_KEYS) {
    const { base, settings } = partsOf(side);
    const code = edits.value[editKey(side)];
    const name = editedStem(base);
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

/** One save may change both sides, and is still one session. */
export function afterSave(): void {
  clearTimeout(pendingCompare);
  if (comparesOnSave.peek()) pendingCompare = setTimeout(() => attempt(compare), SAVE_PAUSE_MS);
}

onJobDone(({ kind, run, params: given }) => {
  if (kind !== 'ab') return;
  session.value = { run, difference: given.difference as string | undefined };
  const used = Object.entries(USED_UP).filter(([name]) => given[name] !== undefined);
  change(params, Object.fromEntries(used));
});

/** A side's text in its file or variant now, if that can be read. */
async function presentSource(side: SideKey): Promise<string | undefined> {
  const request = { kernel: String(params.value.kernel), side: partsOf(side).base };
  return (await call('shader', request).catch(() => undefined))?.code;
}

/** Puts the sources that a session timed into the panes. An edit that was there is kept. */
async function showSources({ sources }: AbResult): Promise<void> {
  for (const side of SIDE_KEYS) {
    const key = editKey(side);
    const [timed, present] = [sources?.[side], await presentSource(side)];
    if (present !== undefined) lastRead.set(key, present);
    if (edits.peek()[key] !== timed) switchTo(key, undefined);
    switchTo(key, timed === present ? undefined : timed);
  }
  if (!sources) say('This session has no stored sources, so these are the present ones.');
}

export function reopenSession({ id, result, parameters }: Run): void {
  params.value = typedParams('ab', parameters);
  change(params, result ? USED_UP : { difference: undefined });
  const difference = parameters.difference as string | undefined;
  session.value = result ? { run: id, difference } : {};
  if (view.value !== 'profile') view.value = 'compare';
  if (result) attempt(() => showSources(result as AbResult));
}

/** A manifest's sides are files, and a variant of the last kernel cannot stay one. */
export function chooseManifest(kernel: string): void {
  const [a, b] = SIDE_KEYS.map((side) =>
    SHADER_NAME.test(partsOf(side).base) ? params.value[side] : undefined,
  );
  change(params, { kernel, a, b });
}

/** A manifest, one or two shaders, or both. A shader that was exported brings its kernel. */
export async function openFiles(paths: readonly string[]): Promise<void> {
  const manifests = paths.filter((path) => MANIFEST_NAME.test(path));
  const shaders = paths.filter((path) => SHADER_NAME.test(path)).sort();
  if (
    manifests.length > 1 ||
    shaders.length > 2 ||
    manifests.length + shaders.length < paths.length
  )
    throw new Error('The kernel lab opens one or two .wgsl files, and at most one .json manifest.');

  view.value = 'compare';
  if (manifests.length > 0) chooseManifest(manifests[0]);
  else {
    const kernel = String(params.value.kernel);
    const { origin } = await call('shader', { kernel, side: shaders[0] });
    if (origin && origin.kernel !== kernel)
      change(params, { kernel: origin.kernel, a: origin.variant });
  }
  if (shaders.length === 2) change(params, { a: shaders[0], b: shaders[1] });
  else if (shaders.length === 1) change(params, { [params.value.a ? 'b' : 'a']: shaders[0] });
}
