// The lines that a watch prints while it runs.
import { basename } from 'node:path';
import type { DeviceInfo } from '../../gpu/core/device-info.js';
import type { Problem } from '../bridge/live.js';
import { counted } from '../common/text.js';
import type { Made } from '../live/results.js';
import type { ProgressView } from './progress.js';

/** Every frame of a series tends to get the same notices. */
const MOST_ALIKE = 3;
/** Bounds the memory for notices that are all different. */
const MOST_SORTS = 1000;

export class WatchLog {
  readonly hits = { hits: 0, frames: 0 };
  device: DeviceInfo | undefined;
  /** By a notice's words without its numbers and files: the first of them, and how many came. */
  private readonly sorts = new Map<string, { readonly first: string; count: number }>();

  constructor(private readonly view: ProgressView) {}

  /** One of each sort, with how many there were. */
  get notices(): string[] {
    return [...this.sorts.values()].map(({ first, count }) =>
      count > 1 ? `${first} (And ${count - 1} more like it.)` : first,
    );
  }

  made({ input, outputs, notices, hasChanged, hits }: Made): void {
    this.hits.hits += hits?.hits ?? 0;
    this.hits.frames += hits?.frames ?? 0;
    const lead = hasChanged ? 'Done again, as it has changed' : 'Done';
    const rate = hits ? ` (${counted(this.hits.hits, 'hit')} of ${this.hits.frames} so far)` : '';
    this.view.say(`${lead}: ${basename(input)} -> ${outputs[0]}${rate}`);
    for (const text of notices)
      this.notice(text.includes(input) ? text : `${input}: ${text}`, [input, ...outputs]);
  }

  /** `wasChosen` tells that --device has named it. */
  opened(device: DeviceInfo, wasChosen: boolean): void {
    if (device.software && !wasChosen && !this.device) {
      this.notice(`No GPU was found, so this runs in software on ${device.name}, and slowly.`);
    }
    this.device = device;
  }

  problem({ input, status, reason }: Problem): void {
    const named = reason.includes(input) ? reason : `${input}: ${reason}`;
    this.view.say(`${status === 'waiting' ? 'Not yet' : 'Failed'}: ${named}`);
  }

  notice(text: string, files: readonly string[] = []): void {
    const withoutFiles = files.reduce((rest, file) => rest.replaceAll(file, ''), text);
    const key = withoutFiles.replace(/\d[\d.]*/g, '');
    const sort = this.sorts.get(key) ?? { first: text, count: 0 };
    if (this.sorts.size < MOST_SORTS) this.sorts.set(key, sort);
    if (++sort.count > MOST_ALIKE) return;
    const isLast = sort.count === MOST_ALIKE;
    this.view.say(`Note: ${text}${isLast ? ' (More like it are only counted.)' : ''}`);
  }
}
