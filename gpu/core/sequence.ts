import { cut, sumOf, upTo } from '../../main/common/numbers.js';
import { bindDispatch, encodeDispatch, type BoundDispatch, type Dispatch } from './dispatch.js';
import type { Buffers, Executor } from './executor.js';
import { chooseVariant, type Kernel, type Plan, type Variant } from './kernel.js';
import { MAX_UNIFORM_BYTES } from './uniforms.js';

export interface Step {
  readonly kernel: Kernel<unknown>;
  readonly problem: unknown;
  readonly buffers: Buffers;
}

interface PlannedStep extends Step {
  readonly variant: Variant<unknown>;
  readonly plan: Plan;
  readonly dispatches: readonly Dispatch[];
}

/** A dispatch has its pass's parameters, its list's and its place in the grid. */
const UNIFORMS_EACH = 3;

let sequences = 0;

/**
 * Kernels that run again and again on the same buffers. They are bound once and go to the device
 * together, since binding and submitting them one by one would take the host longer than they take
 * the device. Those too long for one submission go through the executor, which cuts them.
 */
export class Sequence {
  /** Keeps its working space apart, which must not be replaced while it is bound. */
  private readonly label = `sequence ${sequences++}`;
  private readonly bound = new Map<PlannedStep, BoundDispatch[]>();

  private constructor(
    private readonly executor: Executor,
    private readonly steps: readonly PlannedStep[],
  ) {}

  /** Compiles all the shaders side by side. */
  static async prepare(executor: Executor, steps: readonly Step[]): Promise<Sequence> {
    const { info } = executor.gpu;
    const planning = steps.map(async (step): Promise<PlannedStep> => {
      const variant = chooseVariant(step.kernel, info, step.problem);
      const plan = variant.plan(step.problem, info);
      const pipelines = await executor.compile(plan);
      const dispatches = plan.passes.flatMap((pass, index) =>
        cut(upTo(pass.workgroups), info.limits.maxComputeWorkgroupsPerDimension).map(
          (workgroups) => ({ pass, pipeline: pipelines[index], workgroups }),
        ),
      );
      return { ...step, variant, plan, dispatches };
    });
    return new Sequence(executor, await Promise.all(planning));
  }

  /** As with the executor, the promise says that the work is in the device's queue. */
  async run(): Promise<void> {
    const { executor } = this;
    executor.signal?.throwIfAborted();
    const together: PlannedStep[] = [];
    let total = 0;
    for (const step of this.steps) {
      const load = this.loadOf(step);
      if (total + load > 1) {
        this.submit(together.splice(0));
        total = 0;
      }
      if (load > 1 || executor.gpu.observer) {
        await executor.run(step.kernel, step.problem, step.buffers, step.variant);
        continue;
      }
      together.push(step);
      total += load;
    }
    this.submit(together);
  }

  /** The share of a submission's allowance that a step uses. */
  private loadOf({ dispatches }: PlannedStep): number {
    const { pacer } = this.executor.gpu;
    const shareOf = ({ pass, pipeline, workgroups }: Dispatch): number =>
      workgroups.start === 0 ? pass.operations / pacer.allowance(pipeline.key) : 0;
    return sumOf(dispatches.map(shareOf));
  }

  private submit(steps: readonly PlannedStep[]): void {
    if (steps.length === 0) return;
    const { timer } = this.executor;
    timer.reserve(steps.length);
    this.executor.submit((encoder) => {
      for (const step of steps) {
        for (const name of step.plan.cleared ?? []) encoder.clearBuffer(step.buffers[name]);
        const time = timer.beginCall(step.kernel.name, step.variant.name);
        const compute = encoder.beginComputePass(timer.passDescriptor(time));
        for (const dispatch of this.bound.get(step) ?? this.bind(step)) {
          encodeDispatch(compute, dispatch);
        }
        compute.end();
      }
    });
  }

  private bind(step: PlannedStep): BoundDispatch[] {
    const { executor } = this;
    const label = `${this.label} step ${this.steps.indexOf(step)}`;
    const resources = { ...executor.allocate(label, step.plan), ...step.buffers };
    const buffer = executor.arena.buffer(
      'uniforms',
      step.dispatches.length * UNIFORMS_EACH * MAX_UNIFORM_BYTES,
      GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST,
    );
    let slot = 0;
    const bound = step.dispatches.map((dispatch) =>
      bindDispatch(executor.gpu.device, dispatch, resources, () => ({
        buffer,
        offset: MAX_UNIFORM_BYTES * slot++,
      })),
    );
    this.bound.set(step, bound);
    return bound;
  }
}
