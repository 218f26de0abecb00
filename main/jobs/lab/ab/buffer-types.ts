// Compares the types of a manifest's buffers with those that the shaders declare for them.
import type { OwnShader } from '../../../../gpu/core/kernel.js';
import { withIncludes } from '../../../../gpu/core/shader-source.js';
import { withoutComments } from '../../../../gpu/core/wgsl-usage.js';
import { interfaceOf } from '../../../../gpu/lab/declarations.js';
import type { Manifest } from '../../../../gpu/lab/own-kernel.js';
import { InputError } from '../../../common/errors.js';
import { bytesPerSample, SAMPLE_ARRAYS, type SampleType } from '../../../common/samples.js';
import type { StoredType } from '../../../formats/pages/page.js';

const TYPES = { f32: 'float32', u32: 'uint32', i32: 'int32' } as const;

/** One shader's declaration of one buffer. */
export interface BufferUse {
  readonly shader: string;
  readonly buffer: string;
  readonly scalar: keyof typeof TYPES;
  /** Whether the shader has a `bitcast`, and so may mean to hold one type in another. */
  readonly castsBits: boolean;
}

export function bufferUses(shaders: readonly OwnShader[], entry: string): BufferUse[] {
  return shaders.flatMap(({ name: shader, code }) => {
    const castsBits = /\bbitcast\b/.test(withoutComments(code));
    const buffers = interfaceOf(withIncludes(code, shader), entry)?.buffers ?? [];
    return buffers.flatMap(({ name: buffer, scalar }) =>
      scalar && scalar !== 'f16' ? { shader, buffer, scalar, castsBits } : [],
    );
  });
}

/** The type of a buffer that names only its file. `uses` are that buffer's. */
export function typeForFile(stored: StoredType, uses: readonly BufferUse[]): SampleType {
  if (uses.some(({ scalar }) => scalar === 'f32') || stored.startsWith('float')) return 'float32';
  if (stored in SAMPLE_ARRAYS) return stored as SampleType;
  return TYPES[uses.at(0)?.scalar ?? 'f32'];
}

/** Gives notices. `stated` tells whether the manifest itself gives a buffer's type. */
export function checkBufferTypes(
  { buffers, output }: Manifest,
  uses: readonly BufferUse[],
  stated: (buffer: string) => boolean,
): string[] {
  return uses.flatMap(({ shader, buffer, scalar, castsBits }) => {
    const wanted = TYPES[scalar];
    const type = Object.hasOwn(buffers, buffer) ? buffers[buffer].type : wanted;
    if (type === wanted) return [];
    const finding = `The buffer ${buffer} is ${type}, but ${shader} declares it as ${scalar}`;
    const remedy = `Give it "type": "${wanted}"`;
    const inWord = 4 / bytesPerSample(type);
    if (inWord > 1 && scalar !== 'f32') {
      if (stated(buffer)) return [];
      return `${finding}, and so gets ${inWord} values in each. ${remedy} for one, or "${type}" if that is meant.`;
    }
    if (castsBits) return [];
    // A kernel that only moves integers about as floats has integers as its output too.
    if (scalar === 'f32' && buffers[output].type === 'float32') {
      throw new InputError(
        `${finding}. The bits of integers are floats near 0, on which a wrong kernel may pass. ${remedy}.`,
      );
    }
    return `${finding}, and its bits are not converted. ${remedy}.`;
  });
}
