// What is told of a watched folder, to a terminal or a window.

/** An input that has no result. One that is `waiting` is not complete yet. */
export interface Problem {
  readonly input: string;
  readonly status: 'waiting' | 'failed';
  readonly reason: string;
  readonly badInput: boolean;
}

/** The latest frames' profiles, row by row, on the newest one's axis. An empty bin holds 0. */
export interface LiveProfiles {
  readonly radial: readonly number[];
  /** A value of --unit. */
  readonly unit: string;
  /** Of each row, counted through all inputs. */
  readonly frames: readonly number[];
  /** The file of each row. */
  readonly inputs: readonly string[];
}

export interface LiveHits {
  readonly hits: number;
  readonly frames: number;
  /** The share of hits in runs of `runLength` frames, by each run's last frame. */
  readonly rate: { readonly frames: readonly number[]; readonly percent: readonly number[] };
  readonly runLength: number;
  /** Of the latest frames. */
  readonly latest: { readonly frames: readonly number[]; readonly spots: readonly number[] };
}

export interface LiveScan {
  readonly path: string;
  /** Differs once the scan has changed. */
  readonly source: string;
  readonly rows: number;
}

/** What has been made of a followed folder. `values` are the rows of `profiles`. */
export interface LiveResults {
  /** How many inputs have a result. */
  readonly inputs: number;
  readonly profiles?: LiveProfiles;
  readonly values?: Float32Array;
  readonly hits?: LiveHits;
  readonly newest?: LiveScan;
  /** What the newest input's jobs have said. */
  readonly notices?: readonly string[];
}

/** It has no results if the window has those of this version already. */
export interface Following extends Partial<LiveResults> {
  readonly folder: string;
  readonly version: number;
  readonly counts: Readonly<Record<Problem['status'], number>>;
  /** The latest few. */
  readonly problems: readonly Problem[];
}
