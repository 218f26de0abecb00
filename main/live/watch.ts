// The loop of a watch: what has settled is inspected, and what is complete is made.
import { EventEmitter } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { Problem } from '../bridge/live.js';
import { messageOf } from '../common/errors.js';
import { framesWithin } from '../common/limits.js';
import { MIB } from '../common/numbers.js';
import { Pool } from '../common/pool.js';
import { Files } from '../formats/files.js';
import type { ReadContext } from '../formats/read-context.js';
import { Arrivals, type Arrival } from './arrivals.js';
import { inspectArrival, type Finding, type Ready } from './completeness.js';
import { InputNames } from './input-names.js';
import type { Maker } from './maker.js';
import type { WatchRequest } from './options.js';

const POLL_MS = 250;
const OPTION_FILES_POLL_MS = 2000;
/** A file that cannot be read, and has not changed for this long, is called bad. */
const PATIENCE_MS = 20_000;
/** The longest pauses before an input that has not changed is tried again. */
const RETRY_MS = { waiting: 30_000, failed: 600_000 };
/** Each inspection holds a frame. */
const INSPECTED_AT_ONCE = 8;
const DECODING_BYTES = 256 * MIB;

interface WatchEvents {
  /** An input has no result, or has none for another reason than before. */
  problem: [Problem];
  notice: [string];
}

export class Watch extends EventEmitter<WatchEvents> {
  /** The inputs that wait or have failed, by their paths. */
  readonly problems = new Map<string, Problem>();
  private readonly arrivals: Arrivals;
  /** The files that some input links to. */
  private readonly parts = new Set<string>();
  private readonly files: Files;
  private readonly inspecting = new Pool(INSPECTED_AT_ONCE, () => undefined);
  private optionFilesSeenAt = 0;
  private listingError: string | undefined;

  constructor(
    private readonly request: WatchRequest,
    private readonly maker: Maker,
  ) {
    super();
    const names = new InputNames(request);
    const chooser = (listed: readonly string[]): ((path: string, isFolder: boolean) => boolean) => {
      const isOutput = maker.outputsAmong(listed);
      return (path, isFolder) => {
        if (isOutput(path)) return false;
        const choice = names.choose(path, isFolder);
        if (!choice.isInput && choice.reason) this.leaveOut(path, choice.reason);
        return choice.isInput;
      };
    };
    this.arrivals = new Arrivals(request.options, chooser, (path) => this.problems.delete(path));
    this.files = new Files(DECODING_BYTES, framesWithin(request.params.memory as number));
    this.files.workers.readsSwmr = maker.followsSwmr;
  }

  /** The inputs that have come or changed, and have not been dealt with since. */
  get unsettled(): string[] {
    return this.arrivals.unsettled;
  }

