// A reply as bytes: the length of its JSON, the JSON, from the next whole word its `values`, and
// then each of its `arrays` from a multiple of 8. open-envelope.ts reads it.
import { headersOf, type ArrayHeader, type Arrays } from '../common/arrays.js';
import { InputError, messageOf } from '../common/errors.js';
import { roundUp } from '../common/numbers.js';
import { viewBytes } from '../common/samples.js';

export interface EnvelopeHead {
  readonly reply?: object;
  readonly error?: string;
  /** The parameter that the error is about. */
  readonly field?: string;
  readonly hasValues: boolean;
  readonly arrays?: readonly ArrayHeader[];
}

/** A reply has one of these at most. */
interface Binary {
  readonly values?: Float32Array;
  readonly arrays?: Arrays;
}

function encode(
  contents: Omit<EnvelopeHead, 'hasValues'>,
  { values, arrays }: Binary = {},
): Uint8Array[] {
  const head = {
    ...contents,
    hasValues: values !== undefined,
    arrays: arrays && headersOf(arrays),
  };
  const json = Buffer.from(JSON.stringify(head));
  const start = Buffer.alloc(4 + roundUp(json.length, 4));
  start.writeUInt32LE(json.length);
  json.copy(start, 4);
  const pieces: Uint8Array[] = values ? [start, viewBytes(values)] : [start];
  let length = start.length;
  for (const { data } of Object.values(arrays ?? {})) {
    pieces.push(new Uint8Array(roundUp(length, 8) - length), viewBytes(data));
    length = roundUp(length, 8) + data.byteLength;
  }
  return pieces;
}

/** Never rejects: a failure is a reply too. */
export async function envelopeOf(answer: () => Promise<object> | object): Promise<Buffer> {
  return Buffer.concat(await envelopePieces(answer));
}

/** The same without copying its numbers, for a stream. */
export async function envelopePieces(
  answer: () => Promise<object> | object,
): Promise<Uint8Array[]> {
  try {
    const { values, arrays, ...reply } = (await answer()) as Binary;
    return encode({ reply }, { values, arrays });
  } catch (error) {
    const field = error instanceof InputError ? error.field : undefined;
    return encode({ error: messageOf(error), field });
  }
}
