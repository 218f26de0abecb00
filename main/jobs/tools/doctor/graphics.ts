// Why a machine has no device, or only a software one.
import { accessSync, constants, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import { messageOf } from '../../../common/errors.js';
import { DRIVER_VARIABLES } from '../../../device/software-driver.js';
import { IS_PACKAGED } from '../../../system/installation.js';
import type { Finding } from './schema.js';

const LOADER = 'libvulkan.so.1';
const MESA = '`mesa-vulkan-drivers`';

/** By PCI vendor. Others, such as a server's management chip, have no Vulkan driver. */
const VENDORS: Readonly<Record<string, { name: string; driver: string }>> = {
  '0x10de': {
    name: 'NVIDIA',
    driver:
      "NVIDIA's driver with its Vulkan part, which compute-only packages leave out " +
      '(`nvidia-vulkan-icd` on Debian, `libnvidia-gl-VERSION` on Ubuntu)',
  },
  '0x1002': { name: 'AMD', driver: MESA },
  '0x8086': { name: 'Intel', driver: MESA },
};

/** Dawn takes the loader that is beside Node before the system's. */
export function checkLoader(): Finding {
  const beside = join(dirname(process.execPath), LOADER);
  const loader = existsSync(beside) ? beside : LOADER;
  let cause = '';
  try {
    process.dlopen({ exports: {} }, loader);
  } catch (error) {
    cause = messageOf(error);
  }
  // Node has then loaded it, and found that it is no module of its own.
  if (/did not self-register/.test(cause))
    return { status: 'ok', finding: loader === beside ? beside : `the system's ${LOADER}` };
  const remedy = IS_PACKAGED
    ? 'Install beambench again.'
    : 'Install `libvulkan1` (Debian, Ubuntu, openSUSE), `vulkan-loader` (Fedora, RHEL) or `vulkan-icd-loader` (Arch).';
  return { status: 'failed', finding: cause, remedy };
}

function entriesOf(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

function isOpenToUser(path: string): boolean {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** What keeps a Linux machine's cards from being used. `root` is where /sys and /dev are. */
export function obstacles(root = '/', environment = process.env): string[] {
  const read = (device: string, name: string): string =>
    readFileSync(join(device, name), 'utf8').trim();
  const cards = entriesOf(join(root, 'sys/bus/pci/devices'))
    .filter((device) => read(device, 'class').startsWith('0x03'))
    .flatMap((device) => VENDORS[read(device, 'vendor')] ?? []);
  const closed = entriesOf(join(root, 'dev/dri')).filter(
    (path) => /renderD\d+$/.test(path) && !isOpenToUser(path),
  );
  const variables = DRIVER_VARIABLES.flatMap((name) => {
    const files = environment[name]?.split(delimiter).filter(Boolean) ?? [];
    if (files.length === 0) return [];
    const named = files.map((file) => (existsSync(file) ? file : `${file} (which is not there)`));
    return `${name} hides every driver but ${named.join(', ')}: unset it.`;
  });
  return [
    ...variables,
    ...closed.map((path) => `You may not use ${path}: join its group, usually \`render\`.`),
    ...[...new Set(cards)].map(
      ({ name, driver }) => `This machine has an ${name} card: install ${driver}.`,
    ),
  ];
}

function cardAdvice(): string[] {
  return process.platform === 'linux'
    ? obstacles()
    : ["If this machine has a graphics card, install its maker's latest driver."];
}

export function describeChoice(
  chosen: DeviceInfo,
  devices: readonly DeviceInfo[],
  isAsked = true,
): Finding {
  const card = devices.find(({ software }) => !software);
  if (card && (isAsked || !chosen.software)) return { status: 'ok', finding: chosen.name };
  return {
    status: 'warning',
    finding: `${card ? `${card.name} does not open` : 'no GPU'}, so jobs run in software: as accurately, but slowly`,
    remedy: cardAdvice().join('\n') || undefined,
  };
}

/** `printed` has the drivers' and Dawn's own complaints. */
export function describeNoDevice(cause: string, printed: string, hasLoader: boolean): Finding {
  if (!hasLoader) return { status: 'failed', finding: 'none, for lack of the Vulkan loader' };
  const complaints = printed.split('\n').filter((line) => /^(Error|Warning)\b/.test(line));
  const [finding, ...advice] = cause.split(/(?<=\.) /);
  const remedy = [
    ...(process.platform === 'linux' ? obstacles() : []),
    IS_PACKAGED && process.platform === 'linux'
      ? 'Install beambench again: it brings a software driver.'
      : advice.join(' '),
    ...[...new Set(complaints)].map((line) => `Dawn said: ${line}`),
  ];
  return { status: 'failed', finding, remedy: remedy.filter(Boolean).join('\n') };
}
