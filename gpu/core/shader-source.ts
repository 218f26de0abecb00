import { sources } from '../../shaders/sources.js';

export type ShaderName = keyof typeof sources;

const INCLUDE = /^\/\/ #include (\S+)\s*$/gm;

/**
 * A shader followed by every file that it names in a `// #include` line, each once. WGSL
 * declarations may come in any order, and this one keeps the shader's own line numbers.
 */
export function shaderSource(name: ShaderName): string {
  const files = new Set<ShaderName>([name]);
  for (const file of files) {
    for (const [, included] of sources[file].matchAll(INCLUDE)) {
      if (!(included in sources)) throw new Error(`${file} includes ${included}, which is missing`);
      files.add(included as ShaderName);
    }
  }
  return [...files].map((file) => sources[file]).join('\n');
}
