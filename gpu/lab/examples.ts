// What a worker does for `bench`.
import type { Example } from '../core/kernel.js';
import { CHECKED_OUTPUTS, referenceFor, type Reference } from '../core/trial.js';
import { kernelNamed } from '../kernels.js';

export interface WorkedExample {
  readonly example: Example<unknown>;
  readonly reference: Reference;
}

/** By kernel. They are copies, since a kernel may keep its example, and a result's memory leaves the worker. */
export function workedExamples(
  names: readonly string[],
  size: number,
): Record<string, WorkedExample> {
  const worked = names.map(kernelNamed).map((kernel) => {
    const example = kernel.example(size);
    const reference = referenceFor(kernel, example, kernel.checkedOutputs ?? CHECKED_OUTPUTS);
    return [kernel.name, { example, reference }] as const;
  });
  return structuredClone(Object.fromEntries(worked));
}
