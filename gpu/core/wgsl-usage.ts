// Finds which module-scope names each WGSL function uses. It needs only brackets and names, so it
// takes every valid shader; the reflection library, which parses bodies, refuses many.

const TOKEN = /[\p{XID_Start}_]\p{XID_Continue}*|\d[\w.]*|\S/gu;
const DECLARING = new Set(['let', 'var', 'const']);

export interface ShaderOutline {
  /** The shader without its functions. */
  readonly declarations: string;
  /** For each function, the names in it that are not its own. */
  readonly functions: ReadonlyMap<string, ReadonlySet<string>>;
}

/** Block comments nest. */
export function withoutComments(code: string): string {
  let kept = '';
  let depth = 0;
  for (let at = 0; at < code.length; at++) {
    const pair = code.slice(at, at + 2);
    if (pair === '/*' || (pair === '*/' && depth > 0)) {
      depth += pair === '/*' ? 1 : -1;
      kept += ' ';
      at++;
    } else if (pair === '//' && depth === 0) {
      const end = code.indexOf('\n', at);
      at = end < 0 ? code.length : end - 1;
    } else if (depth === 0) {
      kept += code[at];
    }
  }
  return kept;
}

/** `tokens` run from a function's parameters to the end of its body. */
function freeNames(tokens: readonly string[]): Set<string> {
  const free = new Set<string>();
  const scopes = [new Set<string>()];
  // What is declared in a loop's head, or as a parameter, belongs to the block that follows.
  let forNextBlock = new Set<string>();
  let parentheses = 0;
  let declared: string | undefined;
  tokens.forEach((token, at) => {
    const before = tokens[at - 1];
    if (token === '(') parentheses++;
    else if (token === ')') parentheses--;
    else if (token === '}') scopes.pop();
    else if (token === '{') {
      scopes.push(forNextBlock);
      forNextBlock = new Set();
    } else if (token === ';') {
      // A name is not yet in scope in its own initialiser.
      if (declared) (parentheses > 0 ? forNextBlock : scopes[scopes.length - 1]).add(declared);
      declared = undefined;
    } else if (scopes.length === 1 && tokens[at + 1] === ':') forNextBlock.add(token);
    else if (DECLARING.has(before) && token !== '<') declared = token;
    else if (before === '>' && tokens[at - 4] === 'var') declared = token;
    else if (before !== '.' && ![forNextBlock, ...scopes].some((scope) => scope.has(token))) {
      free.add(token);
    }
  });
  return free;
}

export function outlineOf(shader: string): ShaderOutline {
  const code = withoutComments(shader);
  const matches = [...code.matchAll(TOKEN)];
  const tokens = matches.map(([token]) => token);
  const functions = new Map<string, Set<string>>();
  let declarations = '';
  let start = 0;
  let depth = 0;
  tokens.forEach((token, at) => {
    depth += Number(token === '{') - Number(token === '}');
    if (depth > 0 || (token !== '}' && token !== ';')) return;
    const item = tokens.slice(start, at + 1);
    const name = item.indexOf('fn') + 1;
    if (name > 0) functions.set(item[name], freeNames(item.slice(name + 1)));
    else declarations += `${code.slice(matches[start].index, matches[at].index + 1)}\n`;
    start = at + 1;
  });
  return { declarations, functions };
}

/** With its attributes. */
const DECLARATION = /[^;{]*(?:\{[^}]*\}|;)/g;
const DECLARED = /\b(?:struct|alias|const)\s+(\p{XID_Continue}+)/u;

/** Where the argument that starts at `start` ends. */
export function argumentEnd(code: string, start: number): number {
  let depth = 0;
  for (let at = start; at < code.length; at++) {
    if (depth === 0 && ',)'.includes(code[at])) return at;
    depth += Number(code[at] === '(') - Number(code[at] === ')');
  }
  return code.length;
}

const NUMBERED_ATTRIBUTE = /@\s*(?:group|binding|align|size)\s*\((?!\s*\w+\s*\))/g;

/** The reflection library works out a constant's arithmetic, but takes none in an attribute. */
function withAttributesNamed(declaration: string, place: number): string {
  let text = declaration;
  let constants = '';
  for (const { 0: head, index } of [...declaration.matchAll(NUMBERED_ATTRIBUTE)].reverse()) {
    const [start, name] = [index + head.length, `attribute_${place}_${index}`];
    const end = argumentEnd(text, start);
    constants += `const ${name} = ${text.slice(start, end)};`;
    text = text.slice(0, start) + name + text.slice(end);
  }
  return constants + text;
}

/**
 * The bound variables, with the types and constants that they need, and without trailing commas.
 * The reflection library refuses much else that is valid, such as `enable a, b;`.
 */
export function resourcesOf({ declarations }: ShaderOutline): string {
  const all = declarations.match(DECLARATION) ?? [];
  const byName = new Map(all.map((text) => [DECLARED.exec(text)?.[1], text]));
  const needed = new Set(all.filter((text) => /@\s*binding\b/.test(text)));
  for (const text of needed) {
    for (const token of text.match(TOKEN) ?? []) needed.add(byName.get(token) ?? text);
  }
  const kept = all.filter((text) => needed.has(text));
  return kept
    .map(withAttributesNamed)
    .join('')
    .replace(/,\s*([>)])/g, '$1');
}

/** Every name that a function uses, itself or through those it calls. */
export function namesUsedBy({ functions }: ShaderOutline, entry: string): Set<string> {
  const names = new Set([entry]);
  for (const name of names) for (const used of functions.get(name) ?? []) names.add(used);
  return names;
}
