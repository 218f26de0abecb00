export const TAGS = {
  subfileType: 254,
  width: 256,
  height: 257,
  bitsPerSample: 258,
  compression: 259,
  photometric: 262,
  fillOrder: 266,
  description: 270,
  stripOffsets: 273,
  samplesPerPixel: 277,
  rowsPerStrip: 278,
  stripByteCounts: 279,
  xResolution: 282,
  yResolution: 283,
  planarConfiguration: 284,
  resolutionUnit: 296,
  software: 305,
  predictor: 317,
  tileWidth: 322,
  tileLength: 323,
  tileOffsets: 324,
  tileByteCounts: 325,
  sampleFormat: 339,
  jpegTables: 347,
  lercParameters: 50674,
} as const;

export type TagName = keyof typeof TAGS;

export const FIELD_TYPES = {
  byte: 1,
  ascii: 2,
  short: 3,
  long: 4,
  rational: 5,
  bytes: 7,
  long8: 16,
} as const;

export const SAMPLE_FORMATS = { uint: 1, int: 2, float: 3 } as const;

export const PREDICTORS = { none: 1, horizontal: 2, floatingPoint: 3 } as const;

/** The sizes that differ between classic TIFF and BigTIFF. */
export interface Flavour {
  readonly headerBytes: number;
  /** Of the number of entries in a directory. */
  readonly countBytes: number;
  /** Of an offset, and of an entry's count and its value. */
  readonly wordBytes: number;
  readonly entryBytes: number;
}

export const CLASSIC: Flavour = { headerBytes: 8, countBytes: 2, wordBytes: 4, entryBytes: 12 };
export const BIG: Flavour = { headerBytes: 16, countBytes: 8, wordBytes: 8, entryBytes: 20 };
