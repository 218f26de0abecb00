// PNG and JPEG files, as grey images. Their decoders are loaded only when pixels are wanted.
import type { DecodedPng } from 'fast-png';
import { InputError } from '../../common/errors.js';
import { checkSides } from '../../common/limits.js';
import { viewBytes } from '../../common/samples.js';
import type { HeaderReader } from '../../io/header-reader.js';
import type { ImageShape } from '../frame-file.js';
import type { Page } from '../pages/page.js';

export const PNG_MAGIC = '\x89PNG\r\n\x1a\n';
export const JPEG_MAGIC = '\xff\xd8\xff';

/** Rec. 601, as in OpenCV and Pillow. */
const LUMA = [0.299, 0.587, 0.114];
/** The markers from C0 to CF begin a frame, apart from these. */
const NOT_FRAMES = [0xc4, 0xc8, 0xcc];
const MOST_SEGMENTS = 4096;
/** jpeg-js holds this much for each pixel of a colour image. */
const JPEG_BYTES_EACH = 32;

type Pixels = Uint8Array | Uint16Array;

export function lumaOf(values: ArrayLike<number>, red: number): number {
  return Math.round(LUMA[0] * values[red] + LUMA[1] * values[red + 1] + LUMA[2] * values[red + 2]);
}

function greyOf({ width, height, type }: ImageShape, at: (pixel: number) => number): Pixels {
  const grey = type === 'uint16' ? new Uint16Array(width * height) : new Uint8Array(width * height);
  for (let pixel = 0; pixel < grey.length; pixel++) grey[pixel] = at(pixel);
  return grey;
}

function pageOf(
  { path }: HeaderReader,
  shape: ImageShape,
  decodeFile: (contents: Uint8Array) => Promise<Pixels>,
): Page[] {
  checkSides(path, shape.height, shape.width);
  const decode = async (reader: HeaderReader): Promise<Uint8Array> => {
    const contents = await reader.bytes(0, reader.size);
    try {
      return viewBytes(await decodeFile(contents));
    } catch {
      throw new InputError(`Cannot decode ${path}: it is damaged or cut short.`);
    }
  };
  return [{ shape, fields: new Map(), decode }];
}

/** Samples of under 8 bits are packed, and each row begins a new byte. */
function pngSample({ data, depth, width }: DecodedPng, pixel: number): number {
  if (depth >= 8) return data[pixel];
  const bit = (pixel % width) * depth;
  const byte = data[Math.floor(pixel / width) * Math.ceil((width * depth) / 8) + (bit >> 3)];
  return (byte >> (8 - depth - (bit % 8))) & (2 ** depth - 1);
}

function pngGrey(png: DecodedPng, shape: ImageShape): Pixels {
  const { data, depth, channels, palette } = png;
  if (channels >= 3) return greyOf(shape, (pixel) => lumaOf(data, channels * pixel));
  if (channels === 2) return greyOf(shape, (pixel) => data[2 * pixel]);
  if (palette) return greyOf(shape, (pixel) => lumaOf(palette[pngSample(png, pixel)], 0));
  if (depth >= 8) return data as Pixels;
  return greyOf(shape, (pixel) => (255 * pngSample(png, pixel)) / (2 ** depth - 1));
}

export async function readPng(reader: HeaderReader): Promise<Page[]> {
  const header = await reader.bytes(16, 13);
  const [depth, isInterlaced] = [header[8], header[12] !== 0];
  if (depth < 8 && isInterlaced) {
    throw new InputError(`${reader.path} has interlaced ${depth}-bit pixels: save it as 8-bit.`);
  }
  const type = depth === 16 ? 'uint16' : 'uint8';
  const shape: ImageShape = { width: header.readUInt32BE(0), height: header.readUInt32BE(4), type };
  return pageOf(reader, shape, async (contents) => {
    const { decode } = await import('fast-png');
    return pngGrey(decode(contents, { checkCrc: true }), shape);
  });
}

/** The start of the segment that says how the image is coded and how large it is. */
async function jpegFrameHeader(reader: HeaderReader): Promise<Buffer> {
  let position = 2;
  for (let segment = 0; segment < MOST_SEGMENTS; segment++) {
    const header = await reader.bytes(position, 9);
    if (header[0] !== 0xff) break;
    if (header[1] >> 4 === 0xc && !NOT_FRAMES.includes(header[1])) return header;
    position += header[1] === 0xff ? 1 : 2 + header.readUInt16BE(2);
  }
  throw new InputError(`${reader.path} is a damaged JPEG file: it does not give its size.`);
}

export async function readJpeg(reader: HeaderReader): Promise<Page[]> {
  const header = await jpegFrameHeader(reader);
  if (header[1] > 0xc2 || header[4] !== 8) {
    throw new InputError(`${reader.path} is neither a baseline nor a progressive 8-bit JPEG file.`);
  }
  const [height, width] = [header.readUInt16BE(5), header.readUInt16BE(7)];
  const shape: ImageShape = { width, height, type: 'uint8' };
  return pageOf(reader, shape, async (contents) => {
    const { decode } = await import('jpeg-js');
    const { data } = decode(contents, {
      useTArray: true,
      tolerantDecoding: false,
      maxResolutionInMP: (width * height + 1) / 1e6,
      maxMemoryUsageInMB: 64 + (JPEG_BYTES_EACH * width * height) / 2 ** 20,
    });
    return greyOf(shape, (pixel) => lumaOf(data, 4 * pixel));
  });
}
