// Keeps markers that the plan has not seen out of a pass over floats, and loses no real value by it.
// The device knows only a range of valid values, so it leaves out all from the marker up. A frame in
// which it has done so is looked at on the host, and is analysed again if that took a measurement.
import { withSinks, type Analysis, type SinkWrapper } from '../../../gpu/diffraction/analyse.js';
import type { Tallying } from '../../../gpu/diffraction/tallier.js';
import type { Span } from '../../common/numbers.js';
import type { Measurement } from './open-measurement.js';
import { limitOfFrame, rangeBelow } from './plan/markers.js';

type Work = Omit<Analysis, 'valid'>;

/** The analysis's sinks get frames by their place in `frames`. */
export type Pass = (frames: Span, analysis: Analysis) => Promise<void>;

/** Frames in a row whose values are valid below the same limit. */
interface Run extends Span {
  readonly limit: number;
}

export class GuardedPass {
  /** `marker` is the least that the plan has not seen. */
  constructor(
    private readonly measurement: Measurement,
    private readonly marker: number,
    private readonly work: Work,
    private readonly pass: Pass,
    private readonly signal: AbortSignal,
  ) {}

  async run(frames: Span): Promise<void> {
    // Without a tally, the device does not tell which frames need a look.
    const start = this.work.tallying ? await this.passWhileRight(frames) : frames.start;
    for (const run of await this.runsIn({ start, end: frames.end })) {
      const skipped = run.start - frames.start;
      const shifted: SinkWrapper = (sink) => (place, result) => sink(skipped + place, result);
      const analysis = this.analysisBelow(run.limit, shifted, (place, tally) =>
        this.work.tallying?.sink(skipped + place, tally),
      );
      await this.pass(run, analysis);
    }
  }

  private analysisBelow(limit: number, wrap: SinkWrapper, tallySink: Tallying['sink']): Analysis {
    const { work, measurement } = this;
    const tallying = work.tallying && { ...work.tallying, sink: tallySink };
    return withSinks({ ...work, tallying, valid: rangeBelow(measurement.valid, limit) }, wrap);
  }

  private async limitOf(frame: number): Promise<number | undefined> {
    this.signal.throwIfAborted();
    const values = await this.measurement.sweep.readFrame(frame);
    return limitOfFrame(values, this.marker, this.work.tallying?.masked);
  }

  /** Hands on results up to the first frame that has lost a measurement, and gives that frame, or the end. */
  private async passWhileRight(frames: Span): Promise<number> {
    const suspects = new Set<number>();
    const limits = new Map<number, Promise<number | undefined>>();
    let firstWrong = frames.end;
    const isRight = async (frame: number): Promise<boolean> => {
      if (frame < firstWrong && suspects.has(frame)) {
        if (!limits.has(frame)) limits.set(frame, this.limitOf(frame));
        if ((await limits.get(frame)) !== this.marker) firstWrong = Math.min(firstWrong, frame);
      }
      return frame < firstWrong;
    };
    const checked: SinkWrapper = (sink) => async (place, result) => {
      if (await isRight(frames.start + place)) await sink(place, result);
    };
    const analysis = this.analysisBelow(this.marker, checked, (place, tally) => {
      if (tally.saturated > 0) suspects.add(frames.start + place);
      // A second tally of a frame takes the place of the first.
      this.work.tallying?.sink(place, tally);
    });
    await this.pass(frames, analysis);
    return firstWrong;
  }

  /** A frame without large values is right with any limit, and joins the run before it. */
  private async runsIn({ start, end }: Span): Promise<Run[]> {
    const runs: Run[] = [];
    for (let frame = start; frame < end; frame++) {
      const latest = runs.at(-1);
      const limit = (await this.limitOf(frame)) ?? latest?.limit ?? this.marker;
      if (latest?.limit === limit) runs[runs.length - 1] = { ...latest, end: frame + 1 };
      else runs.push({ start: frame, end: frame + 1, limit });
    }
    return runs;
  }
}
