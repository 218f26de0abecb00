// Chooses among the geometries that were found, or says why none can be trusted.
import { memoized } from '../../../../gpu/core/kernel.js';
import { FIGURES, type Figure } from '../../../../gpu/diffraction/calibrate/figures.js';
import type { Rung } from '../../../../gpu/diffraction/calibrate/ladder.js';
import { poseOf, sightOf } from '../../../../gpu/diffraction/calibrate/pose.js';
import { refine, type Placed } from '../../../../gpu/diffraction/calibrate/refine.js';
import {
  blemishOf,
  demeritOf,
  flawOf,
  type Question,
  type RingSearch,
} from '../../../../gpu/diffraction/calibrate/search.js';
import {
  ANGSTROM,
  offsetOf,
  type Solution,
} from '../../../../gpu/diffraction/calibrate/solution.js';
import type { Line } from '../../../../gpu/diffraction/crystal/lines.js';
import { CALIBRANT_NAMES } from '../../../common/calibrant-names.js';
import { InputError } from '../../../common/errors.js';
import { spreadOver } from '../../../common/numbers.js';
import { calibrant } from '../../../formats/phases/calibrants.js';
import type { Phase } from '../../../formats/phases/phase.js';
import { rough } from '../plan/account.js';
import type { Hints } from './hints.js';

const POSE_FIGURES = FIGURES.filter((figure) => figure !== 'wavelength');
/** A fit is as good as another within this much of its demerit, and another calibrant's is better by this much blemish. */
const MARGINS = { alike: 0.15, better: 0.08 };
/** A wavelength that may be wrong is tried at these multiples, and fitted from there. */
const WAVELENGTH_FACTORS = [1, 0.85, 1.2, 0.7, 1.45, 0.58, 1.7, 0.48, 2.1];
/** The rings' wavelength differs if it is so many errors off. Parallax alone can give the lesser share. */
const OTHER_WAVELENGTH = { errors: 5, notable: 0.0015, wrong: 0.005 };
/** Shares of the arcs: edges of shadows may give the first, and another phase hardly the second. */
const NO_RINGS = 0.05;
const MOST_STRAY = 0.3;
/** A structure's last lines, which take longest to work out, are too dense to tell apart. */
const USEFUL_REACH = 1.3;

export interface Case {
  readonly search: RingSearch;
  readonly phase: Phase;
  readonly expected: Placed;
  readonly hints: Hints;
  readonly refinesWavelength: boolean;
  /** The frames', for messages. */
  readonly name: string;
  /** Takes a reason not to trust the best fit, and may throw it. */
  doubt(text: string): void;
  notice(text: string): void;
}

const knownLines = memoized<Phase, Map<number, Line[]>>(() => new Map());

function linesFor(phase: Phase, wavelength: number): Line[] {
  const known = knownLines(phase);
  const isStructure = phase.cell !== undefined && phase.equation === undefined;
  const least = Math.max(isStructure ? USEFUL_REACH * phase.reach : 0, wavelength / 1.98);
  if (!known.has(wavelength)) known.set(wavelength, phase.lines(least, wavelength));
  return known.get(wavelength) as Line[];
}

function questionFor(
  { hints }: Case,
  phase: Phase,
  wavelength: number,
  free: readonly Figure[],
): Question {
  return {
    lines: linesFor(phase, wavelength),
    wavelength,
    free,
    suits: (pose, ladder) => hints.suits(pose, ladder),
  };
}

function areSound(solutions: readonly Solution[]): Solution[] {
  return solutions.filter((solution) => !flawOf(solution));
}

function millimetres({ refined }: Solution): string {
  return `${rough(1000 * refined.geometry.distance, 4)} mm`;
}

function namesOf(rungs: readonly Rung[]): string {
  const names = rungs
    .slice(0, 5)
    .map(({ indices, spacing }) => indices?.join(' ') ?? `${rough(spacing, 4)} Å`);
  return names.join(', ') + (rungs.length > names.length ? ' and more' : '');
}

