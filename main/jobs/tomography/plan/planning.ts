import type { ScanParams } from '../fields.js';
import type { ArrangedScan } from './arrange.js';
import type { Findings } from './findings.js';
import type { FrameRoles } from './frame-roles.js';
import type { Rays } from './scan-plan.js';
import { toAttenuation, type Correction, type ScanSurvey } from './scan-survey.js';
import type { StoredScan } from './stored-scan.js';

/** What every step of planning has at hand. */
export interface Planning {
  readonly params: ScanParams;
  readonly stored: StoredScan;
  readonly scan: ArrangedScan;
  readonly survey: ScanSurvey;
  readonly roles: FrameRoles;
  readonly findings: Findings;
  readonly rays?: Rays;
}

/** The same, once it is known how the counts become attenuation. */
export interface CorrectedPlanning extends Planning {
  readonly correction: Correction;
}

/** Some of the frames that are stored as projections, in rising order, and their angles in radians. */
export interface Series {
  readonly frames: readonly number[];
  readonly angles: readonly number[];
}

export function seriesOf(frames: readonly number[], angles: readonly number[]): Series {
  return { frames, angles: frames.map((frame) => angles[frame]) };
}

/** The attenuation of some projections in the rows that are read of every frame. */
export async function levelAttenuation(
  { survey, correction }: CorrectedPlanning,
  frames: readonly number[],
): Promise<Float32Array[]> {
  const profiles = await survey.levelTransmission(correction, frames);
  return profiles.map((profile) => toAttenuation(profile, correction.takeLog));
}
