import type { JSX } from 'preact';
import { fileName } from '../format.js';

interface SubjectProps {
  readonly name: string | undefined;
  readonly empty: string;
  /** How many more files there are. */
  readonly others?: number;
  readonly onOpen: () => void;
}

/** The file that a workspace is about. */
export function Subject({ name, empty, others = 0, onOpen }: SubjectProps): JSX.Element {
  return (
    <div class="subject">
      <h1 title={name}>
        {name ? fileName(name) : empty}
        {others > 0 && ` and ${others} more`}
      </h1>
      <button onClick={onOpen}>Open…</button>
    </div>
  );
}
