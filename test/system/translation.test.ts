// Every shader as the languages of Direct3D and Metal. Dawn's own compiler writes those only on their systems, so
// naga stands in. It cannot set overrides, which therefore become constants.
import { parseWgsl, validate, writeHlsl, writeMsl } from 'naga-wasm';
import { expect, test } from 'vitest';
import { shaderSource } from '../../gpu/core/shader-source.js';
import { KERNELS } from '../../gpu/kernels.js';
import { gpu } from '../support/gpu.js';

const OVERRIDE = /^override (\w+)(?:: (\w+))?(?: = ([^;]*))?;/gm;

function withConstants({ shader, constants = {} }) {
  return shaderSource(shader)
    .replace(OVERRIDE, (_, name, type, initial = type === 'bool' ? 'false' : '1') => {
      const given =
        type === 'bool' && name in constants ? Boolean(constants[name]) : constants[name];
      return `const ${name}${type ? `: ${type}` : ''} = ${given ?? initial};`;
    })
    .replace(/^enable subgroups;/m, '');
}

const passes = KERNELS.flatMap((kernel) =>
  kernel.variants.flatMap((variant) => variant.plan(kernel.example(53).problem, gpu.info).passes),
);
const byShader = new Map(passes.map((pass) => [pass.shader, []]));
for (const pass of passes) byShader.get(pass.shader).push(withConstants(pass));

test.each([...byShader])('%s translates to HLSL and MSL', (_, sources) => {
  for (const source of new Set(sources)) {
    try {
      const module = parseWgsl(source);
      const info = validate(module);
      expect(writeHlsl(module, info, { shaderModel: '6_0' })).toContain('[numthreads(');
      expect(writeMsl(module, info, { langVersion: [2, 4] })).toContain('kernel void');
    } catch (error) {
      throw new Error(error.formatted ?? error.message);
    }
  }
});
