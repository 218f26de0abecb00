// The options of every job that is made in parts.
import * as z from 'zod';
import { MOST_PARTS } from '../common/limits.js';
import { field, optionalToggle, integerBetween, text } from './fields.js';
const MOST_DEVICES = 16;

function isDeviceList(list: string): boolean {
  const devices = list.split(',');
  return devices.length <= MOST_DEVICES && devices.every((device) => device.trim() !== '');
}

function slurmField(label: string, help: string, value: string): z.ZodOptional<z.ZodType<string>> {
  return field(text().optional(), { label, role: 'machine', help: `with --slurm: ${help}`, value });
}

/** Each is passed to sbatch under its own name. */
export const sbatchFields = {
  partition: slurmField('Slurm partition', 'the partition', 'NAME'),
  gres: slurmField('Slurm resources', 'the resources of each task, such as gpu:1', 'LIST'),
  gpus: slurmField('GPUs a task', 'the GPUs of each task, such as 1 or h100:1', '[TYPE:]N'),
  time: slurmField('Time limit', 'the time limit of each task, such as 30 or 2:00:00', 'TIME'),
  account: slurmField('Slurm account', 'the account to charge', 'NAME'),
};

export const partFields = {
  resume: optionalToggle({
    label: 'Resume',
    role: 'run',
    help: 'go on from the parts that a cancelled or crashed run has finished',
  }),
  devices: field(
    text()
      .refine(isDeviceList, `must be all, or up to ${MOST_DEVICES} devices with commas between`)
      .optional(),
    {
      label: 'Share among devices',
      role: 'machine',
      help: 'share the work among these devices, such as 0,1; all is every card like the first',
      value: 'LIST|all',
    },
  ),
  slurm: field(integerBetween(1, MOST_PARTS).optional(), {
    label: 'Slurm tasks',
    role: 'machine',
    help: 'share the work among this many tasks of a Slurm job array',
    value: 'N',
  }),
  ...sbatchFields,
  sbatch: slurmField(
    'sbatch options',
    'more options for sbatch, such as "--mem=8G --cpus-per-task=8"',
    'OPTIONS',
  ),
};

export type PartParams = z.output<z.ZodObject<typeof partFields>>;

/** Parameters without those that say how the work was shared out, which no result depends on. */
export function withoutPartFields<Params extends object>(
  params: Params,
): Omit<Params, keyof PartParams> {
  const kept = Object.entries(params).filter(([key]) => !Object.hasOwn(partFields, key));
  return Object.fromEntries(kept) as Omit<Params, keyof PartParams>;
}

/** Why these options do not go together, if they do not. */
export function partConflict(
  params: PartParams & { readonly device?: string },
): string | undefined {
  const { devices, device, slurm } = params;
  if (devices !== undefined && (device ?? slurm) !== undefined) {
    return `--devices and ${device === undefined ? '--slurm' : '--device'} exclude each other.`;
  }
  const keys = [...Object.keys(sbatchFields), 'sbatch'] as (keyof PartParams)[];
  const stray = keys.find((key) => params[key] !== undefined);
  return stray && slurm === undefined ? `--${stray} needs --slurm.` : undefined;
}
