// Keys that are equal whenever the values are, also for arrays that were made apart.
import { createHash } from 'node:crypto';

const digests = new WeakMap<ArrayBufferView, string>();
const identities = new WeakMap<object, number>();
let identitiesGiven = 0;

function digestOf(array: ArrayBufferView): string {
  let digest = digests.get(array);
  if (digest === undefined) {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    digest = `${array.constructor.name} ${createHash('sha256').update(bytes).digest('base64')}`;
    digests.set(array, digest);
  }
  return digest;
}

function identityOf(value: object): number {
  if (!identities.has(value)) identities.set(value, identitiesGiven++);
  return identities.get(value) as number;
}

function asJson(value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) return { number: String(value) };
  if (typeof value === 'function') return { identity: identityOf(value) };
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  if (ArrayBuffer.isView(value)) return { digest: digestOf(value) };
  if (value instanceof Map) return { entries: [...value] };
  const isPlain = Object.getPrototypeOf(value) === Object.prototype;
  return isPlain ? value : { identity: identityOf(value) };
}

/**
 * Plain data, maps and typed arrays count by their contents; functions and other instances by
 * identity. A typed array is hashed once, and so must not be changed afterwards.
 */
export function contentKey(value: unknown): string {
  return JSON.stringify(value, (_, member: unknown) => asJson(member));
}
