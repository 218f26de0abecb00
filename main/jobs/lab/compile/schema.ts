import * as z from 'zod';
import type { CompilerMessage } from '../../../../gpu/lab/contender.js';
import { deviceField, forceField, optionalPath, toggle } from '../../fields.js';
import type { JobKind } from '../../kind.js';
import { inputFields, sideField } from '../ab/schema.js';

const schema = z
  .strictObject({
    kernel: inputFields.kernel,
    side: sideField('SIDE'),
    size: inputFields.size,
    textOnly: toggle({
      label: 'Text only',
      role: 'method',
      help: "leave out what depends on the kernel: its entry points, its constants and the device's limits",
    }),
    out: optionalPath({
      label: 'Output',
      role: 'output',
      help: 'write the code that Dawn generates for the driver: SPIR-V, HLSL or MSL',
    }),
    device: deviceField,
    force: forceField,
  })
  .refine(
    ({ textOnly, out }) => !textOnly || out === undefined,
    '--out does not go with --text-only.',
  );

export type CompileParams = z.output<typeof schema>;

export interface CompileResult {
  readonly label: string;
  /** One about a shader that the file includes, or about its constants, has the line 0. */
  readonly messages: readonly CompilerMessage[];
}

export const compile: JobKind<typeof schema> = {
  summary: "list the compiler's messages on a shader, or write the code that it generates",
  schema,
  positional: ['kernel', 'side'],
  unrecorded: true,
  failureOf(result) {
    const { label, messages } = result as CompileResult;
    return messages.some(({ type }) => type === 'error') ? `${label} does not compile.` : undefined;
  },
};
