import { cut, upTo } from '../../main/common/numbers.js';
import { Arena } from './arena.js';
import type { Gpu } from './device.js';
import {
  bindDispatch,
  encodeDispatch,
  type Dispatch,
  type Resources,
  type UniformSlot,
} from './dispatch.js';
import { FaultWatch } from './faults.js';
import { chooseVariant, type Kernel, type Pass, type Plan, type Variant } from './kernel.js';
import type { Pipeline } from './pipelines.js';
import { KernelTimer, type KernelTime } from './timer.js';
import { MAX_UNIFORM_BYTES } from './uniforms.js';

const UNIFORM_SLOTS = 1024;
/** With two uniforms each, a submission's dispatches then never share a slot. */
const MAX_DISPATCHES = UNIFORM_SLOTS / 4;

export type Buffers = Readonly<Record<string, GPUBuffer>>;

export interface Observer {
  /** Is awaited before a kernel is submitted. */
  beforeRun?(
    executor: Executor,
    kernel: Kernel<unknown>,
    problem: unknown,
    buffers: Buffers,
  ): Promise<void>;
  /** The device has finished what it was given. */
  onFinished?(): void;
}

// Declared here, so that a device need not know of executors.
declare module './device.js' {
  interface Gpu {
    /** Set while the lab watches what runs on the device. */
    observer: Observer | undefined;
  }
}

/** One run of a kernel, with the dispatches that wait for the next submission. */
interface Call {
  readonly resources: Resources;
  readonly time: KernelTime;
  waiting: Dispatch[];
  /** The share of a submission's allowance that they use. */
  load: number;
}

/**
 * Runs kernels. Binding, compilation, error scopes, timestamps and the cutting of long passes
 * happen here and nowhere else. An executor serves one piece of work and owns its buffers.
 */
export class Executor {
  readonly faults: FaultWatch;
  readonly arena: Arena;
  readonly timer: KernelTimer;
  /** Is told how much of a long pass is done, from 0 to 1. */
  onProgress: ((share: number) => void) | undefined;
  private readonly uniforms: GPUBuffer;
  private nextUniformSlot = 0;

  constructor(
    readonly gpu: Gpu,
    readonly signal?: AbortSignal,
  ) {
    this.faults = new FaultWatch(gpu);
    this.arena = new Arena(gpu.device, this.faults, gpu.spares);
    this.timer = new KernelTimer(gpu, this.arena, this.faults);
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    this.uniforms = this.arena.buffer('uniforms', UNIFORM_SLOTS * MAX_UNIFORM_BYTES, usage);
  }

  /** Submits a kernel. The promise says that it is in the device's queue, not that it is done. */
  async run<Problem>(
    kernel: Kernel<Problem>,
    problem: Problem,
    buffers: Buffers,
    variant: Variant<Problem> = chooseVariant(kernel, this.gpu.info, problem),
  ): Promise<void> {
    await this.gpu.observer?.beforeRun?.(this, kernel, problem, buffers);
    const plan = variant.plan(problem, this.gpu.info);
    const pipelines = await this.compile(plan);
    const call: Call = {
      resources: { ...this.allocate(kernel.name, plan), ...buffers },
      time: this.timer.beginCall(kernel.name, variant.name),
      waiting: [],
      load: 0,
    };
    for (const name of plan.cleared ?? [])
      this.submit((encoder) => encoder.clearBuffer(buffers[name]));
    for (const [index, pass] of plan.passes.entries()) {
      await this.schedule(call, pass, pipelines[index]);
    }
    this.flush(call);
  }

  /** Compiles a plan's shaders side by side. Calling it early takes the wait out of `run`. */
  compile(plan: Plan): Promise<Pipeline[]> {
    const compiling = this.faults.guard(() =>
      plan.passes.map((pass) => this.gpu.pipelines.get(pass)),
    );
    return this.faults.settle(Promise.all(compiling));
  }

  /** Begins to compile a kernel that will be run. That run reports whatever goes wrong. */
  expect<Problem>(kernel: Kernel<Problem>, problem: Problem, variant?: string): void {
    const { info } = this.gpu;
    const plan = chooseVariant(kernel, info, problem, variant).plan(problem, info);
    this.compile(plan).catch(() => undefined);
  }

  /** Submits copies and clears, in order with the kernels. */
  submit(encode: (encoder: GPUCommandEncoder) => void): void {
    const { device } = this.gpu;
    this.faults.guard(() => {
      const encoder = device.createCommandEncoder();
      encode(encoder);
      device.queue.submit([encoder.finish()]);
    });
  }

