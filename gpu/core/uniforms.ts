import type { VariableInfo } from 'wgsl_reflect/wgsl_reflect.module.js';
import type { Params } from './kernel.js';

export const MAX_UNIFORM_BYTES = 256;

// Shared by all calls: while device memory is mapped, a new array buffer costs a collection.
const floats = new Float32Array(MAX_UNIFORM_BYTES / 4);
const integers = new Uint32Array(floats.buffer);

/**
 * Lays named values out as the shader's uniform struct of scalars, vectors and arrays of
 * vec4 wants them. The result holds until the next call.
 */
export function packUniform(variable: VariableInfo, params: Params): Uint32Array<ArrayBuffer> {
  for (const member of variable.members ?? [
    { name: variable.name, offset: 0, type: variable.type },
  ]) {
    if (!(member.name in params)) {
      throw new Error(`No value was given for the uniform ${member.name}.`);
    }
    const value = params[member.name];
    // Signed and unsigned integers have the same bits.
    const type = member.type.format ?? member.type;
    const words = /f32|^vec\df$/.test(type.getTypeName()) ? floats : integers;
    words.set(typeof value === 'number' ? [value] : value, member.offset / 4);
  }
  return integers.subarray(0, variable.size / 4);
}
