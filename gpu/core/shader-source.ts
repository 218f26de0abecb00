import { InputError } from '../../main/common/errors.js';
import { sources } from '../../shaders/sources.js';

export type ShaderName = keyof typeof sources;

const INCLUDE = /^\/\/ #include (\S+)\s*$/gm;

/**
 * WGSL followed by every file that it names in a `// #include` line, each once. Declarations may
 * come in any order, and this one keeps the shader's own line numbers. `name` is for messages.
 */
export function withIncludes(code: string, name: string): string {
  const texts = new Set([code]);
  for (const text of texts) {
    for (const [, included] of text.matchAll(INCLUDE)) {
      if (!Object.hasOwn(sources, included)) {
        throw new InputError(
          `${name} includes ${included}, which is not one of beambench's shaders.`,
        );
      }
      texts.add(sources[included as ShaderName]);
    }
  }
  return [...texts].join('\n');
}

export function shaderSource(name: ShaderName): string {
  return withIncludes(sources[name], name);
}

/** A shader with all that it includes, and without the lines that ask for it. */
export function flattenedSource(name: ShaderName): string {
  return shaderSource(name)
    .replace(INCLUDE, '')
    .replace(/\n{3,}/g, '\n\n');
}
