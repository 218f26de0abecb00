// Keeps what is typed in the kernel lab. Any number of windows may be open, and no text is lost
// when two edit one source.
import * as z from 'zod';
import type { Replies, ShaderEdits } from '../bridge/replies.js';
import type { Request } from '../bridge/requests.js';
import { workbenchFolder } from '../system/home.js';
import { recallState, rememberState } from './remembered.js';

const MOST_EARLIER = 20;
const KEYS = { edits: 'lab.edits', earlier: 'lab.earlierEdits' };

export function recallEdits(state = recallState('state')): ShaderEdits {
  return {
    edits: z.record(z.string(), z.string()).catch({}).parse(state[KEYS.edits]),
    earlier: z.record(z.string(), z.array(z.string())).catch({}).parse(state[KEYS.earlier]),
  };
}

export function saveEdit({ key, before, code }: Request<'saveEdit'>): Replies['saveEdit'] {
  const state = recallState('state');
  const known = recallEdits(state);
  const { [key]: stored, ...others } = known.edits as Record<string, string | undefined>;
  const shelved = known.earlier[key] ?? [];
  const texts = shelved.filter((text) => text !== code && text !== stored);
  const isLost = stored !== undefined && stored !== code;
  const displaced = isLost && stored !== before;
  if (isLost && (displaced || code === undefined)) texts.push(stored);
  // Going back to an earlier text puts the present one behind all others, so they come round in turn.
  else if (isLost && shelved.includes(code as string)) texts.unshift(stored);

  const edits = (code === undefined ? others : { ...others, [key]: code }) as ShaderEdits['edits'];
  const earlier = { ...known.earlier, [key]: texts.slice(-MOST_EARLIER) };
  if (!rememberState('state', { ...state, [KEYS.edits]: edits, [KEYS.earlier]: earlier })) {
    throw new Error(`The edit could not be saved in ${workbenchFolder()}.`);
  }
  return { edits, earlier, displaced };
}
