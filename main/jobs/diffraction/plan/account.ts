import type { Fact } from '../../../common/fact.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { reuse } from '../../../formats/reuse.js';

/** Collects what the steps of planning have to say, and passes the notices on. */
export class Account {
  readonly facts: Fact[] = [];
  readonly notices: string[] = [];
  /** Whether anything was put right without being asked for. */
  corrects = false;

  constructor(private readonly listener?: Pick<ReadContext, 'notice'>) {}

  fact(name: string, value: string, origin: Fact['origin'], source: string): void {
    this.facts.push({ name, value, origin, source });
  }

  notice(text: string): void {
    this.notices.push(text);
    this.listener?.notice(text);
  }

  correction(text: string): void {
    this.corrects = true;
    this.notice(text);
  }

  /** Like `reuse`, for a step that reports here. */
  async reuse<Value>(
    context: ReadContext,
    key: readonly unknown[],
    step: (account: Account) => Value,
  ): Promise<Value> {
    const { value, said } = await reuse(context, key, () => {
      const own = new Account();
      return { value: step(own), said: own };
    });
    this.facts.push(...said.facts);
    for (const text of said.notices) this.notice(text);
    this.corrects ||= said.corrects;
    return value;
  }
}

export function rough(value: number, digits = 3): number {
  return Number(value.toPrecision(digits));
}
