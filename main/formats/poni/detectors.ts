// The detectors that a PONI file may name, with their pixels and gaps as pyFAI has them.
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';

type Pair = readonly [rows: number, columns: number];

export interface DetectorModel extends FrameShape {
  /** In metres. */
  readonly pixel: number;
  /** The size of a module, and of the gaps between modules. */
  readonly grid?: { readonly module: Pair; readonly gap: Pair };
  /** Whether only the circle within the frame is sensitive. */
  readonly isRound?: boolean;
  /** Whether it is often read out in part, so that a frame need not fit. */
  readonly isOftenCropped?: boolean;
}

interface Family extends Omit<DetectorModel, keyof FrameShape | 'pixel'> {
  readonly microns: number;
  readonly models: Readonly<Record<string, Pair>>;
}

/** Their pixels do not lie on one regular grid. */
const IRREGULAR =
  /xpad|cirpad|aarhus|rapid|pixirad|nexusdetector|^jungfrau(500k|16mcor)?$|\.(h5|nxs)$/;
const CURVED = /cirpad|aarhus|rapid|cylind|curved/;

// prettier-ignore
const FAMILIES: readonly Family[] = [
  { microns: 172, grid: { module: [195, 487], gap: [17, 7] }, models: {
    pilatus100k: [195, 487], pilatus200k: [407, 487], pilatus300k: [619, 487],
    pilatus300kw: [195, 1475], pilatus900k: [619, 1475], pilatus900kw: [195, 4439],
    pilatus1m: [1043, 981], pilatus2m: [1679, 1475], pilatus6m: [2527, 2463],
  } },
  { microns: 150, grid: { module: [255, 513], gap: [20, 7] }, models: {
    pilatus4260k: [530, 513], pilatus4260kw: [255, 1033],
    pilatus41m: [1080, 1033], pilatus42m: [1630, 1553], pilatus44m: [2180, 2073],
  } },
  { microns: 75, grid: { module: [514, 1030], gap: [37, 10] }, models: {
    eiger500k: [514, 1030], eiger1m: [1065, 1030], eiger4m: [2167, 2070],
    eiger9m: [3269, 3110], eiger16m: [4371, 4150],
  } },
  { microns: 75, grid: { module: [512, 1028], gap: [38, 12] }, models: {
    eiger2500k: [512, 1028], eiger21m: [1062, 1028], eiger21mw: [512, 2068],
    eiger22mw: [512, 4148], eiger24m: [2162, 2068], eiger29m: [3262, 3108],
    eiger216m: [4362, 4148],
  } },
  { microns: 75, grid: { module: [514, 1030], gap: [36, 8] }, models: {
    jungfrau1m: [1064, 1030], jungfrau4m: [2164, 2068],
  } },
  { microns: 75, models: { jungfrau8m: [3333, 3212], dexela2923: [3888, 3072] } },
  { microns: 55, grid: { module: [256, 256], gap: [4, 4] }, models: {
    lambda60k: [256, 256], lambda250k: [516, 516], lambda750k: [516, 1556],
    lambda2m: [1556, 1556], maxipix: [256, 256], maxipix2x2: [516, 516],
  } },
  { microns: 200, models: {
    perkin: [2048, 2048], perkinelmer: [2048, 2048], perkindetector: [2048, 2048],
  } },
  { microns: 139, models: { mar555: [3072, 2560] } },
  { microns: 32, isRound: true, isOftenCropped: true, models: { rayonix133: [4096, 4096] } },
  { microns: 39.5, isRound: true, isOftenCropped: true, models: { rayonixsx165: [4096, 4096] } },
  { microns: 36.621, isOftenCropped: true, models: {
    rayonixmx225: [6144, 6144], rayonixmx300: [8192, 8192],
  } },
  { microns: 39.0625, isOftenCropped: true, models: {
    rayonixmx225hs: [5760, 5760], rayonixmx300hs: [7680, 7680],
  } },
  { microns: 44.2708, isOftenCropped: true, models: {
    rayonixlx170: [1920, 3840], rayonixlx255: [1920, 5760], rayonixmx170: [3840, 3840],
    rayonixmx340hs: [7680, 7680], rayonixmx425hs: [9600, 9600], rayonixsx85hs: [1920, 1920],
  } },
];

/** The image plate is scanned at one of two pixel sizes, which the frame's size tells apart. */
const MAR345_SIDES = { 100: [3450, 3000, 2400, 1800], 150: [2300, 2000, 1600, 1200] };

function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]|cdte/g, '');
}

export function isIrregular(name: string): boolean {
  return IRREGULAR.test(plainName(name));
}

export function isCurved(name: string): boolean {
  return CURVED.test(plainName(name));
}

export function detectorModel(name: string, frame: FrameShape): DetectorModel | undefined {
  const key = plainName(name);
  if (/^mar3450?$/.test(key)) {
    const [microns, sides] =
      Object.entries(MAR345_SIDES).find(([, all]) => all.includes(frame.width)) ?? [];
    const side = sides ? frame.width : MAR345_SIDES[100][0];
    return { height: side, width: side, pixel: Number(microns ?? 100) / 1e6, isRound: true };
  }
  const family = FAMILIES.find(({ models }) => Object.hasOwn(models, key));
  if (!family) return undefined;
  const { microns, models, ...rest } = family;
  const [height, width] = models[key];
  return { height, width, pixel: microns / 1e6, ...rest };
}

/** pyFAI's name for the Pilatus or Eiger that has just this shape, with its pixel in metres. */
export function detectorShaped(frame: FrameShape): { name: string; pixel: number } | undefined {
  const keys = FAMILIES.flatMap(({ microns, models }) =>
    Object.entries(models)
      .filter(
        ([key, [height, width]]) =>
          /^(pilatus|eiger)/.test(key) && height === frame.height && width === frame.width,
      )
      .map(([key]) => ({ key, microns })),
  );
  if (keys.length !== 1) return undefined;
  const [{ key, microns }] = keys;
  const name = key
    .replace(microns === 150 ? /^pilatus4/ : /^eiger2(?=\d)/, '$&_')
    .replace(/^./, (letter) => letter.toUpperCase())
    .replace(/(?<=\d)m/, 'M');
  return { name, pixel: microns / 1e6 };
}

/** 1 for each pixel of a frame that covers some of a gap. Undefined if there are none. */
export function gapsOf(model: DetectorModel, frame: FrameShape): Uint8Array | undefined {
  const { grid, isRound } = model;
  const { height, width } = frame;
  if (!grid && !isRound) return undefined;
  const [inRowGap, inColumnGap] = [height, width].map((length, axis) => {
    const bin = Math.max(Math.round([model.height, model.width][axis] / length), 1);
    const isGap = (place: number): boolean =>
      grid !== undefined && place % (grid.module[axis] + grid.gap[axis]) >= grid.module[axis];
    return Uint8Array.from({ length }, (_, place) =>
      Number(Array.from({ length: bin }).some((_, part) => isGap(place * bin + part))),
    );
  });
  const gaps = new Uint8Array(height * width);
  const radius = Math.floor(height / 2);
  for (let row = 0; row < height; row++) {
    const line = gaps.subarray(row * width, (row + 1) * width);
    if (inRowGap[row]) line.fill(1);
    else line.set(inColumnGap);
    if (!isRound) continue;
    const reach = Math.sqrt(Math.max(radius ** 2 - (row + 0.5 - radius) ** 2, 0));
    line.fill(1, 0, Math.ceil(radius - reach - 0.5)).fill(1, Math.floor(radius + reach + 0.5));
  }
  return gaps.includes(1) ? gaps : undefined;
}
