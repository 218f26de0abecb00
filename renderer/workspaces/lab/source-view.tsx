// Both sides' sources, editable, with the lines in which they differ marked.
import { diffLines } from 'diff';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { fileName } from '../../format.js';
import { attempt } from '../../state.js';
import { Panel } from '../../widgets/controls.js';
import { earlier, edits, setEdit, switchTo } from './edits.js';
import { saveSource, useSource, type Source } from './sources.js';
import { editKey, partsOf, type SideKey } from './state.js';

/** Sources that differ in more lines take too long to compare at each key, and get no marks. */
const MOST_DIFFERENCES = 1000;

/** For each side, whether each of its lines is missing from the other. */
function differingLines(a: string, b: string): Record<SideKey, boolean[]> {
  const marks: Record<SideKey, boolean[]> = { a: [], b: [] };
  for (const { added, removed, count } of diffLines(a, b, { maxEditLength: MOST_DIFFERENCES }) ??
    []) {
    if (!added) marks.a.push(...Array<boolean>(count).fill(removed));
    if (!removed) marks.b.push(...Array<boolean>(count).fill(added));
  }
  return marks;
}

function Editor({
  side,
  source,
  marks,
}: {
  side: SideKey;
  source: Source;
  marks: readonly boolean[];
}): JSX.Element {
  const key = editKey(side);
  const edited = edits.value[key];
  const previous = earlier.value[key]?.at(-1);
  const name = side.toUpperCase();
  const tools = (
    <>
      <span class="caption">
        {fileName(partsOf(side).base)}
        {edited !== undefined && ', edited'} · {marks.filter(Boolean).length} lines differ
      </span>
      <button
        class="quiet"
        disabled={source.isOwnFile ? edited === undefined : source.value === undefined}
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
    </>
  );
  return (
    <Panel
      title={name}
      area={side}
      loading={source}
      tools={tools}
      empty={
        source.value === undefined &&
        (partsOf(side).base ? 'Reading…' : `Choose a .wgsl file for ${name}.`)
      }
    >
      <div class={`editor ${side}`}>
        <div class="sheet">
          <div aria-hidden="true">
            {source.value?.split('\n').map((line, number) => (
              <div class={marks[number] ? 'line differs' : 'line'}>{line}</div>
            ))}
          </div>
          <textarea
            aria-label={`Source of ${name}`}
            wrap="off"
            spellcheck={false}
            readOnly={source.value === undefined}
            value={source.value ?? ''}
            onInput={(event) => setEdit(key, event.currentTarget.value)}
          />
        </div>
      </div>
    </Panel>
  );
}

export function SourceView(): JSX.Element {
  const [a, b] = [useSource('a'), useSource('b')];
  const marks = useMemo(() => differingLines(a.value ?? '', b.value ?? ''), [a.value, b.value]);
  return (
    <>
      <Editor side="a" source={a} marks={marks.a} />
      <Editor side="b" source={b} marks={marks.b} />
    </>
  );
}
