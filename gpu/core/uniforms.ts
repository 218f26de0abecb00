import type { VariableInfo } from 'wgsl_reflect/wgsl_reflect.module.js';
import type { Params } from './kernel.js';

/** Lays named values out as the shader's uniform struct of scalars and vectors wants them. */
export function packUniform(variable: VariableInfo, params: Params): ArrayBuffer {
  const bytes = new ArrayBuffer(variable.size);
  for (const member of variable.members ?? []) {
    if (!(member.name in params)) {
      throw new Error(`No value was given for ${variable.name}.${member.name}`);
    }
    const values = [params[member.name]].flat();
    const type = member.type.getTypeName();
    // Signed and unsigned integers have the same bits.
    const Elements = /f32|^vec\df$/.test(type) ? Float32Array : Uint32Array;
    new Elements(bytes, member.offset).set(values);
  }
  return bytes;
}
