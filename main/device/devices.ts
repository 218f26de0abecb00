import type { Adapter } from '../../gpu/core/adapters.js';
import { describeAdapter, Gpu } from '../../gpu/core/device.js';
import { DEFAULT_LIMITS, type DeviceInfo } from '../../gpu/core/device-info.js';
import { GpuError, InputError, messageOf } from '../common/errors.js';
import { uncover } from './hidden-cards.js';
import { singleOut } from './identical-cards.js';
import { areSameModel } from './same-model.js';
import { softwareDrivers, withDriver } from './software-driver.js';

const ADVICE: Partial<Record<NodeJS.Platform, string>> = {
  win32:
    "Install the latest driver from your card's maker, which brings Direct3D 12 and Vulkan. Over Remote " +
    'Desktop, a group policy may hide the card.',
  darwin:
    'Dawn needs a Mac with Metal, and macOS 15 or later. A virtual machine may have no Metal.',
};
const NO_DEVICE = `No GPU was found, and no software driver to stand in. ${
  ADVICE[process.platform] ??
  "Install your card's driver with its Vulkan support, or a software one: `sudo apt-get install libvulkan1 " +
    'chromium-common` on Debian, `mesa-vulkan-drivers` on Ubuntu and Fedora.'
}`;

/** A Dawn that does not load must not end the device process, where `doctor` has to run. */
const dawn = await import('../../gpu/core/adapters.js').catch((error: unknown) => ({
  listAdapters: (): Promise<Adapter[]> => {
    const cause = messageOf(error).split('\n')[0];
    throw new GpuError(`Dawn does not load: ${cause}. \`beambench doctor\` says how to mend that.`);
  },
}));

async function listAdapters(): Promise<Adapter[]> {
  const { DAWNNODE_BACKEND, BEAMBENCH_LIMITS, BEAMBENCH_DAWN_FEATURES } = process.env;
  // Unless it is told, Dawn lists only Direct3D 12 there.
  const backends =
    process.platform === 'win32' && !DAWNNODE_BACKEND ? ['d3d12', 'vulkan'] : undefined;
  const adapters = await dawn.listAdapters(backends, BEAMBENCH_DAWN_FEATURES);
  if (BEAMBENCH_LIMITS !== 'default') return adapters;
  return adapters.map((adapter) => ({ ...adapter, limits: DEFAULT_LIMITS }));
}

async function firstSoftwareAdapters(): Promise<Adapter[]> {
  for (const manifest of softwareDrivers()) {
    const adapters = (await withDriver(manifest, listAdapters)).filter(({ software }) => software);
    if (adapters.length > 0) return adapters;
  }
  return [];
}

/** The system's adapters. A software one is looked for if none is there, or if `all` are wanted. */
async function findAdapters(all: boolean): Promise<Adapter[]> {
  const adapters = await listAdapters();
  for (const [index, adapter] of all ? adapters.entries() : []) {
    if (adapter.hiddenBy) adapters[index] = await uncover(adapter, listAdapters);
  }
  const isEnough = all ? adapters.some(({ software }) => software) : adapters.length > 0;
  if (!isEnough) adapters.push(...(await firstSoftwareAdapters()));
  if (adapters.length === 0) throw new GpuError(NO_DEVICE);
  return adapters;
}

/** A whole name counts before whole words of one, and those before any part: A400 is not A4000. */
function bestNamed<Listed extends Pick<Adapter, 'name'>>(
  adapters: readonly Listed[],
  words: string,
): Listed | undefined {
  const spaced = (text: string): string => ` ${text.replace(/[^a-z0-9]+/g, ' ').trim()} `;
  const fitting = adapters.filter(({ name }) => name.toLowerCase().includes(words));
  return (
    fitting.find(({ name }) => name.toLowerCase() === words) ??
    fitting.find(({ name }) => spaced(name.toLowerCase()).includes(spaced(words))) ??
    fitting.at(0)
  );
}

/** By its number in the list, a part of its name, or the word `software`; by default the first. */
export function chooseAdapter<Listed extends Pick<Adapter, 'name' | 'software'>>(
  adapters: readonly Listed[],
  wanted: string | undefined,
): Listed {
  const words = wanted?.toLowerCase() ?? '0';
  let chosen = bestNamed(adapters, words);
  if (/^\d$/.test(words)) chosen = adapters.at(Number(words));
  if (words === 'software') chosen = adapters.find(({ software }) => software);
  if (chosen) return chosen;
  const listing = adapters.map(({ name }, index) => `${index} (${name})`).join(', ');
  throw new InputError(`--device ${wanted} matches none of this machine's devices: ${listing}.`);
}

export async function listDevices(): Promise<DeviceInfo[]> {
  return (await findAdapters(true)).map(describeAdapter);
}

/** The first that opens. Windows lists a card for Direct3D 12 even where only its Vulkan works. */
async function openFirst([first, ...others]: readonly Adapter[]): Promise<Gpu> {
  try {
    return await Gpu.open(first);
  } catch (error) {
    const rest = others.filter(({ backend }) => backend !== first.backend);
    if (rest.length === 0) throw error;
    return openFirst(rest);
  }
}

export async function openDevice(wanted?: string): Promise<Gpu> {
  const adapters = await findAdapters(wanted !== undefined);
  if (wanted === undefined) return openFirst(adapters);
  const chosen = chooseAdapter(adapters, wanted);
  const identical = adapters.filter(
    (adapter) => !adapter.software && areSameModel(adapter, chosen),
  );
  if (identical.length < 2 && !chosen.hiddenBy) return Gpu.open(chosen);
  const place = Math.max(identical.indexOf(chosen), 0);
  const card = await singleOut(chosen, place, listAdapters);
  if (!card && chosen.hiddenBy) {
    throw new InputError(
      `Device ${wanted} (${chosen.name}) is out of reach: Dawn chooses by a part of the name, and ` +
        `opens ${chosen.hiddenBy} instead. Use that one, or hide it from Vulkan.`,
    );
  }
  if (card || place === 0) return Gpu.open(card ?? chosen);
  throw new InputError(
    `Device ${wanted} is one of ${identical.length} identical cards (${chosen.name}), and only the ` +
      "first can be reached without Linux and Mesa's device-select layer. Install a recent " +
      '`mesa-vulkan-drivers`: that of Mesa 25 will do, and that of Mesa 22 will not.',
  );
}
