// Profiles from several geometries as one: signal and normalisation are added bin by bin, and then divided.
import { emptyProfile, setBin, type Profile, type SumState } from './profiles.js';

export class ProfileMerge {
  /** Signal, variance, normalisation and pixels. */
  private readonly sums: readonly Float64Array[];

  constructor(private readonly bins: number) {
    this.sums = Array.from({ length: 4 }, () => new Float64Array(bins));
  }

  /** `scale` is what the frame's normalisation is multiplied by: its monitor, and a pixel's solid angle. */
  add({ intensity, sigma, count, norm }: Profile, scale: number): void {
    if (!norm) throw new Error('A profile was merged without its normalisation');
    const [signals, variances, norms, counts] = this.sums;
    for (let bin = 0; bin < this.bins; bin++) {
      if (count[bin] === 0) continue;
      signals[bin] += intensity[bin] * norm[bin];
      variances[bin] += (sigma[bin] * norm[bin]) ** 2;
      norms[bin] += scale * norm[bin];
      counts[bin] += count[bin];
    }
  }

  /** Gives what has been added, and begins again from zero. */
  take(): SumState {
    const state = this.sums.map((sums) => sums.slice());
    for (const sums of this.sums) sums.fill(0);
    return state;
  }

  addState(state: SumState): void {
    this.sums.forEach((sums, field) => {
      for (let bin = 0; bin < this.bins; bin++) sums[bin] += state[field][bin];
    });
  }

  merged(): Profile {
    const [signals, variances, norms, counts] = this.sums;
    const profile = emptyProfile(this.bins);
    for (let bin = 0; bin < this.bins; bin++)
      setBin(profile, bin, signals[bin], variances[bin], norms[bin], counts[bin]);
    return profile;
  }
}
