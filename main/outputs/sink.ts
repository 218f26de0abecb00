import type { PartKeeper } from './part-keeper.js';
import type { ProfileChoices, ProfileOutput } from './profiles/claim.js';
import type { Column, TableWriter } from './table.js';
import type { VolumeInfo, VolumeWriter } from './volume/files.js';

export interface VolumeTarget {
  /** Lends a writer to `work`, which must give it every slice that is not in a finished part. */
  fill(info: VolumeInfo, work: (writer: VolumeWriter) => Promise<void>): Promise<void>;
}

/**
 * Takes a job's main result, for a file or as arrays for a script or a view. A job asks for one of
 * the three once its inputs are known and before it computes, since the sink may refuse. A job that
 * is made in parts passes them on.
 */
export interface Sink {
  volume(parts?: PartKeeper): Promise<VolumeTarget>;
  profiles(choices: ProfileChoices, parts: PartKeeper): Promise<ProfileOutput>;
  table<Row>(columns: readonly Column<Row>[], parts?: PartKeeper): Promise<TableWriter<Row>>;
}
