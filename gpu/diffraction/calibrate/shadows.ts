// The edge of a shadow, such as that of the beamstop's arm, is a ridge too. It falls to one side only.
import { meanOf, spreadOver } from '../../../main/common/numbers.js';
import type { Arc } from './arcs.js';
import type { Image } from './frame-on-device.js';
import { isHole } from './kernels/holes.js';
import type { Layout } from './measure.js';
import { between } from './pose.js';

const SAMPLES = 60;
/** In a level's pixels: where the two sides are looked at. */
const ASIDE = [1, 2, 3, 5];
/** A shadow has less than this share of the ridge's level, and the lit side falls by less than this share of that fall. */
const SHADOW = { level: 0.6, fall: 0.25 };
/** Beside the beamstop the lit side falls too, but the shadow has less than this share of its lowest level. */
const DEEP_SHADOW = 0.25;
/** A ring beside so deep a shadow has this multiple of the lit side's mean. */
const LEAST_CONTRAST = 1.7;

export function isShadowEdge(
  { points }: Arc,
  step: number,
  layout: Layout,
  { values, width, height }: Image,
): boolean {
  const places = spreadOver([...points.keys()].slice(1, -1), SAMPLES).map((at) => {
    const [before, middle, after] = points
      .slice(at - 1, at + 2)
      .map((point) => layout.toPixel(point));
    const scale = step / between(before, after);
    return { middle, x: scale * (after.y - before.y), y: scale * (before.x - after.x) };
  });
  const levelAt = (aside: number): number => {
    const found = places.flatMap(({ middle, x, y }) => {
      const [column, row] = [Math.floor(middle.x + aside * x), Math.floor(middle.y + aside * y)];
      const isInside = column >= 0 && column < width && row >= 0 && row < height;
      return isInside && !isHole(values[row * width + column])
        ? [values[row * width + column]]
        : [];
    });
    return found.length > 0 ? meanOf(found) : Infinity;
  };
  const top = levelAt(0);
  const sides = [-1, 1].map((side) => Math.min(...ASIDE.map((aside) => levelAt(side * aside))));
  const [dark, lit] = [Math.min(...sides), Math.max(...sides)];
  if (!(dark < SHADOW.level * top && lit < Infinity)) return false;
  if (top - lit < SHADOW.fall * (top - dark)) return true;
  const litSide = sides[0] === lit ? -1 : 1;
  const litMean = meanOf(ASIDE.map((aside) => levelAt(litSide * aside)).filter(Number.isFinite));
  return dark < DEEP_SHADOW * lit && top < LEAST_CONTRAST * litMean;
}
