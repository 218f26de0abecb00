// The editor in the window's own colours, light or dark.
import { EditorView } from '@codemirror/view';

function tinted(colour: string, percent: number): { background: string } {
  return { background: `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)` };
}

const CONTROL = {
  background: 'var(--surface)',
  border: '1px solid var(--line)',
  borderRadius: '4px',
  color: 'inherit',
};

export const look = EditorView.theme({
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { font: '11px/16px var(--mono)' },
  '.cm-content': { caretColor: 'var(--text)' },
  '.cm-gutters': { background: 'var(--surface)', color: 'var(--faint)', border: 'none' },
  '&.cm-merge-a .cm-changedLine': tinted('accent', 8),
  '&.cm-merge-b .cm-changedLine': tinted('second', 8),
  '&.cm-merge-a .cm-changedText': tinted('accent', 12),
  '&.cm-merge-b .cm-changedText': tinted('second', 13),
  '.cm-searchMatch': tinted('third', 35),
  '.cm-panels, .cm-tooltip': { ...CONTROL, background: 'var(--raised)', borderRadius: '0' },
  '.cm-textfield, .cm-button': { ...CONTROL, fontSize: '11px' },
  '.cm-panel.cm-search [name=close]': { color: 'inherit' },
  '.cm-diagnostic': { font: '11px/16px var(--mono)', maxWidth: '560px' },
});

/** For what lies around the two editors. */
export const FRAME_STYLE = `
  .cm-mergeView { position: absolute; inset: 0; overflow: auto }
  .cm-mergeViewEditors { min-height: 100% }
  .cm-mergeViewEditor + .cm-mergeViewEditor { border-left: 1px solid var(--line) }
  .cm-mergeViewEditor { overflow: clip !important; min-width: 0 }
`;
