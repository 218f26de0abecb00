// Two editors whose lines are aligned where their texts differ.
import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { bracketMatching, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { MergeView } from '@codemirror/merge';
import { search, searchKeymap } from '@codemirror/search';
import {
  Annotation,
  Compartment,
  EditorState,
  type EditorStateConfig,
  type Extension,
  type Text,
} from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import type { Replies } from '../../../../main/bridge/replies.js';
import type { SideKey } from '../state.js';
import { FRAME_STYLE, look } from './look.js';
import { wgsl, wgslColours } from './wgsl.js';

export type CompilerMessage = Replies['diagnose']['messages'][number];

/** Marks a change that the user has not typed. */
const fromOutside = Annotation.define<boolean>();
const undoSteps = new Compartment();
const access = new Compartment();

/** Ctrl-Enter is the lab's key for Compare. */
const KEYS = [...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab].filter(
  ({ key }) => key !== 'Mod-Enter',
);

function accessOf(isEditable: boolean): Extension {
  return [EditorView.editable.of(isEditable), EditorState.readOnly.of(!isEditable)];
}

function diagnosticOf(text: Text, own: CompilerMessage): Diagnostic {
  const line = text.line(Math.min(Math.max(own.lineNum, 1), text.lines));
  const from = Math.min(line.from + Math.max(own.linePos - 1, 0), line.to);
  const to = Math.min(from + own.length, text.length);
  return { from, to, severity: own.type, message: own.message };
}

export class SourcePair {
  private readonly view: MergeView;
  /** Which source each side shows. */
  private readonly keys: Partial<Record<SideKey, string>> = {};

  constructor(
    host: HTMLElement,
    private readonly onEdit: (key: string, code: string) => void,
  ) {
    // The page's policy allows no style elements, and CodeMirror needs none in a shadow root.
    const root = host.attachShadow({ mode: 'open' });
    const frame = new CSSStyleSheet();
    frame.replaceSync(FRAME_STYLE);
    root.adoptedStyleSheets = [frame];
    this.view = new MergeView({
      a: this.configOf('a'),
      b: this.configOf('b'),
      parent: root,
      root,
      gutter: false,
      diffConfig: { scanLimit: 5000, timeout: 100 },
    });
  }

  /** Undo does not lead from one source into another. Without `code`, nothing can be typed. */
  show(side: SideKey, key: string, code: string | undefined): void {
    const editor = this.view[side];
    const isAnother = this.keys[side] !== key || editor.state.readOnly;
    this.keys[side] = key;
    const text = editor.state.toText(code ?? '');
    const changes = { from: 0, to: editor.state.doc.length, insert: text };
    editor.dispatch({
      changes: text.eq(editor.state.doc) ? undefined : changes,
      annotations: fromOutside.of(true),
      effects: [
        access.reconfigure(accessOf(code !== undefined)),
        ...(isAnother ? [undoSteps.reconfigure([])] : []),
      ],
    });
    if (isAnother) editor.dispatch({ effects: undoSteps.reconfigure(history()) });
  }

  /** The messages are on the text that the side shows. */
  mark(side: SideKey, messages: readonly CompilerMessage[]): void {
    const editor = this.view[side];
    const diagnostics = messages.map((message) => diagnosticOf(editor.state.doc, message));
    editor.dispatch(setDiagnostics(editor.state, diagnostics));
  }

  goTo(side: SideKey, message: CompilerMessage): void {
    const editor = this.view[side];
    const { from } = diagnosticOf(editor.state.doc, message);
    const effects = EditorView.scrollIntoView(from, { y: 'center' });
    editor.dispatch({ selection: { anchor: from }, effects });
    editor.focus();
  }

  get focused(): SideKey | undefined {
    return (['a', 'b'] as const).find((side) => this.view[side].hasFocus);
  }

  destroy(): void {
    this.view.destroy();
  }

  private configOf(side: SideKey): EditorStateConfig {
    const reportEdits = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      const key = this.keys[side];
      const isTyped = docChanged && !transactions.some((step) => step.annotation(fromOutside));
      if (isTyped && key !== undefined) this.onEdit(key, state.doc.toString());
    });
    return {
      extensions: [
        lineNumbers(),
        lintGutter(),
        // Sideways, a bar would be out of sight below the last line.
        EditorView.lineWrapping,
        wgsl,
        syntaxHighlighting(wgslColours),
        bracketMatching(),
        search({ top: true }),
        keymap.of(KEYS),
        undoSteps.of([]),
        access.of(accessOf(false)),
        EditorView.contentAttributes.of({ 'aria-label': `Source of ${side.toUpperCase()}` }),
        look,
        reportEdits,
      ],
    };
  }
}
