import { z } from 'zod';
import type { DeviceInfo } from '../../../gpu/core/device.js';
import type { JobKind } from '../kind.js';

const schema = z.strictObject({});

export interface DevicesResult {
  /** The first is the default. */
  readonly devices: readonly DeviceInfo[];
}

export const devices: JobKind<typeof schema> = {
  summary: 'list the GPUs that can be used',
  schema,
  unrecorded: true,
};

type Named = Pick<DeviceInfo, 'name' | 'backend'>;

/** Cards of one model. Windows lists a single card once for each back end. */
export function areTwins(one: Named, other: Named): boolean {
  return one.name === other.name && one.backend === other.backend;
}
