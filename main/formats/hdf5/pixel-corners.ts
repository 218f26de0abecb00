// pyFAI's detector files, which give the corners of every pixel.
import { CORNER_FLOATS, PIXEL_FLOATS } from '../../../gpu/diffraction/distortion.js';
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';
import { InputError } from '../../common/errors.js';
import { cut, divideUp, roundUp, upTo } from '../../common/numbers.js';
import { reading } from './library.js';
import { Hdf5Node, walk } from './node.js';
import { firstQuantity, readNumbers } from './raw-values.js';

/** They take 48 bytes each. */
const MOST_PIXELS = 25e6;
const PIXELS_AT_ONCE = 2 ** 18;

export interface DetectorFile extends FrameShape {
  /** In metres, from row to row and from column to column. */
  readonly pixels: readonly [number, number];
  readonly orientation?: number;
  /** In shared memory. Undefined if the pixels are on an even grid. */
  readonly corners?: Float32Array;
  readonly isFlat: boolean;
  /** The file's own mask, with the pixels that have no corners. */
  readonly mask: Uint8Array;
}

/** Flags the pixels that have no place, and puts them at the origin. */
function readCorners(
  node: Hdf5Node,
  { height, width }: FrameShape,
  mask: Uint8Array,
): Float32Array {
  const shape = [height, width, PIXEL_FLOATS / CORNER_FLOATS, CORNER_FLOATS];
  if (String(node.dataset?.shape) !== String(shape))
    throw new InputError(
      `${node.name} must have ${shape.join(' x ')} numbers: four corners for each pixel.`,
    );
  const corners = new Float32Array(new SharedArrayBuffer(4 * PIXEL_FLOATS * height * width));
  const step = roundUp(divideUp(PIXELS_AT_ONCE, width), node.dataset?.metadata.chunks?.[0] ?? 1);
  for (const rows of cut(upTo(height), step)) {
    corners.set(
      readNumbers(node, shape.map(upTo).with(0, rows)),
      PIXEL_FLOATS * rows.start * width,
    );
  }
  for (let at = 0; at < corners.length; at++) {
    if (Number.isFinite(corners[at])) continue;
    corners[at] = 0;
    mask[Math.floor(at / PIXEL_FLOATS)] = 1;
  }
  return corners;
}

export function readDetectorFile(file: string): DetectorFile {
  return reading(file, () => {
    const group = [...walk(Hdf5Node.root(file))].find(
      (node) => !node.dataset && node.find('pixel_size') && node.find('shape'),
    );
    if (!group)
      throw new InputError(
        `${file} is none of pyFAI's detector files: no group has a pixel_size and a shape.`,
      );
    const listOf = (name: string): readonly number[] => firstQuantity(group, [name])?.values ?? [];
    const [[height, width], [pixel1, pixel2]] = [listOf('shape'), listOf('pixel_size')];
    if (!(Math.min(height, width, pixel1, pixel2) > 0 && height * width <= MOST_PIXELS))
      throw new InputError(
        `${file} must give a pixel size, and a shape of at most ${MOST_PIXELS} pixels.`,
      );
    const [own, places] = ['mask', 'pixel_corners'].map((name) => group.find(name));
    const flags = own && readNumbers(own, [upTo(height), upTo(width)]);
    const mask = new Uint8Array(height * width).map((_, pixel) => Number(Boolean(flags?.[pixel])));
    return {
      height,
      width,
      pixels: [pixel1, pixel2],
      orientation: listOf('orientation').at(0),
      corners: places && readCorners(places, { height, width }, mask),
      isFlat: listOf('IS_FLAT').at(0) !== 0,
      mask,
    };
  });
}
