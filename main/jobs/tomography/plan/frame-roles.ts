// Keeps account of what each stored frame is used as.
import { InputError } from '../../../common/errors.js';
import { indicesOf, parseSpan, upTo } from '../../../common/numbers.js';
import { counted } from '../../../common/text.js';
import type { ScanParams } from '../fields.js';
import type { Findings } from './findings.js';
import {
  formatFrameList,
  nameNumbers,
  parseFrameList,
  type FrameSets,
} from '../../../common/frame-list.js';
import type { FrameEntry, FrameRole, Roles } from './scan-plan.js';

/** A notice spells out no longer a list than this, and offers `all` in its place. */
const LONGEST_LIST = 40;

type Use = Pick<FrameEntry, 'role' | 'reason'>;

export class FrameRoles {
  private readonly changes: Record<FrameRole, Map<number, Use>> = {
    projection: new Map(),
    flat: new Map(),
    dark: new Map(),
  };
  private readonly kept: FrameSets;
  /** Frames that are stored as projections, but take up none of the scan's angles. */
  private readonly outsiders = new Set<number>();

  constructor(
    readonly counts: Record<FrameRole, number>,
    private readonly params: ScanParams,
    private readonly findings: Findings,
  ) {
    this.kept = parseFrameList(params.keep, counts, '--keep');
    this.select(params.projections);
    const [flats, darks] = [
      parseFrameList(params.asFlats, counts, '--as-flats').projection,
      parseFrameList(params.asDarks, counts, '--as-darks').projection,
    ];
    const both = [...flats].find((frame) => darks.has(frame));
    if (both !== undefined) throw new InputError(`--as-flats and --as-darks both name ${both}.`);
    this.recast([...flats], 'flat');
    this.recast([...darks], 'dark');
    const excluded = parseFrameList(params.exclude, counts, '--exclude');
    for (const [stored, frames] of Object.entries(excluded)) {
      this.leaveOut(stored as FrameRole, [...frames], 'excluded');
    }
  }

  /** Whether every frame is to be used, whatever it looks like. */
  get keepsAll(): boolean {
    return this.params.keep === 'all';
  }

  useOf(stored: FrameRole, frame: number): Use {
    return this.changes[stored].get(frame) ?? { role: stored };
  }

  /** The frames that are still used as what they are stored as. */
  inUse(stored: FrameRole): number[] {
    return this.where(stored, stored);
  }

  /** The projections that have an angle of the scan, whether or not they are used. */
  scanned(): number[] {
    return indicesOf(upTo(this.counts.projection)).filter((frame) => !this.outsiders.has(frame));
  }

  /** Those of some frames that `--keep` does not name. */
  unkept(stored: FrameRole, frames: readonly number[]): number[] {
    return frames.filter((frame) => !this.kept[stored].has(frame));
  }

  leaveOut(stored: FrameRole, frames: readonly number[], reason: string): void {
    for (const frame of frames) this.changes[stored].set(frame, { role: 'left out', reason });
  }

  /** Leaves out frames that are at fault, unless `--keep` names them, and says so. Gives those. */
  reject(stored: FrameRole, suspects: readonly number[], reason: string): number[] {
    const isInUse = (frame: number): boolean => this.useOf(stored, frame).role === stored;
    const frames = this.unkept(stored, suspects.filter(isInUse)).sort((a, b) => a - b);
    if (frames.length === 0) return frames;
    this.leaveOut(stored, frames, reason);
    const list = formatFrameList({ [stored]: new Set(frames) });
    this.findings.correction(
      'frames',
      `Left out ${counted(frames.length, stored)} of ${this.params.input} (${reason}): ` +
        `${nameNumbers(frames)}. --keep ${list.length > LONGEST_LIST ? 'all' : list} overrides this.`,
    );
    return frames;
  }

  /** For frames that are stored as projections. */
  recast(frames: readonly number[], role: 'flat' | 'dark'): void {
    for (const frame of frames) this.changes.projection.set(frame, { role });
    this.takeAnglesFrom(frames);
  }

  takeAnglesFrom(frames: readonly number[]): void {
    for (const frame of frames) this.outsiders.add(frame);
  }

  roles(): Roles {
    return {
      projections: this.inUse('projection'),
      asFlats: this.where('projection', 'flat'),
      asDarks: this.where('projection', 'dark'),
      badFlats: this.where('flat', 'left out'),
      badDarks: this.where('dark', 'left out'),
    };
  }

  private where(stored: FrameRole, role: Use['role']): number[] {
    const all = indicesOf(upTo(this.counts[stored]));
    return all.filter((frame) => this.useOf(stored, frame).role === role);
  }

  private select(typed: string | undefined): void {
    if (typed === undefined) return;
    const count = this.counts.projection;
    const { start, end } = parseSpan(typed, count);
    if (end > count || start >= end) {
      throw new InputError(
        `--projections ${typed} is outside the ${count} projections of ${this.params.input}.`,
      );
    }
    const outside = indicesOf(upTo(count)).filter((frame) => frame < start || frame >= end);
    this.leaveOut('projection', outside, 'not asked for');
    this.takeAnglesFrom(outside);
  }
}
