// Vectors on the device, in blocks that each fit a binding, and their arithmetic.
import type { Executor } from '../../core/executor.js';
import { combineKernel, NO_FLOOR, totalKernel, type VectorShape } from './vector-kernels.js';

export interface Block extends VectorShape {
  buffer: GPUBuffer;
}

export type Vector = readonly Block[];

/** constant + factors[0] first + factors[1] second, with nothing below `floor`. */
export interface Combination {
  readonly first: Vector;
  readonly second?: Vector;
  readonly factors: readonly [number, number];
  readonly constant?: number;
  readonly floor?: number;
  /** The second term is multiplied by the first of these totals over the other, and divided by `divisors`. */
  readonly ratio?: readonly [GPUBuffer, GPUBuffer];
  readonly divisors?: Vector;
}

export function bytesOf({ length, quads }: VectorShape): number {
  return 16 * length * quads;
}

/** Lends buffers to vectors. Each value of an element is a problem of its own, unless they are joined. */
export class Vectors {
  private readonly free = new Map<number, GPUBuffer[]>();

  constructor(
    readonly executor: Executor,
    private readonly mostQuads: number,
    private readonly areJoined: boolean,
  ) {}

  zeros(shapes: readonly VectorShape[]): Vector {
    return shapes.map(({ length, quads }) => {
      const buffer = this.take(length);
      this.executor.submit((encoder) => encoder.clearBuffer(buffer));
      return { length, quads, buffer };
    });
  }

  /** One that is never the target of `combine`, and is never given back. */
  lasting(shapes: readonly VectorShape[]): Vector {
    return shapes.map(({ length, quads }) => {
      const buffer = this.executor.arena.buffer('vector', bytesOf({ length, quads }));
      return { length, quads, buffer };
    });
  }

  async copyOf(first: Vector): Promise<Vector> {
    const copy = this.zeros(first);
    await this.combine(copy, { first, factors: [1, 0] });
    return copy;
  }

  giveBack(...vectors: readonly Vector[]): void {
    for (const { length, buffer } of vectors.flat()) this.free.get(length)?.push(buffer);
  }

  /** Room for one number for each problem. */
  totals(name: string): GPUBuffer {
    return this.executor.arena.scratch(`totals ${name}`, 16 * this.mostQuads) as GPUBuffer;
  }

  /** The target may be one of the terms. */
  async combine(target: Vector, combination: Combination): Promise<void> {
    const { first, second = first, factors, constant = 0, floor = NO_FLOOR } = combination;
    const { ratio, divisors } = combination;
    const terms = { factors, constant, floor, hasRatio: !!ratio, hasDivisors: !!divisors };
    for (const [at, block] of target.entries()) {
      const { length, quads } = block;
      const unused = second[at].buffer;
      const combined = this.take(length);
      await this.executor.run(
        combineKernel,
        { length, quads, ...terms },
        {
          first: first[at].buffer,
          second: second[at].buffer,
          above: ratio?.[0] ?? unused,
          below: ratio?.[1] ?? unused,
          divisors: divisors?.[at].buffer ?? unused,
          combined,
        },
      );
      this.giveBack([block]);
      block.buffer = combined;
    }
  }

  /** Of the squares, or of the sizes of second differences. */
  async addUp(vector: Vector, totals: GPUBuffer, isRoughness = false): Promise<void> {
    for (const [at, { length, quads, buffer: values }] of vector.entries()) {
      const problem = { length, quads, isRoughness, isJoined: this.areJoined, isFirst: at === 0 };
      await this.executor.run(totalKernel, problem, { values, totals });
    }
  }

  private take(length: number): GPUBuffer {
    if (!this.free.has(length)) this.free.set(length, []);
    return (
      this.free.get(length)?.pop() ??
      this.executor.arena.buffer('vector', bytesOf({ length, quads: this.mostQuads }))
    );
  }
}
