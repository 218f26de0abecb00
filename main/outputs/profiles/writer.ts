import type { Binning } from '../../../gpu/diffraction/binning.js';
import type { Profile } from '../../../gpu/diffraction/profiles.js';
import type { FrameSpan } from '../../common/frame-span.js';
import type { Mesh } from '../../formats/frame-file.js';

export interface ProfileInfo {
  readonly binning: Binning;
  /** The number of each frame that will be written. */
  readonly numbers: readonly number[];
  readonly sources?: readonly FrameSpan[];
  readonly mesh?: Mesh;
  /** In metres, for each of `numbers`, if they differ. */
  readonly wavelengths?: readonly (number | undefined)[];
  /** How the profiles were made. */
  readonly record: { readonly input: readonly string[] } & Readonly<Record<string, unknown>>;
}

export interface ProfileWriter {
  /** Takes the frames of a part in order, by their place among `numbers`, and is done with each when it resolves. */
  write(place: number, profile: Profile): Promise<void>;
  /** Writes out its buffer of frames, if it has one. */
  readonly flush?: () => Promise<void>;
  finish(sum: Profile): Promise<void>;
}
