import { GpuError, messageOf, OutOfMemoryError } from '../../main/common/errors.js';
import type { Gpu } from './device.js';

/** Pushed in this order, so that out-of-memory, which causes the others, is popped first. */
const SCOPES: readonly GPUErrorFilter[] = ['internal', 'validation', 'out-of-memory'];

/**
 * Catches the errors that WebGPU reports late. The first one stays, and no result is trusted
 * until `check` has passed after the commands that made it.
 */
export class FaultWatch {
  private first: Promise<GpuError | undefined> = Promise.resolve(undefined);

  constructor(private readonly gpu: Gpu) {}

  /** Runs synchronous device calls inside error scopes. */
  guard<Result>(calls: () => Result): Result {
    const { device } = this.gpu;
    for (const scope of SCOPES) device.pushErrorScope(scope);
    try {
      return calls();
    } finally {
      const reports = Promise.all(SCOPES.map(() => device.popErrorScope())).then(
        (errors) => this.classify(errors),
        (error: unknown) => this.failure(messageOf(error)),
      );
      this.first = this.first.then((earlier) => earlier ?? reports);
    }
  }

  /** Throws the first error of all the calls guarded so far. */
  async check(): Promise<void> {
    const fault = (await this.first) ?? this.gpu.lost;
    if (fault) throw fault;
  }

  /** Waits for a device promise. If it fails, reports the cause instead of the symptom. */
  async settle<Result>(promise: Promise<Result>): Promise<Result> {
    try {
      return await promise;
    } catch (error) {
      await this.check();
      throw this.failure(messageOf(error));
    }
  }

  private classify(errors: (GPUError | null)[]): GpuError | undefined {
    if (errors[0]) return new OutOfMemoryError(`The GPU (${this.gpu.info.name}) is out of memory.`);
    const error = errors.find((candidate) => candidate !== null);
    return error && this.failure(error.message);
  }

  private failure(cause: string): GpuError {
    return this.gpu.lost ?? new GpuError(`The GPU (${this.gpu.info.name}) failed: ${cause.trim()}`);
  }
}
