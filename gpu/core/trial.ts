import { InputError } from '../../main/common/errors.js';
import { clamp, indicesOf, median, MIB, relativeError, upTo } from '../../main/common/numbers.js';
import { seededRandom } from '../../main/common/random.js';
import { bytesPerSample, viewSamples, type Samples } from '../../main/common/samples.js';
import { largestBinding } from './device-info.js';
import type { Buffers, Executor } from './executor.js';
import type { Example, Kernel, Variant } from './kernel.js';
import { downloadBytes, uploadArray } from './staging.js';

/** An idle card runs slowly at first, for a time rather than for a number of launches. */
const WARM_UP_MS = 300;
/** It also stays slow if short kernels come with waits between them, so they come in bursts. */
const BURST_MS = 20;
const MAX_BURST = 256;
const MAX_REPEATS = 15;
const MIN_REPEATS = 3;
const TIME_LIMIT_MS = 1000;
/** So many bursts are enough if they all agree within this share. */
const STEADY = { repeats: 5, spread: 0.005 };

/** What outputs are filled with before a run. As floats they are NaN and 3e38. */
export const POISONS = [0xff, 0x7f].map((byte) => new Uint8Array(MIB).fill(byte));

/** What a trial compares at full size, unless the kernel says otherwise. */
export const CHECKED_OUTPUTS = 1024;

export const DEFAULT_SIZE = { hardware: 2048, software: 64 };

/** Outputs are sampled in short runs, which share the row that a reference has to compute. */
const RUN_LENGTH = 16;

export function sampleIndices(length: number, samples: number): number[] {
  if (length <= samples) return indicesOf(upTo(length));
  const random = seededRandom(length);
  const lastStart = length - RUN_LENGTH;
  const starts = Array.from({ length: samples / RUN_LENGTH }, () =>
    Math.floor(random() * lastStart),
  );
  return [0, ...starts, lastStart]
    .sort((a, b) => a - b)
    .flatMap((start) => indicesOf({ start, end: start + RUN_LENGTH }));
}

/** Some of a kernel's outputs, in float64. */
export interface Reference {
  readonly indices: readonly number[];
  readonly values: readonly number[];
}

export function referenceFor<Problem>(
  kernel: Kernel<Problem>,
  { problem, inputs }: Example<Problem>,
  samples: number,
): Reference {
  const twin = kernel.twin(problem, inputs);
  const indices = sampleIndices(kernel.output(problem).length, samples);
  return { indices, values: indices.map((index) => twin(index)) };
}

function areFinite(values: Samples): boolean {
  if (!(values instanceof Float32Array)) return true;
  for (let index = 0; index < values.length; index++) {
    if (!Number.isFinite(values[index])) return false;
  }
  return true;
}

/** A kernel with its input on the device, on which variants are checked and timed. */
export class Trial<Problem> {
  /** It is worked out when it is first needed, unless it has been set. */
  reference: Reference | undefined;

  private constructor(
    readonly executor: Executor,
    readonly kernel: Kernel<Problem>,
    readonly example: Example<Problem>,
    readonly buffers: Buffers,
    private readonly samples: number,
  ) {}

  /** `samples` is how many outputs are compared with the reference. */
  static async prepare<Problem>(
    executor: Executor,
    kernel: Kernel<Problem>,
    example: Example<Problem>,
    samples = Infinity,
  ): Promise<Trial<Problem>> {
    const { name, type, length } = kernel.output(example.problem);
    const { info } = executor.gpu;
    const inputBytes = Object.values(example.inputs).map(({ byteLength }) => byteLength);
    if (Math.max(length * bytesPerSample(type), ...inputBytes) > largestBinding(info)) {
      throw new InputError(`This size makes ${kernel.name}'s buffers too large for ${info.name}.`);
    }
    const buffers: Record<string, GPUBuffer> = {};
    for (const [input, values] of Object.entries(example.inputs)) {
      buffers[input] = await uploadArray(executor, values);
    }
    buffers[name] = executor.arena.buffer(name, length * bytesPerSample(type));
    return new Trial(executor, kernel, example, buffers, samples);
  }

  /** A variant's output. All its bits are set beforehand, so an unwritten float reads as NaN. */
  async output(variant: Variant<Problem>, poisonBytes = POISONS[0]): Promise<Samples> {
    const { executor } = this;
    const { name, type, length } = this.kernel.output(this.example.problem);
    const target = this.buffers[name];
    const poison = executor.arena.table('poison', poisonBytes);
    executor.submit((encoder) => {
      for (let offset = 0; offset < target.size; offset += poison.size) {
        const bytes = Math.min(poison.size, target.size - offset);
        encoder.copyBufferToBuffer(poison, 0, target, offset, bytes);
      }
    });
    await this.launch(variant);
    return viewSamples(type, await downloadBytes(executor, target, length * bytesPerSample(type)));
  }

  /** The relative L2 difference from the reference; NaN if any output at all is not finite. */
  async error(variant: Variant<Problem>): Promise<number> {
    const output = await this.output(variant);
    if (!areFinite(output)) return NaN;
    this.reference ??= referenceFor(this.kernel, this.example, this.samples);
    const actual = this.reference.indices.map((index) => output[index]);
    return relativeError(actual, this.reference.values);
  }

  /** The median time of a warm run: the device's clock if it has one, else the wall clock. */
  async milliseconds(variant: Variant<Problem>): Promise<number> {
    let launches = 1;
    const warmAt = performance.now() + WARM_UP_MS;
    do {
      const began = performance.now();
      await this.timeBurst(variant, launches);
      // By the wall clock, since the host takes longer to launch a short kernel than the device to run it.
      const each = (performance.now() - began) / launches;
      launches = clamp(Math.ceil(BURST_MS / each), 1, MAX_BURST);
    } while (performance.now() < warmAt);

    const deadline = performance.now() + TIME_LIMIT_MS;
    const times: number[] = [];
    while (times.length < (performance.now() < deadline ? MAX_REPEATS : MIN_REPEATS)) {
      times.push(await this.timeBurst(variant, launches));
      const isSteady = Math.max(...times) <= (1 + STEADY.spread) * Math.min(...times);
      if (times.length === STEADY.repeats && isSteady) break;
    }
    return median(times);
  }

  /** The mean time of some launches that follow each other without a wait. */
  private async timeBurst(variant: Variant<Problem>, launches: number): Promise<number> {
    const began = performance.now();
    for (let launch = 0; launch < launches; launch++) await this.launch(variant);
    await this.executor.finish();
    const wall = performance.now() - began;
    const times = await this.executor.timer.collect();
    return (times[0].milliseconds ?? wall) / launches;
  }

  launch(variant: Variant<Problem>): Promise<void> {
    return this.executor.run(this.kernel, this.example.problem, this.buffers, variant);
  }
}
