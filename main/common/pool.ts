/** Lends up to `size` things, first come, first served. Each is made when it is first needed. */
export class Pool<Thing> {
  private readonly free: Thing[] = [];
  private readonly waiting: ((thing: Thing) => void)[] = [];
  private made = 0;

  constructor(
    readonly size: number,
    private readonly make: () => Thing,
  ) {}

  async take(): Promise<Thing> {
    if (this.free.length > 0) return this.free.pop() as Thing;
    if (this.made === this.size) return new Promise((resolve) => this.waiting.push(resolve));
    this.made++;
    return this.make();
  }

  give(thing: Thing): void {
    const next = this.waiting.shift();
    if (next) next(thing);
    else this.free.push(thing);
  }

  async use<Result>(work: (thing: Thing) => Promise<Result>): Promise<Result> {
    const thing = await this.take();
    try {
      return await work(thing);
    } finally {
      this.give(thing);
    }
  }
}

/** Like `Promise.all`, but waits for all before it throws, so that none outlives its memory. */
export async function allFinished<Value>(promises: Iterable<Promise<Value>>): Promise<Value[]> {
  const outcomes = await Promise.allSettled(promises);
  return outcomes.map((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  });
}

/** Background work whose first failure is kept until somebody asks. */
export class Tasks {
  private readonly running = new Set<Promise<void>>();
  private failure: { reason: unknown } | undefined;

  add(work: Promise<unknown>): void {
    const task: Promise<void> = work
      .then(
        () => undefined,
        (reason: unknown) => {
          this.failure ??= { reason };
        },
      )
      .finally(() => this.running.delete(task));
    this.running.add(task);
  }

  throwIfFailed(): void {
    if (this.failure) throw this.failure.reason;
  }

  /** Waits until nothing runs, whether or not something failed. */
  async idle(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }

  async finish(): Promise<void> {
    await this.idle();
    this.throwIfFailed();
  }
}
