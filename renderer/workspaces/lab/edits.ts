// What has been typed over the sources, kept in step with the workbench and so with other tabs.
import { signal } from '@preact/signals';
import type { ShaderEdits } from '../../../main/bridge/replies.js';
import { messageOf } from '../../../main/common/errors.js';
import { call } from '../../bridge.js';
import { saveAtRest, say } from '../../state.js';

type Texts = Readonly<Record<string, string | undefined>>;

const DISPLACED =
  'Another tab had edited this source too. Its text is kept: Earlier text brings it back.';

export const edits = signal<Texts>({});
export const earlier = signal<ShaderEdits['earlier']>({});

/** What this page knows to be stored. */
let stored: Texts = {};
/** Requests go one at a time, so that an older text never overtakes a newer one. */
let latest: Promise<void> = Promise.resolve();

function unsavedKeys(): string[] {
  const keys = Object.keys({ ...stored, ...edits.peek() });
  return keys.filter((key) => edits.peek()[key] !== stored[key]);
}

/** Takes up other tabs' edits, but for sources that are being typed in here. */
function adopt(reply: ShaderEdits): void {
  const unsaved = unsavedKeys();
  const keeping = (own: Texts): Texts => ({
    ...reply.edits,
    ...Object.fromEntries(unsaved.map((key) => [key, own[key]])),
  });
  stored = keeping(stored);
  edits.value = keeping(edits.peek());
  earlier.value = reply.earlier;
}

async function send(key: string, code: string | undefined): Promise<void> {
  if (code === stored[key]) return;
  const reply = await call('saveEdit', { key, before: stored[key], code });
  stored = { ...stored, [key]: code };
  adopt(reply);
  if (reply.displaced) say(DISPLACED);
}

function inTurn(request: () => Promise<void>): void {
  latest = latest.then(request).catch((error: unknown) => say(messageOf(error), true));
}

function save(): void {
  for (const key of unsavedKeys()) {
    const code = edits.peek()[key];
    inTurn(() => send(key, code));
  }
}

export function setEdit(key: string, code: string): void {
  edits.value = { ...edits.value, [key]: code };
}

/** Puts another text in, or none. The present one is saved first, and so becomes an earlier one. */
export function switchTo(key: string, code: string | undefined): void {
  save();
  edits.value = { ...edits.value, [key]: code };
  // Even if it equals what is stored now, since the text before it may still be on its way.
  inTurn(() => send(key, code));
}

export async function connectEdits(): Promise<void> {
  const refresh = async (): Promise<void> => adopt(await call('edits', {}));
  await refresh();
  saveAtRest(() => edits.value, save);
  addEventListener('focus', () => inTurn(() => refresh().catch(() => undefined)));
}
