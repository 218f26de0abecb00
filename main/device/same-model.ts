import type { DeviceInfo } from '../../gpu/core/device-info.js';

type Named = Pick<DeviceInfo, 'name' | 'backend'>;

/** Cards of one model. Windows lists a single card once for each back end. */
export function areSameModel(one: Named, other: Named): boolean {
  return one.name === other.name && one.backend === other.backend;
}
