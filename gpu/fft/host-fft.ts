/** A complex sequence in float64, whose length is a power of two. */
export interface Signal {
  readonly real: Float64Array;
  readonly imaginary: Float64Array;
}

export function zeroSignal(length: number): Signal {
  return { real: new Float64Array(length), imaginary: new Float64Array(length) };
}

const twiddleTables = new Map<number, Signal>();

function twiddles(length: number): Signal {
  let table = twiddleTables.get(length);
  if (!table) {
    table = zeroSignal(length / 2);
    for (let k = 0; k < length / 2; k++) {
      table.real[k] = Math.cos((2 * Math.PI * k) / length);
      table.imaginary[k] = -Math.sin((2 * Math.PI * k) / length);
    }
    twiddleTables.set(length, table);
  }
  return table;
}

function reverseBitOrder(values: Float64Array): void {
  let mirrored = 0;
  for (let index = 1; index < values.length; index++) {
    let bit = values.length >> 1;
    for (; mirrored & bit; bit >>= 1) mirrored ^= bit;
    mirrored |= bit;
    if (index < mirrored) {
      const value = values[index];
      values[index] = values[mirrored];
      values[mirrored] = value;
    }
  }
}

/** The forward transform, in place. */
export function fft({ real, imaginary }: Signal): void {
  const { length } = real;
  const table = twiddles(length);
  reverseBitOrder(real);
  reverseBitOrder(imaginary);
  for (let span = 1; span < length; span *= 2) {
    const tableStep = length / (2 * span);
    for (let first = 0; first < length; first += 2 * span) {
      for (let k = 0; k < span; k++) {
        const even = first + k;
        const odd = even + span;
        const cosine = table.real[k * tableStep];
        const sine = table.imaginary[k * tableStep];
        const turnedReal = real[odd] * cosine - imaginary[odd] * sine;
        const turnedImaginary = real[odd] * sine + imaginary[odd] * cosine;
        real[odd] = real[even] - turnedReal;
        imaginary[odd] = imaginary[even] - turnedImaginary;
        real[even] += turnedReal;
        imaginary[even] += turnedImaginary;
      }
    }
  }
}

/** The inverse transform with its factor of 1 / length, in place. */
export function inverseFft({ real, imaginary }: Signal): void {
  fft({ real: imaginary, imaginary: real });
  for (let index = 0; index < real.length; index++) {
    real[index] /= real.length;
    imaginary[index] /= real.length;
  }
}

/** The spectrum of real values, padded with zeros to `length`. */
export function spectrumOf(values: ArrayLike<number>, length = values.length): Signal {
  const signal = zeroSignal(length);
  signal.real.set(values);
  fft(signal);
  return signal;
}

/** Multiplies each frequency by a real gain, in place. */
export function applyGain(signal: Signal, gain: (frequency: number) => number): void {
  for (let index = 0; index < signal.real.length; index++) {
    const factor = gain(index);
    signal.real[index] *= factor;
    signal.imaginary[index] *= factor;
  }
}

/** The index of a frequency, with the upper half negative. */
export function signedFrequency(index: number, length: number): number {
  return index < length / 2 ? index : index - length;
}
