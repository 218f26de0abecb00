// A side's source: its variant or file, followed as it changes on the disk, and any edit over that.
import { useEffect, useRef } from 'preact/hooks';
import { MANIFEST_NAME, SHADER_NAME } from '../../../main/jobs/lab/ab/schema.js';
import { call } from '../../bridge.js';
import { useWatch } from '../../documents/watch.js';
import { fileName } from '../../format.js';
import { change } from '../../forms/values.js';
import { say } from '../../state.js';
import { pick } from '../../widgets/file-picker.js';
import { filesChanged, useLoad, type Loading } from '../../widgets/hooks.js';
import { edits, switchTo } from './edits.js';
import { afterSave, editKey, lastRead, params, partsOf, type SideKey } from './state.js';

export interface Source extends Loading<string> {
  /** Set if Save writes to the side's own file, and does not ask for a name. */
  readonly isOwnFile: boolean;
}

export type Sources = Readonly<Record<SideKey, Source>>;

/** The newer text wins, as it does in `ab --watch`. */
function follow(key: string, path: string, code: string): void {
  const before = lastRead.get(key);
  lastRead.set(key, code);
  if (before === undefined || before === code) return;
  afterSave();
  if (edits.peek()[key] === undefined) return;
  switchTo(key, undefined);
  say(`${fileName(path)} has changed on the disk. Your edit is kept: Undo revert brings it back.`);
}

function useSource(side: SideKey): Source {
  const [key, { base }] = [editKey(side), partsOf(side)];
  const request = { kernel: String(params.value.kernel), side: base };
  useWatch([SHADER_NAME.test(base) ? base : undefined]);
  const loading = useLoad(
    key,
    base === '' ? undefined : async () => ({ key, ...(await call('shader', request)) }),
  );
  // What is typed into the last variant's source would be kept as an edit of the next.
  const original = loading.value?.key === key ? loading.value : undefined;
  useEffect(() => original && follow(key, base, original.code), [original]);
  const edit = edits.value[key];
  return {
    isBusy: loading.isBusy,
    error: edit === undefined ? loading.error : undefined,
    value: edit ?? original?.code,
    isOwnFile: original?.isOwnFile ?? false,
  };
}

function useManifestSaves(): void {
  const kernel = String(params.value.kernel);
  const paths = MANIFEST_NAME.test(kernel) ? [kernel] : [];
  useWatch(paths);
  const ask = async (): Promise<string[]> => [kernel, ...(await call('stamps', { paths })).stamps];
  const [path, stamp] = useLoad(paths, paths.length > 0 ? ask : undefined).value ?? [];
  const known = useRef<string>();
  useEffect(() => {
    if (path && known.current === path) afterSave();
    known.current = path;
  }, [path, stamp]);
}

export function useSources(): Sources {
  useManifestSaves();
  return { a: useSource('a'), b: useSource('b') };
}

export function canSave(side: SideKey, { isOwnFile, value }: Source): boolean {
  return (isOwnFile ? edits.value[editKey(side)] : value) !== undefined;
}

/** The text that the file had is kept as an earlier one. */
export async function saveSource(side: SideKey, { value: code, isOwnFile }: Source): Promise<void> {
  const [key, { base, settings }] = [editKey(side), partsOf(side)];
  const [path] = isOwnFile ? [base] : await pick({ title: 'Save as .wgsl', mode: 'save' });
  if (!path || code === undefined) return;
  const { replaced } = await call('saveShader', { path, code });
  if (isOwnFile) lastRead.set(key, code);
  else change(params, { [side]: settings ? `${path}:${settings}` : path });

  // Whatever has been typed meanwhile stays an edit.
  if (edits.peek()[key] === code) switchTo(key, undefined);
  if (replaced !== undefined && edits.peek()[editKey(side)] === undefined) {
    switchTo(editKey(side), replaced);
    switchTo(editKey(side), undefined);
  }
  filesChanged.value++;
  say(`Wrote ${path}`);
  afterSave();
}
