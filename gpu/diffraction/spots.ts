// Joins strong pixels into spots: 8-connected components, found row by row as the pixels arrive.

export interface Spot {
  /** The centroid, weighted by signal. The first pixel's middle is (0.5, 0.5). */
  readonly x: number;
  readonly y: number;
  /** The signal of its pixels, with the background under them. */
  readonly intensity: number;
  readonly pixels: number;
}

/** For each pixel beside a dead line, those that face it across the line. */
export type Crossings = ReadonlyMap<number, readonly number[]>;

interface Blob {
  intensity: number;
  momentX: number;
  momentY: number;
  pixels: number;
  /** Set once it has turned out to be part of another. */
  owner?: Blob;
}

/** Strong pixels side by side in a row. */
interface Run {
  readonly first: number;
  last: number;
  readonly blob: Blob;
}

function rootOf(blob: Blob): Blob {
  let root = blob;
  while (root.owner) {
    root.owner = root.owner.owner ?? root.owner;
    root = root.owner;
  }
  return root;
}

function join(one: Blob, other: Blob): void {
  const [owner, part] = [rootOf(one), rootOf(other)];
  if (owner === part) return;
  owner.intensity += part.intensity;
  owner.momentX += part.momentX;
  owner.momentY += part.momentY;
  owner.pixels += part.pixels;
  part.owner = owner;
}

/** Takes the strong pixels of one frame, in the order they are stored. */
export class SpotAssembler {
  private readonly blobs: Blob[] = [];
  private above: Run[] = [];
  private current: Run[] = [];
  private row = 0;

  /** The blobs of the pixels so far that lie beside a dead line. */
  private readonly beside = new Map<number, Blob>();

  constructor(
    private readonly width: number,
    private readonly crossings?: Crossings,
  ) {}

  /** `signal` must be above 0. */
  add(pixel: number, signal: number): void {
    const row = Math.floor(pixel / this.width);
    const column = pixel - row * this.width;
    if (row !== this.row) this.endRow(row);
    let run = this.current.at(-1);
    if (run?.last !== column - 1) {
      run = {
        first: column,
        last: column,
        blob: { intensity: 0, momentX: 0, momentY: 0, pixels: 0 },
      };
      this.current.push(run);
      this.blobs.push(run.blob);
    }
    run.last = column;
    const blob = rootOf(run.blob);
    blob.intensity += signal;
    blob.momentX += signal * (column + 0.5);
    blob.momentY += signal * (row + 0.5);
    blob.pixels++;
    this.cross(pixel, blob);
  }

  /** The spots of `fewest` to `most` pixels, brightest first. */
  finish(fewest: number, most: number): Spot[] {
    this.endRow(NaN);
    return this.blobs
      .filter(({ owner, pixels }) => !owner && pixels >= fewest && pixels <= most)
      .map(({ intensity, momentX, momentY, pixels }) => ({
        x: momentX / intensity,
        y: momentY / intensity,
        intensity,
        pixels,
      }))
      .sort((one, other) => other.intensity - one.intensity);
  }

  private cross(pixel: number, blob: Blob): void {
    const opposite = this.crossings?.get(pixel);
    if (!opposite) return;
    this.beside.set(pixel, blob);
    for (const other of opposite) join(this.beside.get(other) ?? blob, blob);
  }

  private endRow(next: number): void {
    const { above, current } = this;
    let nearest = 0;
    for (const run of current) {
      while (nearest < above.length && above[nearest].last < run.first - 1) nearest++;
      for (let at = nearest; at < above.length && above[at].first <= run.last + 1; at++) {
        join(above[at].blob, run.blob);
      }
    }
    this.above = next === this.row + 1 ? current : [];
    this.current = [];
    this.row = next;
  }
}
