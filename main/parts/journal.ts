import { InputError } from '../common/errors.js';
import { counted } from '../common/text.js';
import { ENDINGS, newHiddenName } from '../outputs/hidden-names.js';
import type { Claim } from '../outputs/outputs.js';
import { finishedRuns, keptParts } from '../outputs/stores.js';
import { EarlierParts } from './earlier-parts.js';
import { changeOf, newPlan, type Plan } from './plan.js';
import type { Order, PartContext, Splitting } from './splitting.js';
import { PartStore, type PartRecord } from './store.js';

/** A leader gives up after this many rounds in a row in which no part was finished. */
const FRUITLESS_ROUNDS = 3;

/** Keeps a job's plan and its finished parts in step with its store. */
export class Journal {
  readonly store: PartStore;
  readonly decisions = new Map<string, unknown>();
  readonly earlierParts: EarlierParts;
  isResumed = false;
  /** How many parts an earlier run had finished, if this one starts afresh. */
  private passedOver: number | undefined;
  private readonly lock: string;
  private plan: Plan | undefined;
  private savedDecisions = -1;

  /** `claim` is that of the job's first output. A helper has none. */
  constructor(
    private readonly context: PartContext,
    private readonly splitting: Splitting,
    name: string,
    claim: Claim | undefined,
  ) {
    const { share, earlier } = splitting;
    const kept = earlier === 'drop' ? undefined : keptParts(name)?.folder;
    const fresh = newHiddenName(claim?.target ?? name, ENDINGS.parts);
    this.store = new PartStore(share?.folder ?? kept ?? fresh, name);
    this.earlierParts = splitting.earlierParts ?? new EarlierParts();
    this.earlierParts.findBeside(this.store.folder);
    this.lock = share?.lock ?? claim?.lock ?? '';
  }

  /** Takes up the earlier plan or begins a new one, once all inputs and outputs are known. */
  async open(): Promise<void> {
    const { store, context } = this;
    const { kind, params, inputs, earlier, share } = this.splitting;
    this.plan = { ...newPlan(kind, params, inputs.stamps), decisions: this.decisions };
    const found = store.holdsOutputs() ? await store.readPlan() : undefined;
    const change = found && changeOf(found, this.plan);
    if (share && !found) throw new Error(`The plan in ${store.folder} is gone, or out of reach.`);
    if (share && change) {
      throw new InputError(`The work on ${store.name} cannot be shared: ${change} since it began.`);
    }
    if (change && earlier === 'resume') {
      throw new InputError(
        `Cannot resume ${store.name}: ${change}. Leave out --resume to start afresh.`,
      );
    }
    if (found && !change) {
      this.isResumed = true;
      return this.adopt(found);
    }
    if (earlier === 'drop') this.passedOver = keptParts(store.name)?.finished;
    if (earlier === 'resume')
      context.notice('There are no finished parts to resume: starting afresh.');
    await store.create();
  }

  /** Call it once a part of this run is finished. */
  async dropEarlierParts(): Promise<void> {
    if (this.passedOver !== undefined) {
      this.context.notice(
        `Starting afresh, without the ${counted(this.passedOver, 'part')} that an earlier run had finished. See --resume.`,
      );
    }
    this.passedOver = undefined;
    await this.earlierParts.drop();
  }

  /** Takes back a decision, and with it every finished part. Gives their number. */
  async startOver(decision: string): Promise<number> {
    const { store } = this;
    const finished = store.finished().size;
    for (const run of finishedRuns(store.folder)) await store.withdraw(run);
    this.decisions.delete(decision);
    this.savedDecisions = -1;
    return finished;
  }

  /** Gives this process's device the tunings of the job's first, so that all choose alike. */
  async agreeOnVariants(): Promise<void> {
    const gpu = await this.context.gpu();
    const first = await this.store.agree('device', gpu.info);
    gpu.info = { ...gpu.info, tunings: first.tunings };
    if (first.name === gpu.info.name && first.driver === gpu.info.driver) return;
    const names = [first, gpu.info].map(({ name, driver }) => `${name} (${driver})`);
    this.context.notice(
      `Parts are made on both ${names.join(' and ')}, so the last bits may differ from a single run's.`,
    );
  }

  async save(records?: Map<number, PartRecord>, total?: number): Promise<void> {
    const { size } = this.decisions;
    await this.store.save(size === this.savedDecisions ? undefined : this.plan, records, total);
    this.savedDecisions = size;
  }

  /** Has helpers make the parts that `next` gives, in rounds, until it gives none. */
  async lead(next: () => Pick<Order, 'parts' | 'progress'> | undefined): Promise<void> {
    const { context, store, lock } = this;
    await this.save();
    for (let order = next(), fruitless = 0; order;) {
      const ending = await this.splitting.delegate?.({ ...order, folder: store.folder, lock });
      context.signal.throwIfAborted();
      if (ending?.status === 'failed' && ending.badInput) throw new InputError(ending.error);
      // NFS caches a folder's listing until this host changes the folder itself.
      await store.addFile(`round-${Date.now()}`);
      if (store.finished().size > 0) await this.dropEarlierParts();
      this.adopt(await store.readPlan());
      const before = order.parts.length;
      order = next();
      if (!order) return;
      const cause = ending?.status === 'failed' ? ending.error : 'A part was left unfinished.';
      fruitless = order.parts.length < before ? 0 : fruitless + 1;
      if (fruitless === FRUITLESS_ROUNDS)
        throw new Error(`${cause} It was tried ${fruitless} times.`);
      context.notice(`${cause} Its work is tried again.`);
    }
  }

  private adopt(plan: Plan | undefined): void {
    for (const [name, value] of plan?.decisions ?? []) this.decisions.set(name, value);
    this.savedDecisions = this.decisions.size;
  }
}
