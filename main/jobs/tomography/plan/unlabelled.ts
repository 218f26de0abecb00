// Finds flats and darks that are stored among the projections, with nothing to mark them.
import { median, type Span } from '../../../common/numbers.js';
import { formatFrameList, nameNumbers } from '../../../common/frame-list.js';
import type { Planning } from './planning.js';
import { blocksOf, distance, levelOf } from './profiles.js';
import { toAttenuation } from './scan-survey.js';

const BLOCKS = 32;
/** Two neighbouring frames show different things if they differ this many times more than most. */
const BREAK = 25;
/** A flat is this much brighter than the projections on average, and nowhere darker than this. */
const FLAT = { mean: 1.02, anywhere: 0.95 };
/** A dark has no more than this share of the projections' counts. */
const BRIGHTEST_DARK = 0.25;
/** No series of flats or darks is a larger share of the frames. */
const LONGEST_SERIES = 1 / 3;

/** Runs of frames that go on from one another. */
function runsOf(blocks: readonly Float32Array[]): Span[] {
  const logs = blocks.map((own) => toAttenuation(own, true));
  const steps = logs.slice(1).map((after, at) => distance(logs[at], after));
  const limit = BREAK * median(steps);
  const isBreak = (at: number): boolean => {
    const ratio = levelOf(blocks[at]) / levelOf(blocks[at + 1]);
    return steps[at] > limit || ratio < BRIGHTEST_DARK || 1 / ratio < BRIGHTEST_DARK;
  };
  const starts = [0, ...[...steps.keys()].filter(isBreak).map((at) => at + 1)];
  return starts.map((start, index) => ({ start, end: starts[index + 1] ?? blocks.length }));
}

/** Whether a frame shows the beam that a projection shows through the sample. */
function isFlatBeside(frame: Float32Array, projection: Float32Array): boolean {
  const ratios = frame.map((value, block) => value / projection[block]);
  const [least, most] = [Math.min(...ratios), Math.max(...ratios)];
  return least >= FLAT.anywhere && most / least > FLAT.mean && levelOf(ratios) > FLAT.mean;
}

/** `profiles` are the counts of every frame that is stored as a projection. */
export function findUnlabelled(planning: Planning, profiles: readonly Float32Array[]): void {
  const { roles, scan, params, findings } = planning;
  const frames = roles.inUse('projection');
  const blocks = frames.map((frame) => blocksOf(profiles[frame], BLOCKS));
  const levels = blocks.map(levelOf);
  const usual = levels.filter(Number.isFinite).sort((a, b) => a - b)[levels.length >> 1];
  const typical = blocks.at(levels.indexOf(usual));
  if (!typical) return;
  const isDark = (at: number): boolean => levels[at] < BRIGHTEST_DARK * usual;
  const hasSample = (at: number): boolean => !isDark(at) && !isFlatBeside(blocks[at], typical);

  const runs = runsOf(blocks).filter(
    ({ start, end }) => end - start <= LONGEST_SERIES * frames.length,
  );
  const framesWhere = (test: (at: number) => boolean): number[] => {
    const found = runs.map(({ start, end }) => frames.slice(start, end).map((_, at) => start + at));
    return roles.unkept(
      'projection',
      found
        .filter((run) => run.every(test))
        .flat()
        .map((at) => frames[at]),
    );
  };
  const flats = framesWhere((at) => !isDark(at) && !hasSample(at));
  if (flats.length === 0) return;
  if (typeof scan.flats === 'number' || scan.flats.length > 0 || params.asFlats !== undefined) {
    roles.takeAnglesFrom(roles.reject('projection', flats, 'no sample'));
    return;
  }
  // Between projections, a dark frame is a projection that the beam has missed.
  const [first, last] = [
    frames[levels.findIndex((_, at) => hasSample(at))],
    frames[levels.findLastIndex((_, at) => hasSample(at))],
  ];
  const darks =
    scan.darks === undefined
      ? framesWhere(isDark).filter((frame) => frame < first || frame > last)
      : [];
  roles.recast(flats, 'flat');
  roles.recast(darks, 'dark');
  const alsoDarks = darks.length > 0 ? `, and frames ${nameNumbers(darks)} as its darks` : '';
  const list = formatFrameList({ projection: new Set([...flats, ...darks]) });
  findings.correction(
    'references',
    `Frames ${nameNumbers(flats)} of ${params.input} show no sample, and are taken as its ` +
      `flats${alsoDarks}. --keep ${list} overrides this.`,
  );
}
