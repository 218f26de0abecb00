import { clamp, nextPowerOfTwo } from '../../common/numbers.js';
import { inverseFft, spectrumOf, zeroSignal } from '../../../gpu/fft/host-fft.js';

/** Two detector rows, of which the second should be the first's mirror image. */
export type ProfilePair = readonly [Float64Array, Float64Array];

export interface MirrorMatch {
  /** The column about which the profiles mirror best. */
  readonly center: number;
  /** 1 for a perfect mirror image, about 0 for none, less what chance could give. */
  readonly score: number;
  /** The best score of any other peak. */
  readonly rival: number;
  /** Whether the best match lies at the end of the range that was searched. */
  readonly atLimit: boolean;
}

/** The slope after Gaussian smoothing, which drops the beam's level. It is 0 within `margin`. */
function slopesOf(profile: Float64Array, sigma: number, margin: number): Float64Array {
  const reach = Math.ceil(3 * sigma);
  const last = profile.length - 1;
  const slopes = new Float64Array(profile.length);
  for (let distance = 1; distance <= reach; distance++) {
    const weight = distance * Math.exp(-0.5 * (distance / sigma) ** 2);
    for (let column = margin; column <= last - margin; column++) {
      const rise =
        profile[Math.min(column + distance, last)] - profile[Math.max(column - distance, 0)];
      slopes[column] += weight * rise;
    }
  }
  return slopes;
}

/**
 * The match for every mirror position, indexed by twice the centre. Each is normalised by the
 * energy in its own overlap, so a narrow overlap competes fairly with a wide one.
 */
function mirrorScores(pairs: readonly ProfilePair[], sigma: number, margin: number): Float64Array {
  const width = pairs[0][0].length;
  const length = nextPowerOfTwo(2 * width);
  const product = zeroSignal(length);
  const energyBefore = new Float64Array(width + 1);
  for (const pair of pairs) {
    const [front, back] = pair.map((profile) => slopesOf(profile, sigma, margin));
    const [a, b] = [spectrumOf(front, length), spectrumOf(back, length)];
    for (let k = 0; k < length; k++) {
      product.real[k] += a.real[k] * b.real[k] - a.imaginary[k] * b.imaginary[k];
      product.imaginary[k] += a.real[k] * b.imaginary[k] + a.imaginary[k] * b.real[k];
    }
    for (let column = 0; column < width; column++) {
      energyBefore[column + 1] += front[column] ** 2 + back[column] ** 2;
    }
  }
  inverseFft(product);
  for (let column = 0; column < width; column++) energyBefore[column + 1] += energyBefore[column];

  return product.real.slice(0, 2 * width - 1).map((convolution, doubled) => {
    const first = clamp(doubled - (width - 1 - margin), margin, width);
    const end = clamp(doubled - margin + 1, 0, width - margin);
    const energy = energyBefore[end] - energyBefore[first];
    // Mirroring turns a slope over. Next to nothing in the overlap is rounding, not a match.
    return energy > 1e-9 * energyBefore[width] ? (-2 * convolution) / energy : 0;
  });
}

/** Searches the centres that leave at least `leastOverlap` columns seen from both sides. */
export function matchMirror(
  pairs: readonly ProfilePair[],
  sigma: number,
  leastOverlap: number,
): MirrorMatch {
  const width = pairs[0][0].length;
  const margin = Math.min(Math.ceil(2 * sigma), Math.floor(width / 8));
  const scores = mirrorScores(pairs, sigma, margin);
  const low = Math.min(Math.ceil(Math.max(leastOverlap, 2 * margin + 4 * sigma)), width - 1);
  const high = scores.length - 1 - low;
  const significant = scores.map((score, doubled) => {
    const overlap = width - Math.abs(doubled - (width - 1)) - 2 * margin;
    const independentValues = (pairs.length * overlap) / sigma;
    return doubled < low || doubled > high ? -Infinity : score - 2 / Math.sqrt(independentValues);
  });

  const best = significant.reduce((top, score, at) => (score > significant[top] ? at : top), low);
  const rival = significant.reduce((top, score, at) => {
    const isPeak = score > significant[at - 1] && score >= significant[at + 1];
    return isPeak && at !== best ? Math.max(top, score) : top;
  }, 0);

  const curvature = scores[best - 1] - 2 * scores[best] + scores[best + 1];
  const refinement = curvature < 0 ? (scores[best - 1] - scores[best + 1]) / (2 * curvature) : 0;
  return {
    center: (best + clamp(refinement, -1, 1)) / 2,
    score: significant[best],
    rival,
    atLimit: best === low || best === high,
  };
}
