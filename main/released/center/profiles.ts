import { readSamples, type FrameSource } from '../../common/frame-source.js';
import { clamp, cut, indicesOf, lengthOf, upTo, type Span } from '../../common/numbers.js';
import { LEAST_TRANSMISSION } from '../../../gpu/tomo/kernels/attenuation.js';
import type { Scan } from '../../../gpu/tomo/recipe.js';

/** The detector is sampled in this many bands of rows, each averaged into one profile. */
const BANDS = 12;
const BAND_ROWS = 8;
/** A few darks and flats are enough here, and spare reading them all twice. */
const REFERENCE_FRAMES = 2;

/** A source that says how many rows are decoded whenever one is read. */
export interface BandedSource extends FrameSource {
  readonly rowsReadTogether?: number;
}

function bandsOf(height: number): Span[] {
  return cut(upTo(height), Math.ceil(height / BANDS)).map((stretch) => {
    const rows = Math.min(lengthOf(stretch), BAND_ROWS);
    const start = stretch.start + Math.floor((lengthOf(stretch) - rows) / 2);
    return { start, end: start + rows };
  });
}

/** Each band's mean over its rows and over the frames. */
async function bandMeans(source: BandedSource, frames: Span): Promise<Float64Array[]> {
  const { width, height, rowsReadTogether = 1 } = source;
  const whole = rowsReadTogether * BANDS > height && readSamples(source, frames, upTo(height));
  const means = bandsOf(height).map(async (band) => {
    const read = whole ? upTo(height) : band;
    const samples = await (whole || readSamples(source, frames, band));
    const mean = new Float64Array(width);
    const count = lengthOf(frames) * lengthOf(band);
    for (let frame = 0; frame < lengthOf(frames); frame++) {
      for (let row = band.start; row < band.end; row++) {
        const first = (frame * lengthOf(read) + row - read.start) * width;
        for (let column = 0; column < width; column++)
          mean[column] += samples[first + column] / count;
      }
    }
    return mean;
  });
  return Promise.all(means);
}

/** The median of five columns, which takes out faulty ones: those would match themselves. */
function withoutDefects(profile: Float64Array): Float64Array {
  const window = new Float64Array(5);
  return profile.map((_, column) => {
    let usable = 0;
    for (let offset = -2; offset <= 2; offset++) {
      const value = profile[clamp(column + offset, 0, profile.length - 1)];
      window[offset + 2] = Number.isFinite(value) ? value : Infinity;
      usable += Number(Number.isFinite(value));
    }
    return usable > 0 ? window.sort()[usable >> 1] : 0;
  });
}

/** The attenuation of some projections, band by band over the whole height of the detector. */
export async function readProfiles(
  scan: Scan<BandedSource>,
  projections: readonly number[],
  takeLog: boolean,
): Promise<Map<number, Float64Array[]>> {
  const reference = (source: BandedSource): Promise<Float64Array[]> =>
    bandMeans(source, upTo(Math.min(source.frames, REFERENCE_FRAMES)));
  const [[darks, ...flats], counts] = await Promise.all([
    Promise.all([scan.darks, ...scan.flats].map(reference)),
    Promise.all(projections.map((start) => bandMeans(scan.projections, { start, end: start + 1 }))),
  ]);

  const profileOf = (index: number, band: number): Float64Array => {
    const flat = flats[Math.round(scan.flatPositions[projections[index]])][band];
    const dark = darks[band];
    return counts[index][band].map((count, column) => {
      const beam = flat[column] - dark[column];
      const value = beam > 0 ? (count - dark[column]) / beam : NaN;
      return takeLog ? -Math.log(Math.max(value, LEAST_TRANSMISSION)) : value;
    });
  };
  const bands = indicesOf(upTo(darks.length));
  return new Map(
    projections.map((projection, index) => [
      projection,
      bands.map((band) => withoutDefects(profileOf(index, band))),
    ]),
  );
}
