import * as z from 'zod';
import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import type { JobKind } from '../../kind.js';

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