  /** Goes on until the signal comes, or for `untilIdle`. */
  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const began = performance.now();
      await this.checkOptionFiles();
      const arrived = await this.poll();
      try {
        await this.handle(arrived, signal);
      } finally {
        // The HDF5 library would keep the files open, and as they were.
        await this.files.close();
      }
      if (arrived.length === 0 && (await this.isIdle())) return;
      if (arrived.length >= this.maker.most) continue;
      const pause = Math.max(began + POLL_MS - performance.now(), 0);
      await setTimeout(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  /** A folder that cannot be listed for a while, as when NFS is down, ends no watch. */
  private async poll(): Promise<Arrival[]> {
    try {
      const arrived = await this.arrivals.poll(this.maker.most);
      this.listingError = undefined;
      return arrived;
    } catch (error) {
      const text = `${messageOf(error)} The watch goes on.`;
      if (text !== this.listingError) this.emit('notice', text);
      this.listingError = text;
      return [];
    }
  }

  private async checkOptionFiles(): Promise<void> {
    if (performance.now() - this.optionFilesSeenAt < OPTION_FILES_POLL_MS) return;
    this.optionFilesSeenAt = performance.now();
    if (await this.maker.haveOptionFilesChanged()) {
      this.arrivals.renew((path) => this.problems.has(path));
    }
  }

  private async isIdle(): Promise<boolean> {
    const { arrivals } = this;
    const { untilIdle = Infinity } = this.request.options;
    const isQuiet = performance.now() - arrivals.activeAt >= 1000 * untilIdle;
    if (!isQuiet || arrivals.unsettledCount > 0 || this.listingError !== undefined) return false;
    await arrivals.recheckAll();
    return arrivals.unsettledCount === 0;
  }

  private async handle(arrived: readonly Arrival[], signal: AbortSignal): Promise<void> {
    const { maker, request, files } = this;
    const context: ReadContext = {
      files,
      signal,
      addInputs: () => undefined,
      notice: () => undefined,
    };
    const todo: Arrival[] = [];
    for (const arrival of arrived) {
      if (maker.skipIfDone(arrival)) this.problems.delete(arrival.path);
      else todo.push(arrival);
    }
    const findings = await Promise.all(
      todo.map((arrival) =>
        this.inspecting.use(() => inspectArrival(arrival, request, maker.followsSwmr, context)),
      ),
    );
    if (signal.aborted) return;
    for (const finding of findings) {
      if (finding.state === 'linked') for (const file of finding.linked) this.parts.add(file);
    }
    const inputs = findings.flatMap((finding, place) => this.sort(todo[place], finding) ?? []);
    if (inputs.length > 0) await this.make(inputs, signal);
  }

  /** Gives the input if it is to be made, and otherwise sees to what becomes of it. */
  private sort(arrival: Arrival, finding: Finding): Ready | undefined {
    const { path: input, quietMs } = arrival;
    // One scan may lend its flats to another, and is a scan all the same.
    const isOwnScan = this.request.job === 'reconstruct' && finding.state === 'ready';
    if (finding.state === 'linked') {
      this.arrivals.addLinks(arrival, finding.linked);
    } else if (this.parts.has(input) && !isOwnScan) {
      this.leaveOut(input, 'it is read through a file that links to it');
    } else if (finding.state === 'output') {
      this.leaveOut(input, 'beambench wrote it. --match overrides this');
    } else if (finding.state === 'ready') {
      return finding.ready;
    } else {
      const isBad = finding.state === 'unreadable' && quietMs >= PATIENCE_MS;
      const status = isBad ? 'failed' : 'waiting';
      this.note(arrival, { status, reason: finding.reason, badInput: true });
      // What it lacks may be a file whose name only the error knows.
      this.arrivals.retry(arrival, RETRY_MS.waiting);
    }
    return undefined;
  }

  private async make(inputs: readonly Ready[], signal: AbortSignal): Promise<void> {
    const failures = await this.maker.make(inputs, signal);
    for (const ready of inputs) {
      const { arrival, isGrowing } = ready;
      const input = arrival.path;
      const failure = failures.get(ready);
      if (failure) {
        const { reason, badInput } = failure;
        this.note(arrival, { status: isGrowing ? 'waiting' : 'failed', reason, badInput });
        if (failure.mayPass) this.arrivals.retry(arrival, RETRY_MS.failed);
      } else if (isGrowing) {
        const reason = `${input} is a SWMR file, which is followed until its writer closes it.`;
        this.note(arrival, { status: 'waiting', reason, badInput: true });
      } else if (signal.aborted) {
        const reason = `The watch was stopped while it worked on ${input}.`;
        if (!this.maker.skipIfDone(arrival)) {
          this.problems.set(input, { input, status: 'waiting', reason, badInput: false });
        }
      } else {
        this.problems.delete(input);
      }
    }
  }

  private leaveOut(path: string, reason: string): void {
    this.problems.delete(path);
    this.emit('notice', `${path} is not an input: ${reason}.`);
  }

  private note(arrival: Arrival, found: Omit<Problem, 'input'>): void {
    const outdated = this.maker.outdatedBy?.(arrival);
    const warning = outdated === undefined ? '' : ` ${outdated} is from before it changed.`;
    const problem = { ...found, input: arrival.path, reason: found.reason + warning };
    const before = this.problems.get(problem.input);
    this.problems.set(problem.input, problem);
    if (before?.status !== problem.status || before.reason !== problem.reason) {
      this.emit('problem', problem);
    }
  }
}