/** Tries wavelengths further and further from the expected one, until one fits. */
async function atAnyWavelength(own: Case, mostLevels?: number): Promise<Solution[]> {
  const tried: Solution[] = [];
  for (const factor of WAVELENGTH_FACTORS) {
    const question = questionFor(
      own,
      own.phase,
      (factor * own.expected.wavelength) / ANGSTROM,
      FIGURES,
    );
    const found = await own.search.solve(question, factor === 1 ? mostLevels : 1);
    if (areSound(found).length > 0) return found;
    tried.push(...found);
  }
  return tried.sort((a, b) => demeritOf(a) - demeritOf(b));
}

/** A built-in calibrant whose rings have less than some blemish. */
async function betterCalibrant(own: Case, blemish: number): Promise<string | undefined> {
  const found: [string, number][] = [];
  for (const name of CALIBRANT_NAMES.filter((other) => other !== own.phase.name)) {
    const question = questionFor(
      own,
      calibrant(name),
      own.expected.wavelength / ANGSTROM,
      POSE_FIGURES,
    );
    const best = areSound(await own.search.solve(question, 1)).at(0);
    if (best && best.rings.length > 1 && blemishOf(best) < blemish)
      found.push([name, blemishOf(best)]);
  }
  return found.sort((a, b) => a[1] - b[1]).at(0)?.[0];
}

function wrongWavelength({ name, phase, expected }: Case, found: number): string {
  const [own, given] = [found, expected.wavelength].map((metres) => rough(metres / ANGSTROM, 4));
  return (
    `The rings of ${name} fit ${phase.name} at a wavelength of about ${own} Å, and not at ${given} Å. ` +
    'Check --wavelength, or add --refine-wavelength.'
  );
}

function flawWords(best: Solution | undefined): string {
  if (!best) return 'no geometry puts its lines on them';
  const { explained, missing, offset, refined } = best;
  return {
    unexplained: `the best geometry explains only ${Math.round(100 * explained)}% of the arcs`,
    residuals: `the best geometry misses them by ${rough(Math.max(offset, refined.scatter), 2)} pixels`,
    missing: `its lines ${namesOf(missing)} are not there`,
  }[flawOf(best) ?? 'residuals'];
}

/** Why no geometry is sound. */
async function diagnose(own: Case, best: Solution | undefined): Promise<string> {
  const { name, phase, expected, refinesWavelength } = own;
  const subject = `The rings of ${name} do not fit ${phase.name} at ${rough(expected.wavelength / ANGSTROM, 5)} Å: ${flawWords(best)}.`;
  const refined = refinesWavelength ? undefined : areSound(await atAnyWavelength(own, 1)).at(0);
  const rival = refined && refined.rings.length > 3 ? refined : undefined;
  const other = await betterCalibrant(
    own,
    rival ? blemishOf(rival) + MARGINS.better / 4 : Infinity,
  );
  if (other) return `${subject} They fit --calibrant ${other}.`;
  if (rival) return wrongWavelength(own, rival.refined.geometry.wavelength);
  if (!best || !(best.explained >= NO_RINGS))
    return `${name} shows no rings that fit ${phase.name}. Check that it is exposed, and --calibrant and --wavelength. Pixels that are not square need --poni.`;
  return `${subject} Check --calibrant and --wavelength, leave out what is no ring with --mask, or give a hint with --beam or --poni.`;
}

/** Whether two solutions take the rings for other lines. */
function differ(one: Solution, other: Solution): boolean {
  const pose = poseOf(other.refined.geometry);
  const points = spreadOver(one.points, 60);
  const { ladder } = other;
  const others = points.filter(
    (point) =>
      ladder.rungs[ladder.nearest(sightOf(pose, point).tangent)].number !== point.rung.number,
  );
  return others.length > points.length / 2;
}

