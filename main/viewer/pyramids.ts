// A Zarr volume as the viewer reads it: any plane from its own chunks, and overviews from its levels.
import type { Picture } from '../bridge/replies.js';
import { InputError } from '../common/errors.js';
import { shapeOf, type FrameSource, type StackShape } from '../common/frame-source.js';
import { upTo } from '../common/numbers.js';
import { SAMPLE_ARRAYS, viewBytes } from '../common/samples.js';
import type { FileStack } from '../formats/file-stack.js';
import type { Files } from '../formats/files.js';
import type { ZarrArray } from '../formats/zarr/array.js';
import { mapBox, voxelsIn } from '../formats/zarr/boxes.js';
import { openImage, reducedLevelsOf } from '../formats/zarr/image.js';

export interface PyramidLevel {
  readonly array: ZarrArray;
  /** How many frames, rows and columns of the volume a voxel stands for. */
  readonly factors: readonly number[];
}

function sidesOf({ frames, height, width }: StackShape): number[] {
  return [frames, height, width];
}

/** The whole number by which a side was divided, rounding either way. Powers of two are tried first. */
function factorOf(full: number, reduced: number): number | undefined {
  const ratio = full / reduced;
  const candidates = [2 ** Math.round(Math.log2(ratio)), 2 ** Math.ceil(Math.log2(ratio))];
  return [...candidates, Math.round(ratio)].find(
    (factor) => factor >= 1 && Math.abs(full / factor - reduced) < 1,
  );
}

/** Levels only save time, so the viewer does without those that it cannot use. */
async function reducedLevels(full: ZarrArray): Promise<PyramidLevel[]> {
  const arrays = await openImage(full.folder)
    .then(reducedLevelsOf)
    .catch((error: unknown) => {
      if (error instanceof InputError) return [];
      throw error;
    });
  return arrays.flatMap((array) => {
    const factors = sidesOf(full).map((side, axis) => factorOf(side, sidesOf(array)[axis]));
    return factors.every((factor) => factor !== undefined) ? { array, factors } : [];
  });
}

export class Pyramid {
  /** `levels` begin with the volume itself. */
  private constructor(
    private readonly files: Files,
    readonly levels: readonly PyramidLevel[],
  ) {}

  /** Undefined unless the stack is all of one Zarr array. */
  static async of({ files, stored }: FileStack): Promise<Pyramid | undefined> {
    const [first] = stored;
    if (first.kind !== 'zarr' || first.array.frames !== stored.length) return undefined;
    const { array } = first;
    return new Pyramid(files, [{ array, factors: [1, 1, 1] }, ...(await reducedLevels(array))]);
  }

  /** The finest level that `fits`, or else the coarsest. */
  finest(fits: (sides: readonly number[]) => boolean): PyramidLevel {
    const { levels } = this;
    return levels.find(({ array }) => fits(sidesOf(array))) ?? levels[levels.length - 1];
  }

  imagesOf({ array }: PyramidLevel): FrameSource {
    return {
      ...shapeOf(array),
      read: (frames, rows, target) =>
        this.files.boxes.read(array, [frames, rows, upTo(array.width)], target),
    };
  }

  /** With `side`, it is from a level at which the plane is no longer than that. */
  async readPlane(
    axis: number,
    index: number,
    signal: AbortSignal,
    side = Infinity,
  ): Promise<Picture> {
    const inPlane = (sides: readonly number[]): number[] => sides.filter((_, own) => own !== axis);
    const { array, factors } = this.finest((sides) => Math.max(...inPlane(sides)) <= side);
    const sides = sidesOf(array);
    const start = Math.min(Math.floor(index / factors[axis]), sides[axis] - 1);
    const box = mapBox([upTo(array.frames), upTo(array.height), upTo(array.width)], (span, own) =>
      own === axis ? { start, end: start + 1 } : span,
    );
    const samples = new SAMPLE_ARRAYS[array.type](voxelsIn(box));
    await this.files.boxes.read(array, box, viewBytes(samples), signal);
    const [height, width] = inPlane(sides);
    const values = samples instanceof Float32Array ? samples : new Float32Array(samples);
    return { width, height, values };
  }
}
