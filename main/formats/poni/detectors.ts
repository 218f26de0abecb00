// The detectors that a PONI file may name without giving their pixel size.
import type { FrameShape } from '../../../gpu/diffraction/geometry.js';

export interface DetectorModel extends FrameShape {
  /** In metres. */
  readonly pixel: number;
}

/** Their pixels do not lie on one regular grid. */
const IRREGULAR = /xpad|cirpad|aarhus|rapid|pixirad|nexusdetector|^jungfrau(500k|16mcor)?$/;

/** By pixel size in µm: each model's rows and columns. */
// prettier-ignore
const MODELS: readonly [number, Readonly<Record<string, readonly [number, number]>>][] = [
  [172, {
    pilatus100k: [195, 487], pilatus200k: [407, 487], pilatus300k: [619, 487],
    pilatus300kw: [195, 1475], pilatus900k: [619, 1475], pilatus900kw: [195, 4439],
    pilatus1m: [1043, 981], pilatus2m: [1679, 1475], pilatus6m: [2527, 2463],
  }],
  [150, { pilatus41m: [1080, 1033], pilatus42m: [1630, 1553], pilatus44m: [2180, 2073] }],
  [75, {
    eiger500k: [514, 1030], eiger1m: [1065, 1030], eiger4m: [2167, 2070],
    eiger9m: [3269, 3110], eiger16m: [4371, 4150],
    eiger2500k: [512, 1028], eiger21m: [1062, 1028], eiger21mw: [512, 2068],
    eiger22mw: [512, 4148], eiger24m: [2162, 2068], eiger29m: [3262, 3108],
    eiger216m: [4362, 4148],
    jungfrau1m: [1064, 1030], jungfrau4m: [2164, 2068], jungfrau8m: [3333, 3212],
    dexela2923: [3888, 3072],
  }],
  [55, {
    lambda60k: [256, 256], lambda250k: [516, 516], lambda750k: [516, 1556],
    lambda2m: [1556, 1556], maxipix: [256, 256], maxipix2x2: [516, 516],
  }],
  [200, { perkin: [2048, 2048], perkinelmer: [2048, 2048], perkindetector: [2048, 2048] }],
  [139, { mar555: [3072, 2560] }],
];

/** The image plate is scanned at one of two pixel sizes, which the frame's size tells apart. */
const MAR345_SIDES = { 100: [3450, 3000, 2400, 1800], 150: [2300, 2000, 1600, 1200] };

function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]|cdte/g, '');
}

export function isIrregular(name: string): boolean {
  return IRREGULAR.test(plainName(name));
}

export function detectorModel(name: string, frame: FrameShape): DetectorModel | undefined {
  const key = plainName(name);
  if (/^mar3450?$/.test(key)) {
    const [microns, sides] =
      Object.entries(MAR345_SIDES).find(([, all]) => all.includes(frame.width)) ?? [];
    const side = sides ? frame.width : MAR345_SIDES[100][0];
    return { height: side, width: side, pixel: Number(microns ?? 100) / 1e6 };
  }
  const family = MODELS.find(([, models]) => Object.hasOwn(models, key));
  if (!family) return undefined;
  const [height, width] = family[1][key];
  return { height, width, pixel: family[0] / 1e6 };
}
