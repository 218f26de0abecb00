import { clamp, nextPowerOfTwo, sumOf } from '../../main/common/numbers.js';
import { signedFrequency, spectrumOf } from '../fft/host-fft.js';
import { MIN_FFT_LENGTH } from '../fft/workgroup-fft.js';

/** Planck's constant times the speed of light, in keV metres. */
const KEV_METRES = 1.239841984e-9;

/** The kernel is followed for this many decay lengths. */
const REACH_LENGTHS = 10;

/** And then through the ripple from its cut at Nyquist, which is strong only in a short kernel. */
function ripplePixels(length: number): number {
  return 8 + 32 / (1 + length);
}

export interface PhaseSetup {
  readonly deltaBeta: number;
  readonly energyKeV: number;
  readonly distanceMetres: number;
  readonly pixelMetres: number;
}

/**
 * Paganin's filter 1 / (1 + pi lambda D (delta/beta) f^2) is 1 / (1 + (2 pi l f)^2), whose kernel
 * decays over the length l. This gives l in pixels.
 */
export function decayLength(setup: PhaseSetup): number {
  const wavelength = KEV_METRES / setup.energyKeV;
  const area = (wavelength * setup.distanceMetres * setup.deltaBeta) / (4 * Math.PI);
  return Math.sqrt(area) / setup.pixelMetres;
}

/** The filter for one detector, in the form that shaders/tomo/paganin.wgsl applies it. */
export class PaganinFilter {
  /** The rows on each side that feed a row. */
  readonly halo: number;
  readonly paddedWidth: number;
  /** [distance in rows][|frequency| along the row] */
  readonly taps: Float32Array;
  /** The last distance used at each frequency: the kernel is shorter at the higher ones. */
  readonly reaches: Uint32Array;

  constructor(
    readonly length: number,
    width: number,
    height: number,
  ) {
    const reach = (decay: number): number =>
      Math.ceil(REACH_LENGTHS * decay + ripplePixels(length));
    // Beyond the detector's height there are only copies of the edge rows.
    this.halo = clamp(reach(length), 1, height);
    const margin = Math.min(reach(length), 2 * width);
    this.paddedWidth = Math.max(nextPowerOfTwo(width + 2 * margin), MIN_FFT_LENGTH);

    const frequencies = this.paddedWidth / 2 + 1;
    this.taps = new Float32Array((this.halo + 1) * frequencies);
    this.reaches = new Uint32Array(frequencies);
    for (let frequency = 0; frequency < frequencies; frequency++) {
      const along = frequency / this.paddedWidth;
      const fullReach = reach(length * Math.sqrt(this.gain(along, 0)));
      const kernel = this.columnKernel(along, fullReach, Math.min(fullReach, this.halo));
      this.reaches[frequency] = kernel.length - 1;
      kernel.forEach((tap, distance) => (this.taps[distance * frequencies + frequency] = tap));
    }
  }

  /** Frequencies are in cycles a pixel. */
  gain(along: number, down: number): number {
    return 1 / (1 + (2 * Math.PI * this.length) ** 2 * (along ** 2 + down ** 2));
  }

  /** One side of the kernel down a column. Its last tap takes the whole tail, to keep the mean. */
  private columnKernel(along: number, fullReach: number, lastDistance: number): Float64Array {
    const period = nextPowerOfTwo(4 * fullReach);
    const gains = new Float64Array(period).map(
      (_, index) => this.gain(along, signedFrequency(index, period) / period) / period,
    );
    const kernel = spectrumOf(gains).real.slice(0, lastDistance + 1);
    const kept = 2 * sumOf(kernel) - kernel[0];
    kernel[lastDistance] += (this.gain(along, 0) - kept) / 2;
    return kernel;
  }
}
