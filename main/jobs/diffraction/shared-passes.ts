// Lets jobs that run side by side share their passes over the device, which for a small frame cost
// far more than the frame does. Each job makes its own plan. Only passes that are equal in all but
// their frames are joined, and no result depends on how frames are batched, so each job gets the
// very bits that it would get alone.
import type { Analysis } from '../../../gpu/diffraction/analyse.js';
import { contentKey } from '../../formats/content-key.js';
import { FileSweep } from '../../formats/file-sweep.js';

export type RunPass = (sweep: FileSweep, analysis: Analysis) => Promise<void>;

/** A pass that had other jobs' frames too has failed. Running alone tells whose fault it was. */
export class SharedPassFailed extends Error {}

interface WaitingPass {
  readonly sweep: FileSweep;
  readonly analysis: Analysis;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

type Sink<Result> = (frame: number, result: Result) => Promise<void> | void;

/** All that decides a pass's results, apart from its frames. */
function keyOf({ sweep: { height, width, type }, analysis }: WaitingPass): string {
  const { integration, spots, tallying } = analysis;
  return contentKey({
    shape: [height, width, type],
    ...analysis,
    integration: integration && { ...integration, sink: integration.sink !== undefined },
    spots: spots && { ...spots, sink: true },
    tallying: tallying && { ...tallying, sink: true },
  });
}

function joinSweeps(passes: readonly WaitingPass[]): FileSweep {
  const [{ sweep: first }] = passes;
  const stored = passes.flatMap(({ sweep }) => sweep.stored);
  const numbers = passes.flatMap(({ sweep }) => sweep.numbers);
  return new FileSweep(first.files, first.name, first, stored, numbers);
}

/** Its sinks hand each frame to the pass that it came from, under its place there. */
function joinAnalyses(passes: readonly WaitingPass[]): Analysis {
  const owners = passes.flatMap(({ sweep, analysis }) =>
    sweep.stored.map((_, place) => ({ analysis, place })),
  );
  const routed =
    <Result>(sinkOf: (analysis: Analysis) => Sink<Result> | undefined): Sink<Result> =>
    (frame, result) => {
      const { analysis, place } = owners[frame];
      return sinkOf(analysis)?.(place, result);
    };
  const [{ analysis: first }] = passes;
  const { integration, spots, tallying } = first;
  return {
    ...first,
    integration: integration && {
      ...integration,
      sink: integration.sink && routed((own) => own.integration?.sink),
    },
    spots: spots && { ...spots, sink: routed((own) => own.spots?.sink) },
    tallying: tallying && {
      ...tallying,
      sink: (frame, tally) => owners[frame].analysis.tallying?.sink(owners[frame].place, tally),
    },
  };
}

export class SharedPasses {
  private readonly waiting: WaitingPass[] = [];
  /** The jobs that have neither ended nor are waiting for a pass. */
  private busy = 0;
  private onIdle: () => void = () => undefined;

  constructor(private readonly runPass: RunPass) {}

  /** What the jobs call in place of running a pass. Each may wait for one at a time. */
  readonly request: RunPass = (sweep, analysis) =>
    new Promise((resolve, reject) => {
      this.waiting.push({ sweep, analysis, resolve, reject });
      this.pause();
    });

  /** Runs the jobs, and their passes whenever all of them wait. A job must not reject. */
  async runAll(jobs: readonly (() => Promise<void>)[]): Promise<void> {
    for (const [place, job] of jobs.entries()) {
      this.busy++;
      void job().finally(() => this.pause());
      // The first reads the mask and builds the map, which the others then find ready.
      if (place === 0) await this.idle();
    }
    await this.idle();
    while (this.waiting.length > 0) {
      for (const passes of this.takeAlike()) await this.runJoined(passes);
      await this.idle();
    }
  }

  private pause(): void {
    if (--this.busy === 0) this.onIdle();
  }

  private async idle(): Promise<void> {
    if (this.busy > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
  }

  private takeAlike(): WaitingPass[][] {
    const byKey = new Map<string, WaitingPass[]>();
    for (const pass of this.waiting.splice(0)) {
      const key = keyOf(pass);
      byKey.set(key, [...(byKey.get(key) ?? []), pass]);
    }
    return [...byKey.values()];
  }

  private async runJoined(passes: readonly WaitingPass[]): Promise<void> {
    const [outcome] = await Promise.allSettled([
      this.runPass(joinSweeps(passes), joinAnalyses(passes)),
    ]);
    this.busy += passes.length;
    for (const { resolve, reject } of passes) {
      if (outcome.status === 'fulfilled') resolve();
      else reject(passes.length === 1 ? outcome.reason : new SharedPassFailed());
    }
  }
}
