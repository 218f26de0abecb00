// Cuts a scan into turns, and finds out whether the sample is the same in all.
import {
  cubicAt,
  derivativeOf,
  halved,
  meanProfile,
  weightedSum,
} from '../../../../gpu/tomo/center/filters.js';
import { InputError } from '../../../common/errors.js';
import { DEGREE, meanOf, median, modulo, spreadOver } from '../../../common/numbers.js';
import { counted } from '../../../common/text.js';
import {
  levelAttenuation,
  type CorrectedPlanning,
  type Planning,
  type Series,
} from './planning.js';
import { distance } from './profiles.js';

const TURN = 2 * Math.PI;
/** A turn has this many frames or more, and this share of its angle. */
const LEAST = { frames: 8, share: 0.9 };
/** The sample has changed if turns differ by this multiple of the noise, and this share of the signal. */
const CHANGE = { noise: 3, share: 0.1 };
const COMPARED = { turns: 6, frames: 48, columns: 128 };

/** From one angle to the next, the short way round. */
function stepBetween(from: number, to: number): number {
  return modulo(to - from + Math.PI, TURN) - Math.PI;
}

/** The frames of each whole turn, in order of time. A scan in an irregular order is one turn. */
export function turnsIn({ params, rays }: Planning, { frames, angles }: Series): number[][] {
  const steps = angles.slice(1).map((angle, at) => stepBetween(angles[at], angle));
  const step = median(steps.map(Math.abs).filter((own) => own > 0));
  const wraps = angles.some(
    (angle, at) => at > 0 && Math.abs(angle - angles[at - 1]) > 1.5 * Math.PI,
  );
  const span = (params.turnAngle ?? (params.halfAcquisition || rays || wraps ? 360 : 180)) * DEGREE;

  const turns: { frames: number[]; angle: number }[] = [{ frames: [frames[0]], angle: 0 }];
  steps.forEach((own, at) => {
    const latest = turns[turns.length - 1];
    const isNearlyWhole = latest.angle + step >= LEAST.share * span;
    // A stage that turns back may take its last angle twice, once for each turn.
    const reverses = (own || steps[at + 1]) * steps[at - 1] < 0;
    const goesBack = isNearlyWhole && (Math.abs(own) > Math.PI / 2 || reverses);
    if (goesBack || latest.angle + Math.abs(own) > span - step / 2) {
      turns.push({ frames: [frames[at + 1]], angle: 0 });
    } else {
      latest.frames.push(frames[at + 1]);
      latest.angle += Math.abs(own);
    }
  });
  const whole = turns.filter(
    (turn) => turn.frames.length >= LEAST.frames && turn.angle + step >= LEAST.share * span,
  );
  return whole.length > 1 ? whole.map((turn) => turn.frames) : [[...frames]];
}

/** Leaves out the other turns, if `--turn` names one. */
export function chooseTurn(
  { params, roles, findings }: Planning,
  turns: readonly number[][],
): void {
  const { turn, input } = params;
  if (typeof turn !== 'number') return;
  if (turn >= turns.length) {
    throw new InputError(
      `--turn ${turn} is outside the ${counted(turns.length, 'turn')} of ${input}, which count from 0.`,
    );
  }
  const own = new Set(turns[turn]);
  const others = roles.inUse('projection').filter((frame) => !own.has(frame));
  roles.leaveOut('projection', others, 'another turn');
  findings.fact('turn', `${turn} of 0 to ${turns.length - 1}`, 'typed', '--turn');
}

/** The slopes of what moves in a turn, coarse enough for small shifts not to matter. */
function movingSlopes(profiles: readonly Float32Array[]): Float32Array[] {
  const coarse = (profile: Float32Array): Float32Array =>
    profile.length > COMPARED.columns ? coarse(halved(profile)) : profile;
  const slopes = profiles.map((profile) => derivativeOf(coarse(profile), 1));
  const still = meanProfile(slopes);
  return slopes.map((own) => weightedSum([own, still], [1, -1]));
}

/** Mirrored about a column, and cut to the columns that have a mirror image. */
export function mirrorOf(profile: Float32Array, center: number, isMirrored: boolean): Float32Array {
  const reach = Math.floor(Math.min(center, profile.length - 1 - center));
  return Float32Array.from({ length: 2 * reach + 1 }, (_, at) =>
    cubicAt(profile, center + (isMirrored ? reach - at : at - reach)),
  );
}

/** `center` is a column of the profiles. Without it only views from the same side are compared. */
async function differ(
  planning: CorrectedPlanning,
  [first, later]: readonly Series[],
  center: number | undefined,
): Promise<boolean> {
  const period = center === undefined ? TURN : Math.PI;
  const offset = (from: number, to: number): number =>
    modulo(to - from + period / 2, period) - period / 2;
  const pairs = spreadOver([...later.frames.keys()], COMPARED.frames).flatMap((at) => {
    const offsets = first.angles.map((angle) => offset(angle, later.angles[at]));
    const before = offsets.findIndex(
      (own, index) => own * offsets[index + 1] <= 0 && Math.abs(own) < Math.PI / 8,
    );
    if (before < 0 || before + 2 >= offsets.length) return [];
    const along = offsets[before] / (offsets[before] - offsets[before + 1]) || 0;
    const isOpposite = Math.abs(stepBetween(first.angles[before], later.angles[at])) > Math.PI / 2;
    return [
      { frames: [...first.frames.slice(before, before + 3), later.frames[at]], along, isOpposite },
    ];
  });
  if (pairs.length < LEAST.frames) return false;
  const [a, b, c, other] = await Promise.all(
    [0, 1, 2, 3].map(async (place) => {
      const profiles = await levelAttenuation(
        planning,
        pairs.map(({ frames }) => frames[place]),
      );
      const shown = profiles.map((profile, at) =>
        center === undefined
          ? profile
          : mirrorOf(profile, center, place === 3 && pairs[at].isOpposite),
      );
      return movingSlopes(shown);
    }),
  );
  const mean = (valueOf: (at: number) => number): number =>
    meanOf(pairs.map((_, at) => valueOf(at)));
  const between = mean((at) =>
    distance(weightedSum([a[at], b[at]], [1 - pairs[at].along, pairs[at].along]), other[at]),
  );
  const within = mean((at) => distance(meanProfile([a[at], c[at]]), b[at]));
  const signal = mean((at) => distance(a[at], new Float32Array(a[at].length)));
  return between > CHANGE.noise * within + CHANGE.share * signal;
}

export async function changesBetween(
  planning: CorrectedPlanning,
  [first, ...rest]: readonly Series[],
  center?: number,
): Promise<boolean> {
  for (const later of spreadOver(rest.toReversed(), COMPARED.turns)) {
    if (await differ(planning, [first, later], center)) return true;
  }
  return false;
}
