// What the user has said of the geometry. Hints choose among fits, and never make a bad one good.
import type { Ladder } from '../../../../gpu/diffraction/calibrate/ladder.js';
import type { Layout } from '../../../../gpu/diffraction/calibrate/measure.js';
import {
  between,
  poseOf,
  sightOf,
  type Point,
  type Pose,
} from '../../../../gpu/diffraction/calibrate/pose.js';
import { InputError } from '../../../common/errors.js';
import { tuplesIn, type CalibrateParams } from './schema.js';
import type { Setting } from './setting.js';

/** A distance agrees within this share, and a beam within this share of the detector's diagonal. */
const AGREES = { distance: 0.27, beam: 0.2 };

export class Hints {
  /** Poses to start from. */
  readonly starts: Pose[] = [];
  private readonly points: { readonly point: Point; readonly ring: number }[];
  private readonly beam: Point | undefined;
  /** In pixels. */
  private readonly distance: number | undefined;
  private readonly diagonal: number;

  constructor(params: CalibrateParams, { start, expected, plan }: Setting, layout: Layout) {
    const { height, width } = plan.detector;
    this.diagonal = between(layout.bounds.low, layout.bounds.high);
    this.points = tuplesIn(params.rings).map(([x, y, ring]) => {
      if (x >= 0 && x <= width && y >= 0 && y <= height)
        return { point: layout.toPlane({ x, y }), ring };
      throw new InputError(
        `--rings has the place ${x}:${y}, which is outside the frame's ${width} columns and ${height} rows.`,
      );
    });
    this.beam = tuplesIn(params.beam)
      .map(([x, y]) => layout.toPlane({ x, y }))
      .at(0);
    if (start ?? params.distance) this.distance = expected.distance / expected.pixel2;
    const pose = { ...poseOf(expected), range: this.distance ?? this.diagonal };
    if (start) this.starts.push(poseOf(expected));
    if (this.beam) this.starts.push({ ...pose, beam: this.beam });
  }

  /** It may be meant along the beam, or at right angles to the detector. */
  suitsDistance({ range, tilt }: Pose): boolean {
    const { distance } = this;
    const upright = range * Math.sqrt(1 - tilt.x ** 2 - tilt.y ** 2);
    return (
      distance === undefined ||
      [range, upright].some((own) => Math.abs(distance / own - 1) < AGREES.distance)
    );
  }

  suitsPoints(pose: Pose, ladder: Ladder): boolean {
    return this.points.every(
      ({ point, ring }) =>
        ladder.rungs[ladder.nearest(sightOf(pose, point).tangent)].number === ring,
    );
  }

  suits(pose: Pose, ladder: Ladder): boolean {
    const suitsBeam = !this.beam || between(this.beam, pose.beam) < AGREES.beam * this.diagonal;
    return suitsBeam && this.suitsDistance(pose) && this.suitsPoints(pose, ladder);
  }
}
