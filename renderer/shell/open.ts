// Sends a file to the workspace that it belongs in.
import type { PickOptions } from '../../main/bridge/replies.js';
import { call } from '../bridge.js';
import type { Use } from '../documents/documents.js';
import { fileName } from '../format.js';
import { message, recent, say, workspace } from '../state.js';
import { pick } from '../widgets/file-picker.js';
import { askUse } from './open-as.js';
import { shown, workspaces, type Opened } from './workspaces.js';

const MOST_RECENT = 8;
const IS_PONI = /\.(poni|geom)$/i;
/** A master's own data files come with it in a drop. */
const IS_MASTER = /_master\.h5$/i;

let latestTurn = 0;

/** What a file is open as already, if it is. */
function useOfOpen(paths: readonly string[]): Use | undefined {
  const open = workspaces.value.flatMap(({ documents }) => documents?.all.value ?? []);
  return open.find((document) => document.paths.join() === paths.join())?.use;
}

/** Without `as`, the file decides, or else the user. */
export async function openPaths(given: readonly string[], as?: Use | 'ask'): Promise<void> {
  const data = given.filter((path) => !IS_PONI.test(path));
  const masters = data.filter((path) => IS_MASTER.test(path));
  const paths = masters.length > 0 ? masters : data;
  const path = paths.at(0) ?? given.at(0);
  if (path === undefined) return;
  const turn = ++latestTurn;
  if (shown.value.openAny) return shown.value.openAny(path);
  say(`Opening ${fileName(path)}…`);
  const found = await call('identify', { path });
  // A file that was quicker to tell has been opened since.
  if (turn !== latestTurn) return;
  message.value = undefined;

  const poni = given.find((other) => IS_PONI.test(other)) ?? found.poni;
  const decide = async (): Promise<Opened['kind'] | undefined> => {
    if (as === 'ask') return askUse(paths);
    if (found.kind === 'profiles') return found.kind;
    if (as) return as;
    if (found.isPicture || shown.value.adopts?.includes(found.kind)) return 'images';
    if (found.isSure) return found.kind;
    return poni === undefined ? (useOfOpen(paths) ?? askUse(paths, found.kind)) : 'frames';
  };
  const kind = await decide();
  const taker = workspaces.value.find(({ takes }) => kind && takes?.includes(kind));
  if (!kind || !taker) return;
  recent.value = [path, ...recent.value.filter((other) => other !== path)].slice(0, MOST_RECENT);
  await taker.open?.({
    kind,
    paths: paths.length > 0 ? paths : [path],
    poni,
    hasBroughtPoni: data.length < given.length,
  });
  workspace.value = taker.name;
}

export async function chooseAndOpen(mode: PickOptions['mode'] = 'files'): Promise<void> {
  await openPaths(await pick({ title: 'Open', mode }));
}
