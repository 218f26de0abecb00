import { largestBinding, type DeviceInfo } from '../../../../gpu/core/device-info.js';
import { MIB } from '../../../common/numbers.js';
import { table } from '../../../common/text.js';
import { wrote, type Facts } from '../../report.js';
import type { Check, DoctorResult } from './schema.js';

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
    ...others.map(({ name, backend }) => ['also here', `${name} (${backend})`]),
  ];
}

function factRows({ version, node, system, paths, adapter, devices }: DoctorResult): string[][] {
  const place = devices.findIndex(
    ({ name, backend }) => name === adapter?.name && backend === adapter.backend,
  );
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

export function report(result: DoctorResult, facts?: Facts): string[] {
  return [
    table(factRows(result)),
    '',
    table(result.checks.flatMap(checkRows)),
    ...(facts ? wrote(facts) : []),
  ];
}
