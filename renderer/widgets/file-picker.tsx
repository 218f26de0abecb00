// Asks for files: through the system's dialog in Electron, and in a browser by listing the server's disk.
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { FolderEntry, PickOptions } from '../../main/bridge/replies.js';
import { withoutZarrMetadata } from '../../main/common/file-names.js';
import { byteSize, localTime } from '../../main/common/text.js';
import { call, desktop } from '../bridge.js';
import { fileName } from '../format.js';
import { places, remembered } from '../state.js';
import { DraftInput } from './draft-input.js';
import { useLoad } from './hooks.js';

const MOST_SHOWN = 2000;

interface Question extends PickOptions {
  readonly answer: (paths: string[]) => void;
}

const question = signal<Question | undefined>(undefined);
const lastFolder = remembered('folder', '');

/** With its last separator, so that the root is its own. */
function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf(fileName(path))) || path;
}

export async function exists(path: string): Promise<boolean> {
  return (await call('stamps', { paths: [path] })).stamps[0] !== 'absent';
}

/** Gives nothing if the user thinks better of it. */
export async function pick(options: PickOptions): Promise<string[]> {
  if (desktop) {
    const start = options.start ?? (lastFolder.value || undefined);
    const chosen = (await desktop.pick({ ...options, start })).map(withoutZarrMetadata);
    if (chosen.length > 0) lastFolder.value = folderOf(chosen[0]);
    return chosen;
  }
  const paths = await new Promise<string[]>((answer) => (question.value = { ...options, answer }));
  question.value = undefined;
  return paths.map(withoutZarrMetadata);
}

function Picker({ title, mode, start, answer }: Question): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [folder, setFolder] = useState(
    start && start !== fileName(start) ? folderOf(start) : lastFolder.value || undefined,
  );
  const clicked = useRef<FolderEntry>();
  const [chosen, setChosen] = useState<readonly FolderEntry[]>([]);
  const [name, setName] = useState(mode === 'save' && start ? fileName(start) : '');
  const listing = useLoad(folder, () => call('folder', { path: folder }));
  useEffect(() => dialog.current?.showModal(), []);

  // Nothing may be chosen from the last folder while the next is on its way.
  const listed = listing.isBusy ? undefined : listing.value;
  const { path = folder ?? '', parent = folderOf(path), entries = [], file } = listed ?? {};
  const shown = entries.filter(
    (entry) => mode === 'save' || entry.name.toLowerCase().includes(name.toLowerCase()),
  );
  const finish = (paths: string[]): void => {
    lastFolder.value = path;
    answer(paths);
  };
  const enter = (next: string | undefined): void => {
    setFolder(next);
    setChosen([]);
    if (mode !== 'save') setName('');
  };
  // The path of a file has been typed in place of a folder's.
  useEffect(() => {
    if (file === undefined) return;
    if (mode === 'save') setName(fileName(file));
    else finish([file]);
  }, [file]);
  const choose = (entry: FolderEntry, { shiftKey, ctrlKey, metaKey, detail }: MouseEvent): void => {
    // The second click of a double click on a folder lands on whatever is in that folder.
    if (detail > 1) return;
    clicked.current = entry;
    if (entry.isFolder) return enter(entry.path);
    if (mode === 'save') return setName(entry.name);
    const [from, to] = [shown.indexOf(chosen[0] ?? entry), shown.indexOf(entry)].sort(
      (a, b) => a - b,
    );
    if (mode === 'files' && shiftKey) setChosen(shown.slice(from, to + 1));
    else if (mode === 'files' && (ctrlKey || metaKey))
      setChosen(shown.filter((other) => chosen.includes(other) !== (other === entry)));
    else setChosen([entry]);
  };
  const isTaken = mode === 'save' && entries.some((entry) => entry.name === name);
  const result =
    mode === 'save'
      ? [name && path + places.value.separator + name].filter(Boolean)
      : chosen.map((entry) => entry.path);
  /** Enter in the name takes a whole path, or else the one entry that the filter has left. */
  const confirmName = (): void => {
    const only = mode !== 'save' && shown.length === 1 ? shown[0] : undefined;
    if (mode !== 'save' && /[/\\]/.test(name)) enter(name);
    else if (only?.isFolder) enter(only.path);
    else if (only) finish([only.path]);
    // To replace a file takes a press of the button that says so.
    else if (listed && result.length > 0 && !isTaken) finish(result);
  };
  const onEntryKey = (entry: FolderEntry, event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || entry.isFolder || mode === 'save') return;
    event.preventDefault();
    finish(chosen.includes(entry) ? result : [entry.path]);
  };
  return (
    <dialog ref={dialog} class="picker" aria-label={title} onClose={() => answer([])}>
      <h2>{title}</h2>
      <div class="row">
        <button disabled={listing.isBusy} onClick={() => enter(parent)}>
          Up
        </button>
        <DraftInput label="Folder" value={path} onCommit={enter} />
      </div>
      <div class="listing">
        {listing.error && <p class="placeholder error">{listing.error}</p>}
        {shown.slice(0, MOST_SHOWN).map((entry) => (
          <button
            key={entry.path}
            class={entry.isFolder ? 'folder' : ''}
            aria-pressed={chosen.includes(entry)}
            onClick={(event) => choose(entry, event)}
            aria-label={entry.name}
            onKeyDown={(event) => onEntryKey(entry, event)}
            onDblClick={() =>
              clicked.current === entry &&
              !entry.isFolder &&
              mode !== 'save' &&
              finish([entry.path])
            }
          >
            <span>{entry.name}</span>
            <small>{entry.bytes !== undefined && byteSize(entry.bytes)}</small>
            <small>{entry.modified && localTime(entry.modified)}</small>
          </button>
        ))}
        {shown.length > MOST_SHOWN && (
          <p class="note">
            {shown.length - MOST_SHOWN} more. Type a part of the name, or take the whole folder.
          </p>
        )}
      </div>
      <div class="row">
        <input
          aria-label="Name"
          placeholder={mode === 'save' ? 'Name' : 'Filter'}
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
          onKeyDown={({ key }) => key === 'Enter' && confirmName()}
        />
        <button onClick={() => answer([])}>Cancel</button>
        {mode !== 'save' && (
          <button disabled={!listed} onClick={() => finish([path])}>
            Take this folder
          </button>
        )}
        <button
          class="primary"
          disabled={!listed || result.length === 0}
          onClick={() => finish(result)}
        >
          {mode !== 'save' ? 'Open' : isTaken ? 'Replace' : 'Save'}
        </button>
      </div>
    </dialog>
  );
}

export function FilePicker(): JSX.Element | null {
  return question.value ? <Picker {...question.value} /> : null;
}
