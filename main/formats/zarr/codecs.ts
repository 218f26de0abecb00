// The chains of codecs that are read. zarrita passes over some settings without a word, and would
// then give wrong values, so what is not known to be right is refused.
import * as z from 'zod';
import { InputError } from '../../common/errors.js';

const settings = z.record(z.string(), z.unknown());
export const codecSchema = z.object({ name: z.string(), configuration: settings.optional() });
export type Codec = z.output<typeof codecSchema>;

const KNOWN = [
  ...['bytes', 'transpose', 'crc32c', 'shuffle', 'delta', 'bitround'],
  ...['blosc', 'zstd', 'gzip', 'zlib', 'lz4'],
];

/** What a chain has to fit. */
export interface Stored {
  readonly folder: string;
  readonly sampleBytes: number;
  /** As Zarr 2 writes it, such as `<u2`. */
  readonly numpyType: string;
}

function plainName({ name }: Codec): string {
  return name.replace(/^numcodecs\./, '');
}

/** Why one codec of a chain cannot be undone, if it cannot. */
function objectionTo(codec: Codec, chain: readonly Codec[], stored: Stored): string | undefined {
  const name = plainName(codec);
  const { elementsize = 4, dtype, astype = dtype, cname } = codec.configuration ?? {};
  const names = chain.map(plainName);
  if (!KNOWN.includes(name)) return `the codec ${name}`;
  if (cname === 'snappy') return 'Snappy within Blosc';
  if (name === 'shuffle' && elementsize !== stored.sampleBytes) {
    return 'a shuffle of another size than its values';
  }
  if (name === 'transpose' && names.indexOf(name) !== names.lastIndexOf(name)) {
    return 'two transpositions';
  }
  if (name !== 'delta') return undefined;
  const isSameType = dtype === stored.numpyType && astype === dtype;
  const isPlain = isSameType && /^[<|][iu]/.test(dtype) && !names.includes('transpose');
  return isPlain && codec === chain[0] ? undefined : 'a delta filter of an unusual kind';
}

export function unreadable(folder: string, what: string): InputError {
  return new InputError(
    `${folder} is stored with ${what}, which beambench cannot read. ` +
      'Save it again with Blosc, Zstandard, gzip, zlib or LZ4 alone.',
  );
}

export function checkCodecs(chain: readonly Codec[], stored: Stored): void {
  for (const codec of chain) {
    const objection = objectionTo(codec, chain, stored);
    if (objection !== undefined) throw unreadable(stored.folder, objection);
  }
}