  /** Waits for all submitted work, and throws if any of it failed. */
  async finish(): Promise<void> {
    await this.faults.settle(this.gpu.device.queue.onSubmittedWorkDone());
    await this.faults.check();
    this.gpu.observer?.onFinished?.();
  }

  /** Resolves when the device has its memory back, so that the next piece of work can have it. */
  async dispose(): Promise<void> {
    this.arena.dispose();
    // Dawn frees a destroyed buffer only once a later submission has finished.
    const token = this.arena.buffer('token', 4);
    this.submit((encoder) => encoder.clearBuffer(token));
    await this.gpu.device.queue.onSubmittedWorkDone().catch(() => undefined);
    this.arena.dispose();
  }

  /** A plan's tables and working space. Those under one label are shared from run to run. */
  allocate(label: string, plan: Plan): Resources {
    const resources: Record<string, GPUBuffer | GPUTextureView> = {};
    for (const [name, values] of Object.entries(plan.tables ?? {})) {
      resources[name] = this.arena.table(`${label} ${name}`, values);
    }
    for (const [name, shape] of Object.entries(plan.scratch ?? {})) {
      resources[name] = this.arena.scratch(`${label} ${name}`, shape);
    }
    return resources;
  }

  /** Queues a pass in pieces that each fit a submission, measuring its speed if it must be cut. */
  private async schedule(call: Call, pass: Pass, pipeline: Pipeline): Promise<void> {
    const { pacer, info } = this.gpu;
    if (!pipeline.canBeCut) {
      call.waiting.push({ pass, pipeline, workgroups: upTo(pass.workgroups) });
      return;
    }
    const operationsEach = pass.operations / pass.workgroups;
    let start = 0;
    while (start < pass.workgroups) {
      this.signal?.throwIfAborted();
      const allowed = Math.max(Math.floor(pacer.allowance(pipeline.key) / operationsEach), 1);
      const count = Math.min(allowed, pass.workgroups - start);
      const mustBeCut = allowed < pass.workgroups;
      const measure = mustBeCut && count === allowed && !pacer.isSettled(pipeline.key);
      if (call.load + count / allowed > 1 || measure) this.flush(call);
      // Waiting between the pieces of a long pass is what lets a cancellation through.
      if (mustBeCut) {
        await this.finish();
        this.onProgress?.(start / pass.workgroups);
      }

      for (const part of cut(upTo(count), info.limits.maxComputeWorkgroupsPerDimension)) {
        if (call.waiting.length >= MAX_DISPATCHES) this.flush(call);
        const workgroups = { start: start + part.start, end: start + part.end };
        call.waiting.push({ pass, pipeline, workgroups });
      }
      call.load += count / allowed;
      start += count;

      if (measure) {
        const began = performance.now();
        this.flush(call);
        await this.finish();
        pacer.observe(pipeline.key, count * operationsEach, (performance.now() - began) / 1000);
      }
    }
  }

  private flush(call: Call): void {
    if (call.waiting.length === 0) return;
    const { device } = this.gpu;
    this.submit((encoder) => {
      const compute = encoder.beginComputePass(this.timer.passDescriptor(call.time));
      for (const dispatch of call.waiting) {
        const placeUniform = (): UniformSlot => this.takeUniformSlot();
        encodeDispatch(compute, bindDispatch(device, dispatch, call.resources, placeUniform));
      }
      compute.end();
    });
    call.waiting = [];
    call.load = 0;
  }

  private takeUniformSlot(): UniformSlot {
    const offset = MAX_UNIFORM_BYTES * (this.nextUniformSlot++ % UNIFORM_SLOTS);
    return { buffer: this.uniforms, offset };
  }
}

/** Lends an executor to `work`, and frees its buffers whatever happens. */
export async function withExecutor<Result>(
  gpu: Gpu,
  signal: AbortSignal | undefined,
  work: (executor: Executor) => Promise<Result>,
): Promise<Result> {
  const executor = new Executor(gpu, signal);
  const [outcome] = await Promise.allSettled([work(executor)]);
  // The failure may have been a lack of memory.
  if (outcome.status === 'rejected') gpu.spares.clear();
  if (outcome.status === 'rejected' || !executor.arena.handOn()) await executor.dispose();
  if (outcome.status === 'fulfilled') return outcome.value;
  // Calls on a lost device fail in many ways, and the news of the loss itself comes last.
  throw gpu.lost ?? outcome.reason;
}
