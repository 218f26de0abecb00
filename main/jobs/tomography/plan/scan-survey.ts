// The surveys of a scan's projections, flats and darks together.
import { meanProfile } from '../../../../gpu/tomo/center/filters.js';
import { LEAST_TRANSMISSION } from '../../../../gpu/tomo/kernels/attenuation.js';
import { indicesOf, upTo, spreadOver } from '../../../common/numbers.js';
import { allFinished } from '../../../common/pool.js';
import type { FileStack } from '../../../formats/file-stack.js';
import { flatPositions } from '../references.js';
import type { ArrangedScan } from './arrange.js';
import { fillGaps, levelOf } from './profiles.js';
import { chooseReferences, type Piece } from './roles.js';
import type { FrameRole, Roles } from './scan-plan.js';
import { bandsOf, binOf, levelStripOf, Survey, type Reading, type Strip } from './survey.js';

/** Of a series of flats or darks, no more than so many are read in every band. */
const MOST_REFERENCES = 8;
/** A band is in the beam if it has this share of the brightest one's level. */
const LEAST_BEAM = 0.5;
/** A column whose flat is below this share of the brightest is outside the beam, or dead. */
const LEAST_FLAT = 0.02;
const BEAM_FRAMES = 3;

/** How the counts become transmission and attenuation. */
export interface Correction {
  readonly roles: Roles;
  readonly flatMode: 'interpolate' | 'mean';
  readonly openBeam: number;
  readonly takeLog: boolean;
}

export class ScanSurvey {
  readonly bands: readonly Strip[];
  /** So many detector columns make one of a profile. */
  readonly bin: number;
  readonly width: number;
  /** The rows that are read of every frame. */
  levelStrip: Strip;
  private readonly transmissions = new WeakMap<Correction, Float32Array[]>();
  private readonly surveys = new Map<FileStack, Survey>();

  constructor(
    private readonly reading: Reading,
    readonly scan: ArrangedScan,
  ) {
    const { width, height } = scan.projections;
    this.bands = bandsOf(height);
    this.bin = binOf(width);
    this.width = Math.floor(width / this.bin);
    this.levelStrip = levelStripOf(this.bands[this.bands.length >> 1], width);
  }

  /** The counts of every stored frame, in the rows nearest the middle that the beam reaches. */
  async levelProfiles(): Promise<Record<FrameRole, Float32Array[]>> {
    const { projections, darks, flats } = this.scan;
    await this.findBeam();
    const all = async (stack: FileStack): Promise<Float32Array[]> =>
      (await this.of(stack).profiles([this.levelStrip], indicesOf(upTo(stack.frames))))[0];
    const flatStacks = typeof flats === 'number' ? [] : flats.map(({ stack }) => stack);
    const stacks = [projections, ...flatStacks, ...(typeof darks === 'object' ? [darks] : [])];
    const [projection, ...others] = await allFinished(stacks.map(all));
    const flat = others.splice(0, flatStacks.length).flat();
    return { projection, flat, dark: others.flat() };
  }

  /** For each strip, its transmission in each of some projections. NaN is where there is no beam. */
  async transmission(
    correction: Correction,
    strips: readonly Strip[],
    frames: readonly number[],
  ): Promise<Float32Array[][]> {
    const { roles, flatMode, openBeam } = correction;
    const { projections } = this.scan;
    const { darks = 0, flats = openBeam } = chooseReferences(this.scan, roles, flatMode);
    const series = typeof flats === 'number' ? [{ after: 0, pieces: flats }] : flats;
    const [counts, [dark, ...beams]] = await Promise.all([
      this.of(projections).profiles(strips, frames),
      allFinished(
        [darks, ...series.map(({ pieces }) => pieces)].map((own) => this.mean(own, strips)),
      ),
    ]);
    const positions = flatPositions(
      series.map(({ after }) => after),
      projections.frames,
    );
    const brightest = Math.max(...strips.map((_, at) => levelOf(beams[0][at]) - levelOf(dark[at])));
    return counts.map((profiles, strip) =>
      profiles.map((profile, index) => {
        const position = positions[frames[index]];
        const [before, after] = [beams[Math.floor(position)], beams[Math.ceil(position)]];
        const flat = { before: before[strip], after: after[strip], along: position % 1 };
        return divided(profile, dark[strip], flat, LEAST_FLAT * brightest);
      }),
    );
  }

