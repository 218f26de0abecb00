// What a page's directory says of its pixels, checked against itself and against the file.
import { InputError } from '../../common/errors.js';
import { checkSides, MAX_SIDE } from '../../common/limits.js';
import { divideUp } from '../../common/numbers.js';
import { SAMPLE_ARRAYS, type SampleType } from '../../common/samples.js';
import type { HeaderReader } from '../../io/header-reader.js';
import { truncated } from '../../system/file-errors.js';
import { int64Mark, type ImageShape } from '../frame-file.js';
import { CODECS, JPEG, UNCOMPRESSED } from './codecs.js';
import { damagedTiff, type Directory } from './directories.js';
import { PREDICTORS, SAMPLE_FORMATS } from './tags.js';

const WHOLE_BYTE_TYPES = /^(u?int(8|16|32|64)|float(16|32|64))$/;
const LOW_BIT_FIRST = 2;
const PHOTOMETRIC = { rgb: 2, yCbCr: 6 };
const IN_PLANES = 2;

export interface Layout {
  readonly shape: ImageShape;
  /** Such as `uint12` or `float64`. */
  readonly storedType: string;
  readonly bits: number;
  /** Above 1, a pixel is red, green, blue and perhaps more, and is read as grey. */
  readonly channels: number;
  /** Set if its pixels are a stream of bits, each row beginning on a byte. */
  readonly isPacked: boolean;
  readonly compression: number;
  readonly predictor: number;
  /** A strip or a tile. Blocks go row by row, and those at the edges may overhang. */
  readonly block: { readonly height: number; readonly width: number; readonly rowBytes: number };
  readonly offsets: readonly number[];
  readonly lengths: readonly number[];
  /** Set if the pixels lie in the file as the GPU wants them, byte order apart. */
  readonly isRaw: boolean;
}

/** Colours in planes of their own are as often three frames, which tifffile stores so. */
function isColourPicture(directory: Directory): boolean {
  const [channels] = directory.samplesPerPixel ?? [];
  const [bits] = directory.bitsPerSample ?? [];
  const [format = SAMPLE_FORMATS.uint] = directory.sampleFormat ?? [];
  const model = directory.compression?.[0] === JPEG ? PHOTOMETRIC.yCbCr : PHOTOMETRIC.rgb;
  return (
    (channels === 3 || channels === 4) &&
    (bits === 8 || bits === 16) &&
    format === SAMPLE_FORMATS.uint &&
    directory.photometric?.[0] === model &&
    directory.planarConfiguration?.[0] !== IN_PLANES
  );
}

function pixelsOf(
  path: string,
  directory: Directory,
): Pick<Layout, 'shape' | 'storedType' | 'bits' | 'channels' | 'isPacked'> {
  const [width = 0] = directory.width ?? [];
  const [height = 0] = directory.height ?? [];
  const [bits = 1] = directory.bitsPerSample ?? [];
  const [channels = 1] = directory.samplesPerPixel ?? [];
  const [format = SAMPLE_FORMATS.uint] = directory.sampleFormat ?? [];
  checkSides(path, height, width, MAX_SIDE ** 2);
  if (channels !== 1 && !isColourPicture(directory)) {
    throw new InputError(
      `${path} has ${channels} colour channels, and not as interleaved RGB of 8 or 16 bits. Save it as grey.`,
    );
  }
  const kind = Object.entries(SAMPLE_FORMATS).find(([, code]) => code === format)?.[0];
  const storedType = `${kind}${bits}`;
  const isPacked = !WHOLE_BYTE_TYPES.test(storedType);
  const isReversed = directory.fillOrder?.[0] === LOW_BIT_FIRST;
  if (isPacked && (kind !== 'uint' || bits < 1 || bits > 32 || isReversed)) {
    throw new InputError(
      `${path} has ${bits}-bit pixels of format ${format}, which cannot be read.`,
    );
  }
  const type = storedType in SAMPLE_ARRAYS ? (storedType as SampleType) : 'float32';
  const shape = { width, height, type, ...int64Mark(storedType === 'int64') };
  return { shape, storedType, bits, channels, isPacked };
}

function blockOf(directory: Directory, shape: ImageShape, bits: number): Layout['block'] {
  const isTiled = directory.stripOffsets === undefined;
  const width = isTiled ? (directory.tileWidth?.[0] ?? 0) : shape.width;
  const height = isTiled
    ? (directory.tileLength?.[0] ?? 0)
    : Math.min(directory.rowsPerStrip?.[0] || shape.height, shape.height);
  return { height, width, rowBytes: divideUp(width * bits, 8) };
}

/** A page is refused here if it claims more pixels than its bytes could unpack to. */
function checkBlocks(path: string, page: number, layout: Layout): void {
  const { shape, block, compression, predictor, offsets, lengths } = layout;
  const codec = CODECS.get(compression);
  if (!codec) {
    throw new InputError(
      `${path} uses TIFF compression ${compression}, which cannot be read. ` +
        'Save it uncompressed, or with LZW or Deflate.',
    );
  }
  const isKnown = Object.values<number>(PREDICTORS).includes(predictor);
  if (!isKnown || (layout.isPacked && predictor !== PREDICTORS.none)) {
    throw damagedTiff(path, `page ${page} has predictor ${predictor}`);
  }
  checkSides(path, block.height, block.width);
  const across = divideUp(shape.width, block.width);
  for (let index = 0; index < across * divideUp(shape.height, block.height); index++) {
    const rows = Math.min(block.height, shape.height - Math.floor(index / across) * block.height);
    if (!offsets[index] || !(lengths[index] * codec.bestRatio >= rows * block.rowBytes)) {
      throw damagedTiff(
        path,
        `page ${page} has too few data for ${shape.width} x ${shape.height} pixels`,
      );
    }
  }
}

export function layoutOf(reader: HeaderReader, directory: Directory, page: number): Layout {
  const { path, size } = reader;
  const pixels = pixelsOf(path, directory);
  const { shape, storedType, bits, channels } = pixels;
  const offsets = directory.stripOffsets ?? directory.tileOffsets ?? [];
  const lengths = directory.stripByteCounts ?? directory.tileByteCounts ?? [];
  if (!offsets[0]) throw damagedTiff(path, `page ${page} has no data`);
  if (offsets.some((offset, index) => offset + (lengths[index] ?? 0) > size)) throw truncated(path);

  const block = blockOf(directory, shape, bits * channels);
  const [compression = UNCOMPRESSED] = directory.compression ?? [];
  const isRaw =
    storedType === shape.type &&
    channels === 1 &&
    compression === UNCOMPRESSED &&
    directory.stripOffsets !== undefined &&
    offsets.every((offset, index) => offset === offsets[0] + index * block.height * block.rowBytes);
  const predictor = directory.predictor?.[0] || PREDICTORS.none;
  const layout = { ...pixels, compression, predictor, block, offsets, lengths, isRaw };
  if (!isRaw) checkBlocks(path, page, layout);
  else if (offsets[0] + shape.height * block.rowBytes > size) throw truncated(path);
  return layout;
}
