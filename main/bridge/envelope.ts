// A reply as bytes: the length of its JSON, the JSON, and from the next whole word its `values`.
// renderer/bridge.ts reads it.
import { messageOf } from '../../gpu/core/errors.js';
import { roundUp } from '../../gpu/core/numbers.js';
import { viewBytes } from '../../gpu/core/samples.js';

function encode(contents: object, values?: Float32Array): Buffer {
  const json = Buffer.from(JSON.stringify({ ...contents, hasValues: values !== undefined }));
  const head = Buffer.alloc(4 + roundUp(json.length, 4));
  head.writeUInt32LE(json.length);
  json.copy(head, 4);
  return values ? Buffer.concat([head, viewBytes(values)]) : head;
}

/** Never rejects: a failure is a reply too. */
export async function envelopeOf(answer: () => Promise<object> | object): Promise<Buffer> {
  try {
    const { values, ...reply } = (await answer()) as { values?: Float32Array };
    return encode({ reply }, values);
  } catch (error) {
    return encode({ error: messageOf(error) });
  }
}
