import { interpolateInferno, interpolateMagma, interpolateViridis } from 'd3-scale-chromatic';

export const LEVELS = 256;

function grey(level: number): string {
  return `hsl(0 0% ${100 * level}%)`;
}

/** Blue below the middle and orange above it. The two middle levels are grey, so that 0 has no side. */
function diverging(level: number): string {
  const distance = Math.abs(level - 0.5);
  const saturation = distance < 1 / LEVELS ? 0 : 85;
  return `hsl(${level < 0.5 ? 210 : 28} ${saturation}% ${8 + 124 * distance}%)`;
}

const SCALES = {
  grey,
  inverted: (level: number): string => grey(1 - level),
  viridis: interpolateViridis,
  inferno: interpolateInferno,
  magma: interpolateMagma,
  diverging,
};

export type ColourMap = keyof typeof SCALES;
export const COLOUR_MAPS = Object.keys(SCALES) as ColourMap[];

const tables = new Map<ColourMap, Uint8ClampedArray>();

/** Red, green, blue and alpha for each level. */
export function colourTable(map: ColourMap): Uint8ClampedArray {
  let table = tables.get(map);
  if (!table) {
    const context = new OffscreenCanvas(LEVELS, 1).getContext(
      '2d',
    ) as OffscreenCanvasRenderingContext2D;
    for (let level = 0; level < LEVELS; level++) {
      context.fillStyle = SCALES[map](level / (LEVELS - 1));
      context.fillRect(level, 0, 1, 1);
    }
    table = context.getImageData(0, 0, LEVELS, 1).data;
    tables.set(map, table);
  }
  return table;
}
