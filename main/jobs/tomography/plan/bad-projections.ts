// Finds the projections that were never written, that have no beam, or that stand out.
import { InputError } from '../../../common/errors.js';
import { median, sumOf, robustSpread } from '../../../common/numbers.js';
import type { FileStack } from '../../../formats/file-stack.js';
import { unwrittenIn } from '../../../formats/hdf5/stack.js';
import type { Planning, Series } from './planning.js';
import { quantile, runningMedian } from './profiles.js';
import type { FrameRole } from './scan-plan.js';

const LEAST_WRITTEN_SHARE = 0.01;
/** A projection has no beam below this share of the bright ones' transmission, */
const BLANK_SHARE = 0.05;
/** and none has any if the bright ones are below this. */
const LEAST_TRANSMISSION = 2e-4;
/** A projection stands out if it is this far off its neighbours in angle: a share, and spreads. */
const JUMP = { share: 0.25, spreads: 8, reach: 10 };

export function refuseNearlyEmpty(input: string, announced: number, unwritten: number): void {
  const written = announced - unwritten;
  if (unwritten > 0 && written < Math.max(LEAST_WRITTEN_SHARE * announced, 2)) {
    throw new InputError(`${input} announces ${announced} projections, but holds ${written}.`);
  }
}

/** An aborted scan has room for frames that never came. Gives why it is incomplete, if it is. */
export async function leaveOutUnwritten(
  { stored, roles, params, findings }: Planning,
  areRows: boolean,
): Promise<string | undefined> {
  const { projections, darks, flats } = stored;
  const stacks: Record<FrameRole, readonly FileStack[]> = {
    projection: [projections],
    dark: typeof darks === 'object' ? [darks] : [],
    flat: typeof flats === 'number' ? [] : flats.map(({ stack }) => stack),
  };
  let missing = 0;
  for (const [role, own] of Object.entries(stacks) as [FrameRole, FileStack[]][]) {
    const unwritten: number[][] = [];
    let first = 0;
    for (const stack of own) {
      unwritten.push((await unwrittenIn(stack)).map((frame) => first + frame));
      first += stack.frames;
    }
    const frames = unwritten.flat();
    if (role === 'projection') refuseNearlyEmpty(params.input, first, frames.length);
    // Frames that the options have left out are not missed.
    const wanted = frames.filter(
      (frame) => areRows || roles.useOf(role, frame).role !== 'left out',
    );
    missing += wanted.length;
    if (!areRows) roles.reject(role, wanted, 'never written');
  }
  if (missing === 0) return undefined;
  const all = sumOf(
    Object.values(stacks)
      .flat()
      .map(({ frames }) => frames),
  );
  const gap = `The scan is incomplete: ${missing} of the ${all} frames of ${params.input} were never written.`;
  findings.notice('frames', gap);
  return gap;
}

/** `levels` are the mean transmissions, by frame. */
export function rejectBlank(
  { roles, params, findings }: Planning,
  levels: readonly number[],
  takeLog: boolean,
): void {
  const frames = roles.inUse('projection');
  const known = frames.map((frame) => levels[frame]).filter(Number.isFinite);
  if (known.length === 0) return;
  const empty = frames.filter((frame) => !Number.isFinite(levels[frame]));
  roles.reject('projection', empty, 'not numbers');
  if (!takeLog) return;
  const bright = quantile(known, 0.9);
  // Frames that are all alike and all dark hold nothing that an option could bring out.
  if (bright > LEAST_TRANSMISSION) {
    const blank = frames.filter((frame) => levels[frame] < BLANK_SHARE * bright);
    roles.reject('projection', blank, 'no beam');
  } else if (!roles.keepsAll && bright > quantile(known, 0)) {
    findings.refuse(
      'values',
      `The projections of ${params.input} are no brighter than the darks. If those saw the beam, give others ` +
        'with --darks. If the projections are attenuation already, add --no-log, and if transmission, --flats 1 --darks 0. --keep all takes them as they are.',
    );
  }
}

/** `levels` go with the series: mean transmissions, or mean attenuations. */
export function rejectJumps(
  { roles }: Planning,
  { frames, angles }: Series,
  levels: readonly number[],
): void {
  if (frames.length <= 2 * JUMP.reach) return;
  const order = [...angles.keys()].sort((a, b) => angles[a] - angles[b]);
  const sorted = order.map((at) => levels[at]);
  const usual = runningMedian(sorted, JUMP.reach);
  const offsets = sorted.map((level, at) => level - usual[at]);
  const steps = sorted.slice(1).map((level, at) => level - sorted[at]);
  const least = Math.max(JUMP.spreads * robustSpread(steps), JUMP.share * Math.abs(median(sorted)));
  const isOff = (at: number): boolean => Math.abs(offsets[at]) > least;
  // The shadow of a plate that turns edge on grows fast too, but not from one frame to the next.
  const isSudden = (at: number): boolean =>
    steps
      .slice(Math.max(at - JUMP.reach, 0), at + JUMP.reach)
      .some((step) => Math.abs(step) > least);
  const odd = order.filter((_, at) => isOff(at) && isSudden(at)).map((at) => frames[at]);
  roles.reject('projection', odd, 'far dimmer or brighter than the neighbours');
}
