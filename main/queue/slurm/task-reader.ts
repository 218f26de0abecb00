import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { Ending } from '../../bridge/runs.js';
import type { Report } from '../../runner/messages.js';
import type { Job } from '../job.js';

const NEWLINE = 10;

/** Follows one task through its files. */
export class TaskReader {
  ending: Ending | undefined;
  private position = 0;

  constructor(
    private readonly job: Job,
    readonly reports: string,
    private readonly log: string,
  ) {}

  /** Passes on the reports that have come since the last call. */
  async read(): Promise<void> {
    const fresh = await buffer(createReadStream(this.reports, { start: this.position })).catch(() =>
      Buffer.alloc(0),
    );
    const whole = fresh.subarray(0, fresh.lastIndexOf(NEWLINE) + 1);
    this.position += whole.length;
    for (const line of whole.toString().split('\n')) {
      const report = parseReport(line);
      if (report?.type === 'ended') this.ending = report.ending;
      else if (report) this.job.absorb(report);
    }
  }

  /** How it has ended, once Slurm is done with it. `name` is such as `1234_0`. */
  async outcome(name: string): Promise<Ending> {
    await this.read();
    const { ending, job } = this;
    if (ending?.status === 'done') return ending;
    if (job.isCancelled) return { status: 'cancelled' };
    if (ending?.status === 'failed') {
      return ending.badInput
        ? ending
        : { ...ending, error: `Slurm task ${name} failed: ${ending.error}` };
    }
    const lines = (await readFile(this.log, 'utf8').catch(() => '')).trim().split('\n');
    const said = lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1);
    const silence =
      this.position === 0
        ? 'it wrote no report. Nodes must see beambench, the input and the output under the same paths'
        : 'it was killed';
    return {
      status: 'failed',
      error: `Slurm task ${name} stopped early: ${said || silence}.`,
      badInput: false,
    };
  }
}

/** A full disk can leave half a line. */
function parseReport(line: string): Report | undefined {
  try {
    return JSON.parse(line) as Report;
  } catch {
    return undefined;
  }
}