function choose(own: Case, sound: readonly Solution[]): Solution {
  const { hints, name, phase } = own;
  const poseIn = ({ refined }: Solution): ReturnType<typeof poseOf> => poseOf(refined.geometry);
  const pointed = sound.filter((each) => hints.suitsPoints(poseIn(each), each.ladder));
  if (pointed.length === 0) {
    own.doubt(
      `The rings of ${name} fit ${phase.name} at ${millimetres(sound[0])}, but then the places of --rings lie on other lines.`,
    );
  }
  const allowed = pointed.length > 0 ? pointed : sound;
  const alike = allowed.filter((each) => demeritOf(each) < demeritOf(allowed[0]) + MARGINS.alike);
  const suiting = alike.filter((each) => hints.suits(poseIn(each), each.ladder));
  const [best, ...others] = suiting.length > 0 ? suiting : alike;
  const rivals = others.filter((other) => differ(best, other));
  if (rivals.length > 0) {
    const first = ({ rings }: Solution): number => rings[0].rung.number;
    const words = [best, ...rivals].map(
      (each) => `${millimetres(each)} with line ${first(each)} as the innermost ring`,
    );
    own.doubt(
      `Several geometries fit the rings of ${name} alike: ${words.join(', and ')}. Say which with --distance or --rings.`,
    );
  }
  if (!hints.suitsDistance(poseIn(best))) {
    own.notice(
      `The rings put the detector at ${millimetres(best)}, far from the hint's ${rough(1000 * own.expected.distance, 4)} mm. ` +
        'A wrong --pixel-size would do that, and at small angles a wrong --wavelength.',
    );
  }
  return best;
}

function checkWavelength(own: Case, { refined, points, rings, offset }: Solution): void {
  if (own.refinesWavelength || rings.length < 3) return;
  const free = refine(refined.geometry, points, FIGURES, own.expected, 2);
  const { wavelength } = free.geometry;
  const difference = Math.abs(wavelength - own.expected.wavelength);
  if (difference < OTHER_WAVELENGTH.errors * (free.errors().wavelength ?? Infinity)) return;
  // A distortion leaves the rings off whatever the wavelength is.
  const isCured = offsetOf(rings, free.residuals) < 0.7 * offset;
  if (isCured && difference > OTHER_WAVELENGTH.wrong * wavelength)
    own.doubt(wrongWavelength(own, wavelength));
  else if (difference > OTHER_WAVELENGTH.notable * wavelength) {
    own.notice(
      `The rings fit a little better at ${rough(wavelength / ANGSTROM, 5)} Å, as they would with a thick sensor's parallax. --refine-wavelength fits that.`,
    );
  }
}

async function checkCalibrant(own: Case, best: Solution): Promise<void> {
  const { name, phase } = own;
  const { missing, stray } = best;
  if (missing.length === 0 && stray < MARGINS.better) return;
  const other = await betterCalibrant(own, blemishOf(best) - MARGINS.better);
  if (other) own.doubt(`The rings of ${name} fit --calibrant ${other} better than ${phase.name}.`);
  if (missing.length > 0)
    own.notice(`The lines ${namesOf(missing)} of ${phase.name} are not there, or far too weak.`);
  const words = `${Math.round(100 * stray)}% of the rings' length is on no line of ${phase.name}`;
  if (stray >= MOST_STRAY) own.doubt(`${words}. Check --calibrant and --wavelength.`);
  else if (stray >= MARGINS.better) own.notice(`${words}, and is left out.`);
}

export async function findSolution(own: Case): Promise<Solution> {
  const { search, phase, expected, name } = own;
  const wavelength = expected.wavelength / ANGSTROM;
  if (linesFor(phase, wavelength).length === 0)
    throw new InputError(
      `${phase.name} has no line at ${rough(wavelength, 5)} Å. Check --wavelength, which is in Å.`,
    );
  if (!search.hasArcs)
    throw new InputError(
      `${name} shows no rings. It must be a frame of a powder, exposed long enough to show them.`,
    );
  const all = own.refinesWavelength
    ? await atAnyWavelength(own)
    : await search.solve(questionFor(own, phase, wavelength, POSE_FIGURES));
  const sound = areSound(all);
  if (sound.length === 0) {
    const cause = await diagnose(own, all.at(0));
    if (all.length === 0) throw new InputError(cause);
    own.doubt(cause);
    return all[0];
  }
  const best = choose(own, sound);
  await checkCalibrant(own, best);
  checkWavelength(own, best);
  return best;
}
