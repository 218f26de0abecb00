import type { JobContext } from '../../context.js';
import type { DevicesResult } from './schema.js';

export async function run(_: unknown, context: JobContext): Promise<DevicesResult> {
  return { devices: await context.listDevices() };
}
