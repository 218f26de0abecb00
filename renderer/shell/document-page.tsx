// A workspace's views of the document in front, under the tabs of all its documents.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { call } from '../bridge.js';
import type { Documents } from '../documents/documents.js';
import { DataPath, KeptViews } from '../documents/kept.js';
import { useWatch } from '../documents/watch.js';
import { fileName } from '../format.js';
import { attempt, dropMessage, dropRefusals, message, say } from '../state.js';
import { useLoad } from '../widgets/hooks.js';
import { openPaths } from './open.js';

function isTyping({ target }: KeyboardEvent): boolean {
  const isText = target instanceof HTMLInputElement && !/range|checkbox/.test(target.type);
  return isText || document.querySelector('dialog[open]') !== null;
}

/** The browser's own undo would put text into a field that was typed for another file, or long ago. */
function isInForm({ target }: Event): boolean {
  return (
    target instanceof Element && target.closest('.field') !== null && !target.closest('dialog')
  );
}

function close(documents: Documents, id: number, path: string): void {
  const bringBack = documents.close(id);
  if (!bringBack) return;
  const actions = [{ label: 'Bring back', run: bringBack }];
  message.value = {
    text: `${fileName(path)} is closed, with what was set and drawn.`,
    isError: false,
    actions,
  };
}

function Tabs({ documents }: { documents: Documents }): JSX.Element {
  const front = documents.front.value;
  const list = useRef<HTMLDivElement>(null);
  useEffect(
    () => list.current?.querySelector('.front')?.scrollIntoView({ inline: 'nearest' }),
    [front],
  );
  const choose = (work: () => void) => (): void => {
    dropMessage();
    work();
  };
  const open = documents.all.value.filter(({ paths }) => paths.length > 0);
  return (
    <div ref={list} class="tabs" role="tablist" aria-label="Open files">
      {open.map(({ id, paths: [path, ...others] }) => (
        <span key={id} class={id === front ? 'tab front' : 'tab'}>
          <button
            role="tab"
            aria-selected={id === front}
            title={path}
            onClick={choose(() => documents.show(id))}
          >
            {fileName(path)}
            {others.length > 0 && ` +${others.length}`}
          </button>
          <button
            aria-label={`Close ${fileName(path)}`}
            onClick={choose(() => close(documents, id, path))}
          >
            ×
          </button>
        </span>
      ))}
    </div>
  );
}

function DocumentBar({ documents }: { documents: Documents }): JSX.Element {
  const { paths, use } = documents.subject.value;
  const only = paths.length === 1 ? paths[0] : undefined;
  const found = useLoad(
    only,
    only === undefined ? undefined : () => call('neighbours', { path: only }),
  );
  const go = (side: 'previous' | 'next'): void =>
    attempt(async () => {
      const before = documents.front.value;
      // Files may have come since the buttons were drawn.
      const path = only && (await call('neighbours', { path: only }))[side];
      if (only && !path)
        say(`There is no such file ${side === 'next' ? 'after' : 'before'} ${fileName(only)}.`);
      if (!path) return;
      await openPaths([path], use);
      documents.closeIfUntouched(before);
    });
  const step = (direction: 'undo' | 'redo'): void => {
    dropRefusals();
    documents.step(direction);
  };
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const key = event.key.toLowerCase();
      const isUndo = (event.ctrlKey || event.metaKey) && (key === 'z' || key === 'y');
      if (isUndo && (isInForm(event) || !isTyping(event))) {
        event.preventDefault();
        step(event.shiftKey || key === 'y' ? 'redo' : 'undo');
      }
      if (isTyping(event)) return;
      if (key === '[') go('previous');
      if (key === ']') go('next');
    };
    // From a menu, or from another field whose own steps have run out.
    const onInput = (event: InputEvent): void => {
      if (!event.inputType.startsWith('history') || !isInForm(event)) return;
      event.preventDefault();
      step(event.inputType === 'historyUndo' ? 'undo' : 'redo');
    };
    const listening = new AbortController();
    addEventListener('keydown', onKey, { signal: listening.signal });
    addEventListener('beforeinput', onInput, { signal: listening.signal });
    return () => listening.abort();
  });

  const { past, future } = documents.undoSteps;
  const stepper = (side: 'previous' | 'next', label: string, sign: string): JSX.Element => (
    <button
      class="quiet"
      aria-label={label}
      title={found.value?.[side] ? `${label}: ${fileName(found.value[side])}` : label}
      disabled={only === undefined || (side === 'previous' && !found.value?.previous)}
      onClick={() => go(side)}
    >
      {sign}
    </button>
  );
  return (
    <div class="documents">
      <Tabs documents={documents} />
      {stepper('previous', 'Previous file', '◀')}
      {stepper('next', 'Next file', '▶')}
      <button
        class="quiet"
        disabled={paths.length === 0}
        onClick={() => attempt(() => openPaths(paths, 'ask'))}
      >
        Open as…
      </button>
      <button class="quiet" disabled={past.value.length === 0} onClick={() => step('undo')}>
        Undo
      </button>
      <button class="quiet" disabled={future.value.length === 0} onClick={() => step('redo')}>
        Redo
      </button>
    </div>
  );
}

interface PageProps {
  readonly documents: Documents;
  /** Every file that the views depend on. */
  readonly files: readonly (string | undefined)[];
  readonly children: ComponentChildren;
}

export function DocumentPage({ documents, files, children }: PageProps): JSX.Element {
  useWatch(files);
  return (
    <main>
      <DocumentBar documents={documents} />
      <KeptViews.Provider key={documents.front.value} value={documents.views}>
        <DataPath.Provider value={documents.subject.value.paths.at(0)}>
          {children}
        </DataPath.Provider>
      </KeptViews.Provider>
    </main>
  );
}
