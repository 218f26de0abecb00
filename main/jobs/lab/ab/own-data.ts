// Gets a kernel's input from the user's data, by starting a real job on it.
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Example, Kernel } from '../../../../gpu/core/kernel.js';
import { engineOf, type EngineName } from '../../../../gpu/kernels.js';
import { captureExample } from '../../../../gpu/lab/capture.js';
import { InputError } from '../../../common/errors.js';
import type { Output } from '../../../outputs/output.js';
import { Outputs } from '../../../outputs/outputs.js';
import type { OwnFiles } from '../../../outputs/own-folder.js';
import type { JobContext } from '../../context.js';
import type { JobDefinition } from '../../definition.js';
import integrate from '../../diffraction/integrate/index.js';
import spots from '../../diffraction/spots/index.js';
import align from '../../features/align/index.js';
import features from '../../features/features/index.js';
import { parseParams } from '../../kind.js';
import center from '../../tomography/center/index.js';
import reconstruct from '../../tomography/reconstruct/index.js';
import type { InputParams } from './schema.js';

/** The kinds of job that take a user's data through kernels. */
const DATA_JOBS = { reconstruct, center, integrate, spots, features, align };

interface Source {
  readonly kind: keyof typeof DATA_JOBS;
  readonly parameters: Readonly<Record<string, unknown>>;
}

/** The jobs that are tried on a file, one after the other. */
const JOBS_OF: Record<EngineName, (params: InputParams) => Source[]> = {
  tomography: ({ data }) => [
    { kind: 'reconstruct', parameters: { input: data, out: 'volume.h5' } },
  ],
  diffraction: ({ data, poni }) =>
    (['integrate', 'spots'] as const).map((kind) => ({
      kind,
      parameters: { input: data, poni, out: 'table.csv' },
    })),
  features: ({ data }) => [
    ...['sift', 'orb'].map((method): Source => ({
      kind: 'features',
      parameters: { input: data, method, out: 'keypoints.csv' },
    })),
    { kind: 'align', parameters: { input: data, out: 'aligned.tif' } },
  ],
  slime: () => [],
  lab: () => [],
};

/** Whatever the job would write goes to one folder, and is thrown away. */
class DiscardedOutputs extends Outputs {
  constructor(private readonly folder: string) {
    super(new Set(), true, () => undefined);
  }

  override claimFile(name: string): Promise<Output> {
    return super.claimFile(join(this.folder, basename(name)));
  }

  override claimFolder(path: string, ownFiles: OwnFiles): Promise<Output> {
    return super.claimFolder(join(this.folder, basename(path)), ownFiles);
  }
}

function sourcesOf(context: JobContext, kernel: Kernel<unknown>, params: InputParams): Source[] {
  if (params.run === undefined) return JOBS_OF[engineOf(kernel)](params);
  const { kind, parameters: recalled } = context.recall(params.run);
  // Only one method of ring removal goes through this kernel.
  const isSorted = kernel.name === 'rings' && recalled.rings === true;
  const parameters = isSorted ? { ...recalled, ringMethod: 'sorting' } : recalled;
  if (Object.hasOwn(DATA_JOBS, kind)) return [{ kind: kind as Source['kind'], parameters }];
  throw new InputError(`Run ${params.run} is a ${kind} job, which has no data to take.`);
}

export async function exampleFromData(
  context: JobContext,
  kernel: Kernel<unknown>,
  params: InputParams,
): Promise<{ example: Example<unknown>; data: string }> {
  const gpu = await context.gpu();
  for (const { kind, parameters } of sourcesOf(context, kernel, params)) {
    const folder = await mkdtemp(join(tmpdir(), 'beambench-lab-'));
    context.addTemporary(folder);
    const quiet = {
      ...context,
      outputs: new DiscardedOutputs(folder),
      addKernelTimes: (): void => undefined,
    };
    const job: JobDefinition = DATA_JOBS[kind];
    const [module, jobParams] = [await job.load(), parseParams(job, parameters)];
    const example = await captureExample(gpu, kernel, () => module.run(jobParams, quiet));
    if (example) return { example, data: String([parameters.input].flat()[0]) };
  }
  throw new InputError(
    `${params.data ?? `Run ${params.run}`} does not go through ${kernel.name}. ` +
      'Run a job with the options that use this kernel, and give its number as --run.',
  );
}
