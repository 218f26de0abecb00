// Runs a group of small jobs of one kind. Each is the kind's ordinary `run` with a context of its
// own; they share their open files, pixel maps and passes over the device.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import {
  memberArrayName,
  type Group,
  type GroupResult,
  type MemberEnding,
} from '../bridge/group.js';
import { InputError, messageOf } from '../common/errors.js';
import { MIB } from '../common/numbers.js';
import { Recent } from '../formats/recent.js';
import type { JobContext } from '../jobs/context.js';
import { runPass } from '../jobs/diffraction/analysis.js';
import { SharedPasses, SharedPassFailed } from '../jobs/diffraction/shared-passes.js';
import { DEFAULT_MEMORY_MIB } from '../jobs/fields.js';
import { jobKind } from '../jobs/kinds.js';
import { MemorySink } from '../outputs/memory-sink.js';
import { StagedOutputs } from '../outputs/staged-outputs.js';
import { GroupCache } from './group-cache.js';
import type { Assignment } from './messages.js';
import { ownReading, type Reading } from './readings.js';

/** The jobs that run side by side each hold a frame and a few masks. */
const AT_ONCE = { jobs: 128, pixels: 2 ** 24 };
/** The shares of --memory for what a group has read, and for the maps that outlast it. */
const CACHE_SHARES = { group: 0.125, lasting: 0.25 };

let lasting: Recent | undefined;

/** The members' places, cut into the sets that run side by side. */
function wavesOf({ members }: Group): number[][] {
  const waves: number[][] = [];
  let pixels = 0;
  for (const [place, member] of members.entries()) {
    const wave = waves.at(-1);
    pixels += member.pixels;
    if (wave && wave.length < AT_ONCE.jobs && pixels <= AT_ONCE.pixels) {
      wave.push(place);
    } else {
      waves.push([place]);
      pixels = member.pixels;
    }
  }
  return waves;
}

class GroupRun {
  readonly endings: MemberEnding[] = [];
  readonly reading: Reading;
  private readonly memoryMib: number;

  constructor(
    private readonly assignment: Assignment,
    private readonly group: Group,
    private readonly context: JobContext,
  ) {
    this.memoryMib = (assignment.params.memory as number | undefined) ?? DEFAULT_MEMORY_MIB;
    const bytes = this.memoryMib * MIB;
    lasting ??= new Recent(bytes * CACHE_SHARES.lasting);
    const recent = new GroupCache(bytes * CACHE_SHARES.group, lasting);
    this.reading = { ...ownReading(this.memoryMib), recent };
    this.reading.files.workers.readsSwmr = group.readsSwmr;
  }

  /** Gives the members that have no ending, because a pass that they shared has failed. */
  async runTogether(places: readonly number[]): Promise<number[]> {
    const { context, endings, memoryMib } = this;
    const passes = new SharedPasses((sweep, analysis) =>
      runPass(context, sweep, analysis, memoryMib),
    );
    const undecided: number[] = [];
    const attempt = async (place: number): Promise<void> => {
      try {
        endings[place] = await this.runMember(place, passes);
      } catch (error) {
        const badInput = error instanceof InputError;
        if (error instanceof SharedPassFailed) undecided.push(place);
        else endings[place] = { status: 'failed', error: messageOf(error), badInput };
      }
    };
    await passes.runAll(places.map((place) => () => attempt(place)));
    context.signal.throwIfAborted();
    return undecided;
  }

  private async runMember(place: number, passes: SharedPasses): Promise<MemberEnding> {
    const { staging, members } = this.group;
    const { context } = this;
    const outputs = new StagedOutputs(join(staging ?? '', randomUUID()));
    const memory = staging === undefined ? new MemorySink(this.memoryMib) : undefined;
    const notices = new Set<string>();
    const kind = await jobKind(this.assignment.kind).load();
    const result = await kind.run(members[place].params, {
      ...context,
      ...this.reading,
      outputs,
      memory,
      splitting: undefined,
      sharePass: passes.request,
      addInputs: () => undefined,
      progress: () => undefined,
      notice: (text) => void notices.add(text),
      markPartial(reason): void {
        throw new InputError(reason);
      },
    });
    await outputs.flush();
    for (const [name, array] of Object.entries(memory?.arrays ?? {})) {
      if (context.memory) context.memory.arrays[memberArrayName(place, name)] = array;
    }
    return { status: 'done', result, staged: outputs.staged, notices: [...notices] };
  }
}

/** A member's failure is its own ending, and stops no other. */
export async function runGroup(
  assignment: Assignment,
  group: Group,
  context: JobContext,
): Promise<GroupResult> {
  const run = new GroupRun(assignment, group, context);
  try {
    // Without a device, the group fails as a whole.
    await context.gpu();
    for (const wave of wavesOf(group)) {
      for (const place of await run.runTogether(wave)) await run.runTogether([place]);
    }
    return { endings: run.endings };
  } finally {
    await run.reading.files.close();
  }
}
