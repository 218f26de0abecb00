// Finds the geometries that a frame's rings allow for a calibrant.
import { sumOf } from '../../../main/common/numbers.js';
import type { Line } from '../crystal/lines.js';
import { findArcs, weightOf, type Arc } from './arcs.js';
import type { Figure } from './figures.js';
import type { FrameOnDevice } from './frame-on-device.js';
import { indexRings, ringsToIndex, type Candidate } from './indexing.js';
import { Ladder } from './ladder.js';
import type { Layout } from './measure.js';
import { between, type Pose } from './pose.js';
import type { Placed } from './refine.js';
import { isShadowEdge } from './shadows.js';
import { findShape, type Shape } from './shape.js';
import { solveFrom, type Scene, type Solution } from './solution.js';

/** Candidates are followed up if their score is within so much of the best one's. */
const FOLLOWED = { most: 4, margin: 9 };
/** The finest level that has this share of the best one's arcs is tried first, and those with less than `least` never. */
const LEVEL_SHARE = { first: 0.5, least: 0.15 };
/** In a level's pixels: shorter arcs than this in all may be chance. */
const LEAST_LENGTH = 60;
const MOST_ARCS = 1500;
const MOST_MISSING = { known: 0.2, unknown: 0.4 };
const LEAST_EXPLAINED = 0.45;
/** So few rings fit some lines of any calibrant, so they must be nearly all that there are. */
const FEW_RINGS = 4;
const MOST_STRAY_OF_FEW = 0.15;
/** Noise has fewer peaks on the rings than this. */
const LEAST_PEAKS = 48;

export type Flaw = 'residuals' | 'unexplained' | 'missing';

export interface Question {
  readonly lines: readonly Line[];
  /** In Å. */
  readonly wavelength: number;
  readonly free: readonly Figure[];
  /** Whether a pose agrees with what the user has said. Those that do come first. */
  readonly suits?: (pose: Pose, ladder: Ladder) => boolean;
}

export function flawOf({
  refined,
  width,
  offset,
  rings,
  points,
  missing,
  explained,
  stray,
}: Solution): Flaw | undefined {
  if (!(explained >= LEAST_EXPLAINED) || points.length < LEAST_PEAKS) return 'unexplained';
  if (rings.length < FEW_RINGS && stray > MOST_STRAY_OF_FEW) return 'unexplained';
  if (refined.scatter > 0.5 + 0.5 * width || offset > 0.3 + 0.15 * width) return 'residuals';
  const most = MOST_MISSING[rings[0].rung.intensity === undefined ? 'unknown' : 'known'];
  return missing.length > most * (rings.length + missing.length) ? 'missing' : undefined;
}

/** From 0 for a solution that accounts for everything. */
export function blemishOf({ explained, missing, rings }: Solution): number {
  return 1 - explained + missing.length / (rings.length + missing.length);
}

/** The same with its residuals: twice as large ones count as much as a seventh of the arcs. */
export function demeritOf(solution: Solution): number {
  const residual = Math.hypot(solution.refined.scatter, 3 * solution.offset, 0.03);
  return blemishOf(solution) + 0.2 * Math.log(residual);
}

function byMerit(one: Solution, other: Solution): number {
  return demeritOf(one) - demeritOf(other);
}

function areAlike(one: Pose, other: Pose): boolean {
  return Math.abs(one.range / other.range - 1) < 0.005 && between(one.beam, other.beam) < 2;
}

interface Level {
  readonly arcs: readonly Arc[];
  readonly step: number;
  shape?: Shape;
}

export class RingSearch {
  private constructor(
    private readonly setting: Omit<Scene, 'evidence' | 'step'>,
    /** In the order in which they are tried. */
    private readonly levels: readonly Level[],
    private readonly hints: readonly Pose[],
  ) {}

  /** `hints` are poses to start from, besides its own. */
  static async begin(
    frame: FrameOnDevice,
    layout: Layout,
    base: Placed,
    hints: readonly Pose[],
  ): Promise<RingSearch> {
    const all = (await frame.levels()).map((level) => {
      const arcs = findArcs(level, (pixel) => layout.toPlane(pixel))
        .slice(0, MOST_ARCS)
        .filter((arc) => !isShadowEdge(arc, level.step, layout, frame.image));
      const isEnough = sumOf(arcs.map(({ length }) => length)) >= LEAST_LENGTH * level.step;
      return { arcs, step: level.step, weight: isEnough ? sumOf(arcs.map(weightOf)) : 0 };
    });
    const most = Math.max(...all.map(({ weight }) => weight));
    const useful = all.filter(({ weight }) => weight > LEVEL_SHARE.least * most);
    const first = useful.find(({ weight }) => weight >= LEVEL_SHARE.first * most);
    const levels = first ? [first, ...useful.filter((level) => level !== first)] : [];
    return new RingSearch({ frame, layout, base }, levels, hints);
  }

  get hasArcs(): boolean {
    return this.levels.length > 0;
  }

  /** Those of the first level that has a flawless one; or else all that were tried. The best first. */
  async solve(question: Question, mostLevels = Infinity): Promise<Solution[]> {
    const tried: Solution[] = [];
    for (const level of this.levels.slice(0, mostLevels)) {
      const found = await this.solveAt(level, question);
      if (found.some((own) => !flawOf(own))) return found;
      tried.push(...found);
    }
    return tried.sort(byMerit);
  }

  private async solveAt(level: Level, question: Question): Promise<Solution[]> {
    const { frame, layout } = this.setting;
    const { arcs, step } = level;
    const ladder = new Ladder(question.lines, question.wavelength);
    level.shape ??= await findShape(frame, arcs, step, layout.bounds, this.hints);
    if (level.shape.rings.length === 0 || ladder.rungs.length === 0) return [];
    const starts: Candidate[] = [];
    for (const rings of ringsToIndex(level.shape, ladder)) {
      const candidates = await indexRings(frame, level.shape.pose, rings, ladder, step);
      const followed = (all: readonly Candidate[]): Candidate[] =>
        all
          .filter(({ score }) => score > candidates[0].score - FOLLOWED.margin)
          .slice(0, FOLLOWED.most);
      const suiting = followed(candidates.filter(({ pose }) => question.suits?.(pose, ladder)));
      const areKnown = ({ pose }: Candidate): boolean =>
        starts.some((own) => areAlike(own.pose, pose));
      starts.push(
        ...[...new Set([...suiting, ...followed(candidates)])].filter((own) => !areKnown(own)),
      );
    }
    const solutions: Solution[] = [];
    for (const { pose } of starts) {
      const solution = await solveFrom(
        { ...this.setting, evidence: this.levels[0], step },
        pose,
        ladder,
        question.free,
      );
      if (solution) solutions.push(solution);
    }
    return solutions.sort(byMerit);
  }
}
