import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

interface DraftProps {
  readonly label: string;
  readonly value: string;
  /** On Enter or on leaving the field. The field then shows `value` again. */
  readonly onCommit: (typed: string) => void;
}

/** A text field whose value may change at any time, without losing what is being typed over it. */
export function DraftInput({ label, value, onCommit }: DraftProps): JSX.Element {
  const [draft, setDraft] = useState<string>();
  // A value that changed under the cursor would undo the selection that is about to be typed over.
  const [held, setHeld] = useState<string>();
  const commit = (): void => {
    setDraft(undefined);
    setHeld(undefined);
    if (draft !== undefined) onCommit(draft);
  };
  return (
    <input
      aria-label={label}
      value={draft ?? held ?? value}
      onFocus={() => setHeld(value)}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onBlur={commit}
      onKeyDown={({ key }) => key === 'Enter' && commit()}
    />
  );
}