  /** The same in the rows that are read of every frame. */
  async levelTransmission(
    correction: Correction,
    frames: readonly number[],
  ): Promise<Float32Array[]> {
    const known = this.transmissions.get(correction) ?? [];
    this.transmissions.set(correction, known);
    const missing = frames.filter((frame) => !(frame in known));
    if (missing.length > 0) {
      const [profiles] = await this.transmission(correction, [this.levelStrip], missing);
      missing.forEach((frame, at) => (known[frame] = profiles[at]));
    }
    return frames.map((frame) => known[frame]);
  }

  /** The same as attenuation, with no gaps. */
  async attenuation(
    correction: Correction,
    strips: readonly Strip[],
    frames: readonly number[],
  ): Promise<Float32Array[][]> {
    const found = await this.transmission(correction, strips, frames);
    return found.map((profiles) => profiles.map((own) => toAttenuation(own, correction.takeLog)));
  }

  private of(stack: FileStack): Survey {
    const survey = this.surveys.get(stack) ?? new Survey(this.reading, stack);
    this.surveys.set(stack, survey);
    return survey;
  }

  private async findBeam(): Promise<void> {
    const { bands, scan } = this;
    if (bands.length === 1) return;
    const flats = typeof scan.flats === 'number' ? undefined : scan.flats.at(0);
    const stack = flats?.stack ?? scan.projections;
    const frames = spreadOver(indicesOf(upTo(stack.frames)), BEAM_FRAMES);
    const strips = bands.map((band) => levelStripOf(band, scan.projections.width));
    const levels = (await this.of(stack).profiles(strips, frames)).map((profiles) =>
      Math.max(...profiles.map((profile) => levelOf(profile) || 0)),
    );
    // Without flats, a dark band is as likely the sample's shadow as the beam's end.
    const least = (flats ? LEAST_BEAM : LEAST_FLAT) * Math.max(...levels);
    const offMiddle = (band: number): number => Math.abs(band - (bands.length >> 1));
    const lit = [...bands.keys()].filter((band) => levels[band] >= least);
    const [nearest = bands.length >> 1] = lit.sort((a, b) => offMiddle(a) - offMiddle(b));
    this.levelStrip = strips[nearest];
  }

  private async mean(
    pieces: readonly Piece[] | number,
    strips: readonly Strip[],
  ): Promise<Float32Array[]> {
    if (typeof pieces === 'number')
      return strips.map(() => new Float32Array(this.width).fill(pieces));
    const isLevel = strips.length === 1 && strips[0] === this.levelStrip;
    const read = await allFinished(
      pieces.map(({ stack, frames }) =>
        this.of(stack).profiles(strips, isLevel ? frames : spreadOver(frames, MOST_REFERENCES)),
      ),
    );
    return strips.map((_, strip) => meanProfile(read.flatMap((profiles) => profiles[strip])));
  }
}

function divided(
  counts: Float32Array,
  dark: Float32Array,
  { before, after, along }: { before: Float32Array; after: Float32Array; along: number },
  leastBeam: number,
): Float32Array {
  const values = new Float32Array(counts.length);
  for (let column = 0; column < values.length; column++) {
    const beam = before[column] + along * (after[column] - before[column]) - dark[column];
    values[column] = beam > leastBeam ? (counts[column] - dark[column]) / beam : NaN;
  }
  return values;
}

export function toAttenuation(transmission: Float32Array, takeLog: boolean): Float32Array {
  const values = transmission.slice();
  for (let column = 0; takeLog && column < values.length; column++) {
    values[column] = values[column] > LEAST_TRANSMISSION ? -Math.log(values[column]) : NaN;
  }
  return fillGaps(values);
}
