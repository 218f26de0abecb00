// What a worker does for `bench`.
import { CHECKED_OUTPUTS, referenceFor, type Reference } from '../core/trial.js';
import { kernelNamed } from '../kernels.js';

/** Examples depend on nothing but their size, so the worker makes its own. */
export function exampleReference(name: string, size: number): Reference {
  const kernel = kernelNamed(name);
  return referenceFor(kernel, kernel.example(size), kernel.checkedOutputs ?? CHECKED_OUTPUTS);
}
