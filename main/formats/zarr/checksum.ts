// Zarr's crc32c codec. zarrita's own drops the checksum without looking at it.
import crc32c from 'crc-32/crc32c.js';

export const CHECKSUM_BYTES = 4;

/** The four bytes that follow `bytes`. */
export function checksumAfter(bytes: Uint8Array): Uint8Array {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeInt32LE(crc32c.buf(bytes));
  return checksum;
}

export const checkingCodec = {
  kind: 'bytes_to_bytes',
  computeEncodedSize: (decodedSize: number): number => decodedSize + CHECKSUM_BYTES,
  decode(bytes: Uint8Array): Uint8Array {
    const checked = bytes.subarray(0, -CHECKSUM_BYTES);
    if (Buffer.compare(checksumAfter(checked), bytes.subarray(-CHECKSUM_BYTES)) !== 0) {
      throw new Error('its checksum is wrong');
    }
    return checked;
  },
};
