import { largestBinding } from '../../../../gpu/core/device-info.js';
import { MIB } from '../../../common/numbers.js';
import { table } from '../../../common/text.js';
import type { DevicesResult } from './schema.js';

export function report({ devices }: DevicesResult): string[] {
  // On Windows the first may not open, and jobs then take the next.
  const mark = globalThis.process?.platform === 'win32' ? 'default, if it opens' : 'default';
  return [
    table([
      ['', 'name', 'kind', 'driver', 'largest buffer', 'features'],
      ...devices.map((device, index) => [
        String(index),
        index === 0 ? `${device.name} (${mark})` : device.name,
        `${device.software ? 'software' : 'GPU'}, ${device.backend}`,
        device.driver,
        `${Math.round(largestBinding(device) / MIB)} MiB`,
        device.features.join(', '),
      ]),
    ]),
  ];
}
