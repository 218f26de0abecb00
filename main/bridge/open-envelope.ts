// Runs in the window, and so without Node.
import { ARRAY_TYPES, type NdArray } from '../common/arrays.js';
import { InputError } from '../common/errors.js';
import { roundUp } from '../common/numbers.js';
import type { EnvelopeHead } from './envelope.js';

/** Gives the reply, whose numbers are views of the envelope, or throws its error. */
export function openEnvelope(envelope: ArrayBuffer): object {
  const length = new DataView(envelope).getUint32(0, true);
  const text = new TextDecoder().decode(new Uint8Array(envelope, 4, length));
  const { reply = {}, error, field, hasValues, arrays: headers } = JSON.parse(text) as EnvelopeHead;
  if (error !== undefined) throw new InputError(error, { field });
  let position = 4 + roundUp(length, 4);
  if (hasValues) return { ...reply, values: new Float32Array(envelope, position) };
  if (!headers) return reply;
  const arrays: Record<string, NdArray> = {};
  for (const { name, type, length: count, shape } of headers) {
    const data = new ARRAY_TYPES[type](envelope, roundUp(position, 8), count);
    arrays[name] = { data, shape };
    position = data.byteOffset + data.byteLength;
  }
  return { ...reply, arrays };
}
