import type { Progress } from '../bridge/runs.js';
import { duration } from '../common/text.js';
import { withBytesEscaped } from '../system/byte-names.js';

const BAR_CELLS = 24;
const CLEAR_LINE = '\r\x1b[K';
/** Away from a terminal: a line when a stage begins, and then one this often. */
const LINE_INTERVAL_MS = 5000;
/** An estimate from less than this would be mostly noise. */
const LEAST_SAMPLE_MS = 300;

export interface Screen {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

/** Shows progress as a bar on a terminal and as plain lines elsewhere, with messages between. */
export class ProgressView {
  /** Where the current stage was first seen; its rate is measured from there. */
  private first: (Progress & { readonly at: number }) | undefined;
  private shownAt = 0;
  private isBarShown = false;

  constructor(
    private readonly screen: Screen,
    private readonly now: () => number = (): number => performance.now(),
  ) {}

  show(progress: Progress): void {
    const { stage, done, total } = progress;
    const at = this.now();
    const isNew = this.first?.stage !== stage || done < this.first.done;
    const first = (this.first = isNew || !this.first ? { ...progress, at } : this.first);

    const rate = (done - first.done) / (at - first.at);
    const canEstimate = rate > 0 && done < total && at - first.at >= LEAST_SAMPLE_MS;
    const left = canEstimate ? `, ${duration((total - done) / rate / 1000)} left` : '';
    const figures = `${Math.floor((100 * done) / total)}%${left}`;
    if (this.screen.isTTY) {
      const bar = '█'.repeat(Math.round((BAR_CELLS * done) / total)).padEnd(BAR_CELLS, '░');
      const line = total > 1 ? `${stage} ${bar} ${figures}` : stage;
      this.screen.write(CLEAR_LINE + line.slice(0, (this.screen.columns || 80) - 1));
      this.isBarShown = true;
    } else if (total > 1 && (isNew || done === total || at - this.shownAt >= LINE_INTERVAL_MS)) {
      this.screen.write(`${stage}: ${figures}\n`);
      this.shownAt = at;
    }
  }

  say(text: string): void {
    this.clear();
    this.screen.write(`${withBytesEscaped(text)}\n`);
  }

  clear(): void {
    if (this.isBarShown) this.screen.write(CLEAR_LINE);
    this.isBarShown = false;
  }
}
