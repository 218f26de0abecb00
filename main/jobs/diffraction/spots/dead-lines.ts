// Finds the thin lines of dead pixels, across which one spot would fall into two.
import type { FrameShape } from '../../../../gpu/diffraction/geometry.js';
import type { Crossings } from '../../../../gpu/diffraction/spots.js';
import { eachFlagged } from '../../../common/flags.js';

/** In pixels. A wider line is a gap, and a shorter one a bad pixel that spots close around. */
const LINE = { widest: 2, shortest: 5 };

export function crossingsOf(dead: Uint8Array, { height, width }: FrameShape): Crossings {
  const crossings = new Map<number, number[]>();
  const link = (one: number, other: number): void => {
    crossings.set(one, [...(crossings.get(one) ?? []), other]);
  };
  /** `across` and `along` are steps in the frame, and `room` is the number of pixels left across. */
  const cross = (pixel: number, across: number, along: number, room: number): void => {
    if (dead[pixel - across] !== 0) return;
    let thickness = 1;
    while (thickness <= LINE.widest && dead[pixel + thickness * across]) thickness++;
    if (thickness > LINE.widest || thickness >= room) return;
    let length = 1;
    for (const way of [along, -along]) {
      for (let at = pixel + way; dead[at] && length < LINE.shortest; at += way) length++;
    }
    if (length < LINE.shortest) return;
    link(pixel - across, pixel + thickness * across);
    link(pixel + thickness * across, pixel - across);
  };
  eachFlagged(dead, (pixel) => {
    const column = pixel % width;
    cross(pixel, width, 1, height - (pixel - column) / width);
    if (column > 0) cross(pixel, 1, width, width - column);
  });
  return crossings;
}
