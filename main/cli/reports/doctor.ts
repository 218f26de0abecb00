import { largestBinding, type DeviceInfo } from '../../../gpu/core/device.js';
import { MIB } from '../../../gpu/core/numbers.js';
import type { Check, DoctorResult } from '../../jobs/doctor/schema.js';
import { table } from '../../text.js';
import type { Reports } from './lines.js';

function deviceRows(device: DeviceInfo, others: readonly DeviceInfo[]): string[][] {
  const { limits } = device;
  return [
    ['adapter', `${device.name} (${device.software ? 'software' : 'GPU'}, ${device.backend})`],
    ['driver', device.driver],
    ['features', device.features.join(', ') || 'none'],
    ['largest buffer', `${Math.round(largestBinding(device) / MIB)} MiB`],
    ['largest texture', `${limits.maxTextureDimension2D} pixels wide`],
    [
      'workgroup',
      `${limits.maxComputeInvocationsPerWorkgroup} threads, ${limits.maxComputeWorkgroupStorageSize / 1024} KiB`,
    ],
    ...others.map(({ name }) => ['also here', name]),
  ];
}

function factRows({ version, node, system, paths, adapter, devices }: DoctorResult): string[][] {
  const place = devices.findIndex(({ name }) => name === adapter?.name);
  const others = devices.filter((_, index) => index !== place);
  return [
    ['beambench', `${version}, with Node ${node} on ${system}`],
    ...(adapter ? deviceRows(adapter, others) : []),
    ...Object.entries(paths),
  ];
}

function checkRows({ name, status, finding, remedy }: Check): string[][] {
  return [
    [status === 'failed' ? 'FAILED' : status, name, finding],
    ...(remedy?.split('\n') ?? []).map((line) => ['', '', `-> ${line}`]),
  ];
}

export const DOCTOR_REPORTS: Reports<'doctor'> = {
  doctor: (result) => [table(factRows(result)), '', table(result.checks.flatMap(checkRows))],
};
