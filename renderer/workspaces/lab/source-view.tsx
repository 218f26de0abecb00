// Both sides' sources in one editor, with what the compiler says of them.
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { call } from '../../bridge.js';
import { fileName } from '../../format.js';
import { attempt } from '../../state.js';
import { Panel, Toggle } from '../../widgets/controls.js';
import { useLoad } from '../../widgets/hooks.js';
import { SourcePair, type CompilerMessage } from './editor/source-pair.js';
import { earlier, edits, setEdit, switchTo } from './edits.js';
import { canSave, saveSource, type Source, type Sources } from './sources.js';
import { comparesOnSave, editKey, params, partsOf, SIDE_KEYS, type SideKey } from './state.js';

const TYPING_PAUSE_MS = 400;

interface SideProps {
  readonly side: SideKey;
  readonly source: Source;
  readonly pair: SourcePair | undefined;
}

function Tools({ side, source }: Omit<SideProps, 'pair'>): JSX.Element {
  const key = editKey(side);
  const edited = edits.value[key];
  const previous = earlier.value[key]?.at(-1);
  return (
    <div class="tools">
      <span class="caption">
        {fileName(partsOf(side).base)}
        {edited !== undefined && ', edited'}
      </span>
      <button
        class="quiet"
        disabled={!canSave(side, source)}
        onClick={() => attempt(() => saveSource(side, source))}
      >
        {source.isOwnFile ? 'Save' : 'Save as…'}
      </button>
      <button
        class="quiet"
        disabled={edited === undefined}
        onClick={() => switchTo(key, undefined)}
      >
        Revert
      </button>
      {previous !== undefined && (
        <button
          class="quiet"
          title="Go back to a text that was reverted or written over"
          onClick={() => switchTo(key, previous)}
        >
          {edited === undefined ? 'Undo revert' : 'Earlier text'}
        </button>
      )}
    </div>
  );
}

/** Undefined while they are not known for this very text. */
function useMessages(code: string | undefined): readonly CompilerMessage[] | undefined {
  const device = params.value.device as string | undefined;
  const ask = async (
    text: string,
  ): Promise<{ text: string; messages: readonly CompilerMessage[] }> => {
    return { text, ...(await call('diagnose', { code: text, device })) };
  };
  const { value, error } = useLoad(
    [code, device],
    code === undefined ? undefined : () => ask(code),
    {
      delay: TYPING_PAUSE_MS,
    },
  );
  if (error) return [{ type: 'error', message: error, lineNum: 0, linePos: 0, length: 0 }];
  return value && value.text === code ? value.messages : undefined;
}

function SideHead({ side, source, pair }: SideProps): JSX.Element {
  const [key, name] = [editKey(side), side.toUpperCase()];
  const messages = useMessages(source.value);
  useLayoutEffect(() => pair?.show(side, key, source.value), [pair, key, source.value]);
  useLayoutEffect(() => pair?.mark(side, messages ?? []), [pair, JSON.stringify(messages)]);

  const first = messages?.find(({ type }) => type === 'error') ?? messages?.at(0);
  const absence = partsOf(side).base ? 'Reading…' : `Choose a .wgsl file for ${name}.`;
  const calm = messages ? 'No errors in the text.' : 'Compiling…';
  return (
    <section aria-label={name} aria-busy={source.isBusy}>
      <header>
        <span class={side === 'a' ? 'key accent' : 'key second'}>{name}</span>
        <Tools side={side} source={source} />
      </header>
      {first ? (
        <button
          class={`compiler ${first.type === 'error' ? 'wrong' : 'caption'}`}
          title={first.message}
          onClick={() => pair?.goTo(side, first)}
        >
          {first.lineNum > 0 && `${first.lineNum}:${first.linePos} `}
          {first.message}
        </button>
      ) : (
        <p class={source.error ? 'compiler error' : 'compiler caption'} title={source.error}>
          {source.error ?? (source.value === undefined ? absence : calm)}
        </p>
      )}
    </section>
  );
}

export function SourceView({ sources }: { sources: Sources }): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const [pair, setPair] = useState<SourcePair>();
  useLayoutEffect(() => {
    const made = new SourcePair(host.current as HTMLDivElement, setEdit);
    setPair(made);
    return () => made.destroy();
  }, []);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const side = pair?.focused;
      if (!side || event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      // The latest keystroke may not have been drawn yet.
      const source = {
        ...sources[side],
        value: edits.peek()[editKey(side)] ?? sources[side].value,
      };
      if (canSave(side, source)) attempt(() => saveSource(side, source));
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });
  return (
    <Panel
      title="Sources"
      area="sources"
      tools={
        <Toggle
          label="Compare on save"
          isOn={comparesOnSave.value}
          onChange={(isOn) => (comparesOnSave.value = isOn)}
        />
      }
    >
      <div class="sources">
        {SIDE_KEYS.map((side) => (
          <SideHead key={side} side={side} source={sources[side]} pair={pair} />
        ))}
        <div class="editors" ref={host} />
      </div>
    </Panel>
  );
}
