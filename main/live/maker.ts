import type { Arrival } from './arrivals.js';
import type { Ready } from './completeness.js';

/** Why an input has no result. */
export interface Failure {
  readonly reason: string;
  readonly badInput: boolean;
  /** Set if it may pass although the input stays the same, as a full disk or a name that is taken may. */
  readonly mayPass: boolean;
}

/** What a watch does with complete inputs: it writes their results, or keeps them for a view. */
export interface Maker {
  /** How many inputs it takes at once. */
  readonly most: number;
  /** Whether it can use the start of a file that is still growing. */
  readonly followsSwmr: boolean;
  /** Gives a test for the entries of the watched folder that are its own outputs. */
  outputsAmong(names: readonly string[]): (path: string) => boolean;
  /** Gives whether the input has its result already. It is then not opened. */
  skipIfDone(arrival: Arrival): boolean;
  /** The output that was made of the input before it changed, if that is still there. */
  outdatedBy?(arrival: Arrival): string | undefined;
  /** Gives the inputs that have failed. One that changes meanwhile must get no result. */
  make(inputs: readonly Ready[], signal: AbortSignal): Promise<Map<Ready, Failure>>;
  /** Gives whether a file that the options name has changed since this was last asked. */
  haveOptionFilesChanged(): Promise<boolean>;
}
