// Asks what a file is to be opened as.
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { call } from '../bridge.js';
import type { Use } from '../documents/documents.js';
import { fileName, stackWords } from '../format.js';
import { useLoad } from '../widgets/hooks.js';

const USES: readonly (readonly [Use, string, string])[] = [
  ['scan', 'Scan', 'Projections or sinograms, to be reconstructed'],
  ['volume', 'Volume', 'Slices that are reconstructed already'],
  ['frames', 'Diffraction frames', 'To be integrated, or searched for spots'],
  ['images', 'Images', 'To be matched or aligned'],
];

interface Question {
  readonly paths: readonly string[];
  /** Set if it is asked because the file does not tell. */
  readonly likeliest?: string;
  readonly answer: (use: Use | undefined) => void;
}

const question = signal<Question | undefined>(undefined);

/** Undefined if the user thinks better of it. */
export async function askUse(
  paths: readonly string[],
  likeliest?: string,
): Promise<Use | undefined> {
  question.value?.answer(undefined);
  const use = await new Promise<Use | undefined>(
    (answer) => (question.value = { paths, likeliest, answer }),
  );
  if (question.value?.paths === paths) question.value = undefined;
  return use;
}

function Dialog({ paths, likeliest, answer }: Question): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const info = useLoad(paths, () =>
    call('stack', { source: { role: 'images', paths: [...paths] } }),
  );
  const others = paths.length > 1 ? ` and ${paths.length - 1} more` : '';
  return (
    <dialog ref={dialog} class="open-as" aria-label="Open as" onClose={() => answer(undefined)}>
      <h2>
        Open {fileName(paths[0])}
        {others} as
      </h2>
      <p class="caption">
        {info.value && `${stackWords(info.value)}. `}
        {likeliest !== undefined && 'Nothing in it says what it is for.'}
      </p>
      {USES.map(([use, title, text]) => (
        <button
          key={use}
          class="item"
          aria-label={title}
          autofocus={use === likeliest}
          onClick={() => answer(use)}
        >
          <b>{title}</b>
          <span class="caption">{text}</span>
        </button>
      ))}
      <button class="end" onClick={() => answer(undefined)}>
        Cancel
      </button>
    </dialog>
  );
}

export function OpenAs(): JSX.Element | null {
  return question.value ? <Dialog key={question.value.paths.join()} {...question.value} /> : null;
}
