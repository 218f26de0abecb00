// Following a folder: the switch, what has come of it so far, and the line that says how it stands.
import { signal, type Signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Following } from '../../main/bridge/live.js';
import type { Request } from '../../main/bridge/requests.js';
import { messageOf } from '../../main/common/errors.js';
import { counted } from '../../main/common/text.js';
import { call } from '../bridge.js';
import { withLabels } from '../forms/labels.js';
import { Toggle } from '../widgets/controls.js';
import { NumberInput } from '../widgets/draft-input.js';
import type { Loading } from '../widgets/hooks.js';
import type { Documents } from './documents.js';
import { useKept } from './kept.js';

const POLL_MS = 500;
/** Options that are being typed start nothing. */
const TYPING_PAUSE_MS = 400;

type Followed = Pick<Request<'follow'>, 'path' | 'jobs'>;
type Patience = Pick<Request<'follow'>, 'expect' | 'assumeComplete'>;

/** A workspace's switch. It is on for one document, and off after a restart. */
export class FollowSwitch {
  private readonly document: Signal<number | undefined> = signal(undefined);

  constructor(private readonly documents: Documents) {}

  get isOn(): boolean {
    return this.document.value === this.documents.front.value;
  }

  readonly set = (isOn: boolean): void => {
    this.document.value = isOn ? this.documents.front.value : undefined;
    if (isOn) this.documents.touch();
  };
}

function usePatience(): [Patience, (patience: Patience) => void] {
  return useKept<Patience>('follow', {});
}

/** Follows a folder for as long as the view is shown, and afresh when an option changes. */
export function useFollowing(followed: Followed): Loading<Following> {
  const [state, setState] = useState<Loading<Following>>({ isBusy: true });
  const [patience] = usePatience();
  const asked = { ...followed, ...patience };
  useEffect(() => {
    const id = Math.random().toString(36).slice(2);
    let isCurrent = true;
    const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
    const follow = async (): Promise<void> => {
      let latest: Following | undefined;
      await pause(TYPING_PAUSE_MS);
      while (isCurrent) {
        try {
          const reply = await call('follow', { ...asked, id, known: latest?.version });
          latest = reply.version === latest?.version ? { ...latest, ...reply } : reply;
          if (isCurrent) setState({ value: latest, isBusy: false });
        } catch (error) {
          latest = undefined;
          if (isCurrent) setState({ error: messageOf(error), isBusy: false });
        }
        await pause(POLL_MS);
      }
      await call('unfollow', { id }).catch(() => undefined);
    };
    setState({ isBusy: true });
    void follow();
    return () => void (isCurrent = false);
  }, [JSON.stringify(asked)]);
  return state;
}

/** With this bar's labels for the flags, and without the folder that it shows anyway. */
function reasonWords(kind: string, folder: string, reason: string): string {
  const short = reason
    .replaceAll(`${folder}/`, '')
    .replaceAll(`${folder}\\`, '')
    .replace('--expect', '“Expect”')
    .replace('add --assume-complete', 'choose “Assume complete”');
  return withLabels(kind, short);
}

export function FollowStatus({
  kind,
  following,
}: {
  kind: 'reconstruct' | 'integrate';
  following: Following | undefined;
}): JSX.Element {
  const [patience, setPatience] = usePatience();
  const { folder = '', inputs = 0, counts, problems = [] } = following ?? {};
  const figures = [
    counted(inputs, kind === 'reconstruct' ? 'complete scan' : 'complete file'),
    counts?.waiting ? `${counts.waiting} not complete` : [],
    counts?.failed ? `${counts.failed} failed` : [],
  ].flat();
  const setExpected = (expect?: number): void => setPatience({ ...patience, expect });
  return (
    <div class="following">
      <div class="bar minor">
        <span class="caption" role="status" title={folder}>
          {following ? `${figures.join(', ')}, in ${folder}` : 'Starting…'}
        </span>
        <label class="end" title="Wait until an input has this many frames or projections">
          Expect{' '}
          <NumberInput
            label="Expect"
            value={patience.expect}
            onCommit={(count) => setExpected(Math.max(Math.round(count), 1))}
            onClear={() => setExpected()}
          />
        </label>
        <Toggle
          label="Assume complete"
          isOn={patience.assumeComplete === true}
          onChange={(assumeComplete) => setPatience({ ...patience, assumeComplete })}
        />
      </div>
      {problems.map(({ input, status, reason }) => {
        const named = reason.includes(input) ? reason : `${input}: ${reason}`;
        return (
          <p key={input} class={status === 'failed' ? 'note error' : 'note'}>
            {status === 'failed' ? 'Failed' : 'Not yet'}: {reasonWords(kind, folder, named)}
          </p>
        );
      })}
    </div>
  );
}
