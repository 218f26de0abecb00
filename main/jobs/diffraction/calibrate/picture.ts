// The frame with its fitted rings, for a look at the calibration.
import { encode } from 'fast-png';
import type { Image } from '../../../../gpu/diffraction/calibrate/frame-on-device.js';
import { isHole } from '../../../../gpu/diffraction/calibrate/kernels/holes.js';
import type { Layout } from '../../../../gpu/diffraction/calibrate/measure.js';
import { between, poseOf, ringOf, type Point } from '../../../../gpu/diffraction/calibrate/pose.js';
import type { Refined } from '../../../../gpu/diffraction/calibrate/refine.js';
import type { Solution } from '../../../../gpu/diffraction/calibrate/solution.js';
import { clamp, divideUp } from '../../../common/numbers.js';
import { percentileWindow, thinned } from '../../../formats/pictures/preview.js';

const LONGEST_SIDE = 1100;
/** In the picture's pixels. The rings are dashed, so that the data show between. */
const DASH = 10;
/** In the frame's pixels: a point that is further off its ring is marked. */
const FAR_OFF = 0.5;
const COLOURS = {
  hole: [40, 50, 80],
  used: [40, 255, 90],
  unused: [255, 190, 40],
  off: [255, 50, 50],
};

class Canvas {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array;
  /** The frame's pixels along a side of one of the picture's. */
  readonly step: number;

  constructor(image: Image) {
    this.step = divideUp(Math.max(image.height, image.width), LONGEST_SIDE);
    this.width = Math.floor(image.width / this.step);
    this.height = Math.max(Math.floor(image.height / this.step), 1);
    this.data = new Uint8Array(3 * this.width * this.height);
    this.paint(image);
  }

  /** `x` and `y` are in the frame's pixels. */
  dot({ x, y }: Point, colour: readonly number[]): void {
    const [column, row] = [Math.floor(x / this.step), Math.floor(y / this.step)];
    if (column >= 0 && column < this.width && row >= 0 && row < this.height)
      this.data.set(colour, 3 * (row * this.width + column));
  }

  /** On a logarithmic scale. */
  private paint({ values, width }: Image): void {
    const { low, high } = percentileWindow(
      thinned(values).filter((value) => !isHole(value)),
      [2, 99.8],
    );
    const { data, step } = this;
    for (let pixel = 0; pixel < this.width * this.height; pixel++) {
      const value =
        values[
          step * (Math.floor(pixel / this.width) * width + (pixel % this.width)) +
            (step >> 1) * (width + 1)
        ];
      const grey =
        (230 * Math.log(1 + 30 * clamp((value - low) / (high - low), 0, 1))) / Math.log(31);
      for (let part = 0; part < 3; part++)
        data[3 * pixel + part] = isHole(value) ? COLOURS.hole[part] : grey;
    }
  }
}

function drawRing(
  canvas: Canvas,
  pixelAt: (azimuth: number) => Point | undefined,
  colour: readonly number[],
): void {
  const middle = { x: (canvas.step * canvas.width) / 2, y: (canvas.step * canvas.height) / 2 };
  const reach = Math.hypot(middle.x, middle.y);
  for (let azimuth = 0, drawn = 0; azimuth < 2 * Math.PI; drawn++) {
    const [point, next] = [pixelAt(azimuth), pixelAt(azimuth + 1e-4)];
    if (point && drawn % (2 * DASH) < DASH) canvas.dot(point, colour);
    const length = point && Math.max(0.8 * canvas.step, (between(point, middle) - reach) / 2);
    azimuth += Math.min(point && next && length ? (1e-4 * length) / between(point, next) : 1, 0.05);
  }
}

/** The rings that were used are green, other lines yellow, and points that are far off red. */
export function fitPicture(
  image: Image,
  layout: Layout,
  { ladder, rings, points }: Solution,
  refined: Refined,
): Uint8Array {
  const canvas = new Canvas(image);
  const pose = poseOf(refined.geometry);
  for (const { tangent, number, isProminent } of ladder.rungs) {
    const isUsed = rings.some(({ rung }) => rung.number === number);
    const ring = ringOf(pose, tangent);
    const pixelAt = (azimuth: number): Point | undefined => {
      const point = ring(azimuth);
      return point && layout.toPixel(point);
    };
    if (isUsed || isProminent) drawRing(canvas, pixelAt, isUsed ? COLOURS.used : COLOURS.unused);
  }
  for (const point of points.filter((_, at) => Math.abs(refined.residuals[at]) > FAR_OFF)) {
    const { x, y } = layout.toPixel(point);
    for (const move of [-2, -1, 0, 1, 2].map((pixels) => pixels * canvas.step)) {
      canvas.dot({ x: x + move, y }, COLOURS.off);
      canvas.dot({ x, y: y + move }, COLOURS.off);
    }
  }
  const { width, height, data } = canvas;
  return encode({ width, height, data, channels: 3, depth: 8 }, { zlib: { level: 1 } });
}
