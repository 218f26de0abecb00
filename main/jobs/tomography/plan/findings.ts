import type { Fact } from '../../../common/fact.js';
import type { Account, Notice, Topic } from './scan-plan.js';

/** Collects what the steps of planning have to say. */
export class Findings implements Account {
  readonly facts: Fact[] = [];
  readonly notices: Notice[] = [];
  refusal: Notice | undefined;
  corrects = false;

  fact(name: string, value: string, origin: Fact['origin'], source: string): void {
    this.facts.push({ name, value, origin, source });
  }

  /** A doubt, or something that was assumed. */
  notice(topic: Topic, text: string): void {
    this.notices.push({ topic, text });
  }

  /** Something that was put right without being asked for. */
  correction(topic: Topic, text: string): void {
    this.corrects = true;
    this.notice(topic, text);
  }

  /** Planning goes on, so that the scan can still be looked at. */
  refuse(topic: Topic, text: string): void {
    this.refusal ??= { topic, text };
  }
}

export function rounded(value: number, decimals: number): number {
  return Number(value.toFixed(decimals)) || 0;
}

export function percent(share: number): string {
  return `${Number((100 * share).toPrecision(2))}%`;
}
