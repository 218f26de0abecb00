import * as z from 'zod';
import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import { deviceField, field, forceField, optionalPath, text } from '../../fields.js';
import type { JobKind } from '../../kind.js';

const schema = z.strictObject({
  device: deviceField,
  engine: field(text().optional(), {
    label: 'Engine',
    role: 'method',
    help: 'self-check only this engine, such as tomography; by default all',
    value: 'NAME',
  }),
  report: optionalPath({
    label: 'Report',
    role: 'sideOutput',
    help: 'also try every variant, and write the findings without personal paths, to send with a bug report',
  }),
  force: forceField,
});

export type DoctorParams = z.output<typeof schema>;

export interface Check {
  readonly name: string;
  /** A warning is of something slow or missing that stops no job. */
  readonly status: 'ok' | 'warning' | 'failed' | 'skipped';
  readonly finding: string;
  readonly remedy?: string;
}

export type Finding = Omit<Check, 'name'>;

export interface DoctorResult {
  readonly version: string;
  readonly node: string;
  readonly system: string;
  /** Files and folders, by what they are for. */
  readonly paths: Readonly<Record<string, string>>;
  readonly devices: readonly DeviceInfo[];
  /** The one of them that was checked. */
  readonly adapter?: DeviceInfo;
  readonly checks: readonly Check[];
}

function failureOf({ checks }: DoctorResult): string | undefined {
  const failed = checks.filter(({ status }) => status === 'failed').map(({ name }) => name);
  return failed.length > 0 ? `These checks failed: ${failed.join(', ')}.` : undefined;
}

export const doctor: JobKind<typeof schema> = {
  summary: 'check the installation, the GPU and each engine, and say how to mend what is wrong',
  schema,
  unrecorded: true,
  failureOf: (result) => failureOf(result as DoctorResult),
};
