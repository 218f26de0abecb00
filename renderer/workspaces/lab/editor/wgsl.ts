// WGSL's words, for their colours.
import { HighlightStyle, StreamLanguage, type StringStream } from '@codemirror/language';
import { tags } from '@lezer/highlight';

const KEYWORD =
  /^(alias|break|case|const|const_assert|continue|continuing|default|diagnostic|discard|else|enable|fn|for|if|let|loop|override|requires|return|struct|switch|var|while)$/;
const TYPE =
  /^(bool|[fiu]32|f16|vec[2-4][fhiu]?|mat[2-4]x[2-4][fh]?|array|atomic|ptr|sampler\w*|texture_\w+)$/;
const NUMBER = /^(0x[\da-f.]+(p[+-]?\d+)?|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)[fhiu]?/i;
const NAME = /^[\p{XID_Start}_]\p{XID_Continue}*/u;

interface State {
  /** Block comments nest. */
  commentDepth: number;
}

function readComment(stream: StringStream, state: State): string {
  while (state.commentDepth > 0 && !stream.eol()) {
    if (stream.match('/*')) state.commentDepth++;
    else if (stream.match('*/')) state.commentDepth--;
    else stream.next();
  }
  return 'comment';
}

function readToken(stream: StringStream, state: State): string | null {
  if (state.commentDepth === 0 && stream.match('/*')) state.commentDepth = 1;
  if (state.commentDepth > 0) return readComment(stream, state);
  if (stream.match(/^\/\/.*/)) return 'comment';
  if (stream.match(/^@\w+/)) return 'meta';
  if (stream.match(NUMBER)) return 'number';
  if (!stream.match(NAME)) {
    stream.next();
    return null;
  }
  const word = stream.current();
  if (word === 'true' || word === 'false') return 'number';
  if (KEYWORD.test(word)) return 'keyword';
  return TYPE.test(word) ? 'typeName' : null;
}

export const wgsl = StreamLanguage.define<State>({
  name: 'wgsl',
  startState: () => ({ commentDepth: 0 }),
  token: readToken,
  languageData: { commentTokens: { line: '//' } },
});

export const wgslColours = HighlightStyle.define([
  { tag: tags.comment, color: 'var(--muted)' },
  { tag: tags.keyword, color: 'var(--fourth)' },
  { tag: tags.typeName, color: 'var(--accent)' },
  { tag: tags.number, color: 'var(--good)' },
  { tag: tags.meta, color: 'var(--fifth)' },
]);
