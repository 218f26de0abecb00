// The layout of a Blosc chunk: a header, the place of each block, and the blocks. A block is one
// stream, or one for each byte of a value, and a stream is its length and its bytes. A stream that
// would not get shorter is stored as it is, and so has its plain length.

export const HEADER_BYTES = 16;
export const FORMAT_VERSION = 2;
export const STREAM_VERSION = 1;
export const FLAGS = { isShuffled: 0x01, isCopied: 0x02, isUnsplit: 0x10 };
/** The compressor's number is in the flags, from this bit on. */
export const COMPRESSOR_SHIFT = 5;
/** 2 is Snappy, which numcodecs lacks. */
export const COMPRESSORS = { blosclz: 0, lz4: 1, zlib: 3, zstd: 4 };
/** Where the header has its lengths, each of four bytes. */
export const LENGTH_AT = { plain: 4, block: 8, chunk: 12 };
