import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { shortNumber, typedNumber } from '../format.js';
import { dropRefusals, say } from '../state.js';

interface DraftProps {
  readonly label: string;
  readonly value: string;
  readonly placeholder?: string;
  /** On Enter or on leaving the field. The field then shows `value` again. */
  readonly onCommit: (typed: string) => void;
}

/** A text field whose value may change at any time, without losing what is being typed over it. */
export function DraftInput({ label, value, placeholder, onCommit }: DraftProps): JSX.Element {
  const [draft, setDraft] = useState<string>();
  // A value that changed under the cursor would undo the selection that is about to be typed over.
  const [held, setHeld] = useState<string>();
  const commit = (): void => {
    setDraft(undefined);
    setHeld(undefined);
    if (draft === undefined) return;
    dropRefusals();
    onCommit(draft);
  };
  return (
    <input
      aria-label={label}
      placeholder={placeholder}
      title={label}
      value={draft ?? held ?? value}
      onFocus={() => setHeld(value)}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onBlur={commit}
      onKeyDown={({ key }) => key === 'Enter' && commit()}
    />
  );
}

interface NumberProps {
  readonly label: string;
  /** Undefined shows nothing. */
  readonly value: number | undefined;
  readonly onCommit: (value: number) => void;
  /** Set if it may be emptied. */
  readonly onClear?: () => void;
}

export function NumberInput({ label, value, onCommit, onClear }: NumberProps): JSX.Element {
  const commit = (typed: string): void => {
    const number = typedNumber(typed);
    if (typed.trim() === '' && onClear) onClear();
    else if (Number.isFinite(number)) onCommit(number);
    else say(`“${label}” must be a number, such as 1500 or 1.5.`, true);
  };
  return (
    <DraftInput
      label={label}
      value={value === undefined ? '' : shortNumber(value, 6)}
      onCommit={commit}
    />
  );
}
