// Sends a file to the workspace that it belongs in.
import type { PickOptions } from '../../main/bridge/replies.js';
import { call } from '../bridge.js';
import { fileName } from '../format.js';
import { message, recent, say, workspace } from '../state.js';
import { pick } from '../widgets/file-picker.js';
import { shown, workspaces, type Opened } from './workspaces.js';

const MOST_RECENT = 8;
const IS_PICTURE = /\.(png|jpe?g)$/i;
const IS_PONI = /\.(poni|geom)$/i;
/** A master's own data files come with it in a drop. */
const IS_MASTER = /_master\.h5$/i;

let latestTurn = 0;

export async function openPaths(given: readonly string[]): Promise<void> {
  const data = given.filter((path) => !IS_PONI.test(path));
  const masters = data.filter((path) => IS_MASTER.test(path));
  const paths = masters.length > 0 ? masters : data;
  const path = paths.at(0) ?? given.at(0);
  if (path === undefined) return;
  const turn = ++latestTurn;
  if (shown.value.openAny) return shown.value.openAny(path);
  say(`Opening ${fileName(path)}…`);
  const { kind, poni } = await call('identify', { path });
  // A file that was quicker to tell has been opened since.
  if (turn !== latestTurn) return;
  message.value = undefined;
  recent.value = [path, ...recent.value.filter((other) => other !== path)].slice(0, MOST_RECENT);

  const files: Opened = {
    kind,
    paths: paths.length > 0 ? paths : [path],
    isPicture: IS_PICTURE.test(path),
    poni: given.find((other) => IS_PONI.test(other)) ?? poni,
  };
  const taker = [shown.value, ...workspaces.value].find((candidate) =>
    candidate.takes?.(files, candidate === shown.value),
  );
  if (!taker) return;
  await taker.open?.(files);
  workspace.value = taker.name;
}

export async function chooseAndOpen(mode: PickOptions['mode'] = 'files'): Promise<void> {
  await openPaths(await pick({ title: 'Open', mode }));
}
