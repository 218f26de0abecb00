import { largestBinding } from '../../../../gpu/core/device-info.js';
import { MIB } from '../../../common/numbers.js';
import { table } from '../../../common/text.js';
import type { DevicesResult } from './schema.js';

export function report({ devices }: DevicesResult): string[] {
  return [
    table([
      ['', 'name', 'kind', 'driver', 'largest buffer', 'features'],
      ...devices.map((device, index) => [
        String(index),
        index === 0 ? `${device.name} (default)` : device.name,
        `${device.software ? 'software' : 'GPU'}, ${device.backend}`,
        device.driver,
        `${Math.round(largestBinding(device) / MIB)} MiB`,
        device.features.join(', '),
      ]),
    ]),
  ];
}
