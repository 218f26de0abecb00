// What is understood of a scan before any kernel runs. It is plain data, so that it can be kept with
// a job's parts and shown by the window.
import type { Fact } from '../../../common/fact.js';
import type { FrameRole } from '../../../common/frame-list.js';

export type { FrameRole };

/** How the stored images become projections with an upright axis. */
export interface Arrangement {
  readonly layout: 'projections' | 'sinograms';
  readonly axis: 'vertical' | 'horizontal';
  readonly flips: { readonly x: boolean; readonly y: boolean };
}

/** One stored image. */
export interface FrameEntry {
  /** What it is stored as, and its number among those. */
  readonly stored: FrameRole;
  readonly index: number;
  /** What it is used as. */
  readonly role: FrameRole | 'left out';
  /** Why it is left out. */
  readonly reason?: string;
  /** In degrees. A flat or dark has that of the next projection. */
  readonly angle: number;
  /** Of the rows that are checked; null if none of their values is a number. */
  readonly mean: number | null;
}

export type Topic =
  'layout' | 'frames' | 'references' | 'angles' | 'values' | 'beam' | 'turns' | 'centre' | 'axis';

export interface Notice {
  readonly topic: Topic;
  readonly text: string;
}

/** What was found and done, for people. */
export interface Account {
  readonly facts: readonly Fact[];
  readonly notices: readonly Notice[];
}

/** All lengths are unbinned detector pixels. */
export interface FoundAxis {
  /** At the detector's middle row. */
  readonly center: number;
  /** From 0 to 1: how well opposite projections mirror each other about it. */
  readonly confidence: number;
  /** Why it may be more than a pixel off, if it may. */
  readonly doubt?: string;
  /** In degrees, above 0 if the centre rises with the row. 0 if it cannot be told from upright. */
  readonly tilt: number;
  /** Why the tilt of a cone beam or of laminography may move the outermost rows by more than a pixel, if it may. */
  readonly tiltDoubt?: string;
  /** The sample's sideways jumps as a root mean square, and in each projection if that is known. */
  readonly jitter: number;
  readonly shifts?: readonly number[];
  /** The log-likelihood by which what moves in the projections prefers this axis to any other. */
  readonly evidence: number;
  /** The correlation of the mirror images of what moves. */
  readonly movingMatch: number;
}

/** Rays that do not stay in one slice: those of a cone, or else of laminography. Lengths are unbinned pixels. */
export interface Rays {
  /** From a cone's source to the axis, and the size of a pixel there. */
  readonly sourcePixels?: number;
  readonly pixelMetres?: number;
  /** The row that the volume's middle falls on. By default the detector's middle. */
  readonly middleRow?: number;
  /** The size of a tilt that the file records, in degrees. */
  readonly recordedTilt?: number;
}

/** Which stored frames are used as what. Numbers count the frames that are stored as projections. */
export interface Roles {
  readonly projections: readonly number[];
  readonly asFlats: readonly number[];
  readonly asDarks: readonly number[];
  /** These two count the stored flats and darks. */
  readonly badFlats: readonly number[];
  readonly badDarks: readonly number[];
}

export interface ScanPlan extends Account {
  readonly arrangement: Arrangement;
  readonly roles: Roles;
  readonly frames: readonly FrameEntry[];
  /** These three have a value for each projection that is used. Angles are in radians. */
  readonly angles: readonly number[];
  readonly shifts?: readonly number[];
  /** Factors on the transmission, which make up for a changing beam. */
  readonly gains?: readonly number[];
  /** False for projections that are attenuation already. */
  readonly takeLog: boolean;
  /** Stands in for the flats of a scan that has none. */
  readonly openBeam: number;
  readonly axis: FoundAxis;
  readonly rays?: Rays;
  /** Set if the sample reaches past the detector's side. */
  readonly isWide?: boolean;
  /** For a cone beam: whether it reaches past the left and the right side, and past the first and the last row. */
  readonly covered?: { readonly sides: readonly boolean[]; readonly ends: readonly boolean[] };
  /** How many turns or half turns `--turn` can choose from. */
  readonly turns: number;
  /** Why the scan is incomplete, if it is. */
  readonly gap?: string;
  /** Why no volume can be made of it without a further option. */
  readonly refusal?: Notice;
  /** Set if the frames are used otherwise than they are stored and listed. */
  readonly corrects: boolean;
}
