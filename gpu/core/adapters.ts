import { create, globals } from 'webgpu';
import { messageOf } from '../../main/common/errors.js';
import type { Limits } from './device-info.js';

// Dawn's classes and flag tables (GPUBufferUsage and the like) are globals in a browser.
Object.assign(globalThis, globals);

const DISABLED_TOGGLES = [
  // Rounds timestamps to 0.1 ms, a defence that only web pages need.
  'timestamp_quantization',
  // Leaves the clearing of workgroup memory to the driver; SwiftShader then compiles for seconds.
  'use_vulkan_zero_initialize_workgroup_memory_extension',
];

const SOFTWARE_NAMES = /swiftshader|llvmpipe|lavapipe|basic render/i;

export interface Adapter {
  readonly name: string;
  readonly backend: string;
  readonly software: boolean;
  /** Its place on the PCI bus, if it had to be told from identical cards. */
  readonly address?: string;
  /** Set if Dawn has given the handle of this other adapter, whose name contains the one asked for. */
  readonly hiddenBy?: string;
  /** Lower ones than its own, if it is to be held to those. */
  readonly limits?: Limits;
  readonly handle: GPUAdapter;
  /** Dawn shuts down when this is collected, so it lives as long as the adapter. */
  readonly instance: GPU;
}

interface Listed {
  readonly name: string;
  readonly backend: string;
}

/** Dawn has no call that lists adapters, but names those of one back end when asked for an unknown one. */
async function listNames(flags: readonly string[]): Promise<Listed[]> {
  try {
    await create([...flags, 'adapter=(list)']).requestAdapter({
      powerPreference: 'high-performance',
    });
    return [];
  } catch (error) {
    const rows = messageOf(error).matchAll(/backend: '([^']+)', name: '(.+)'/g);
    return [...rows].map(([, backend, name]) => ({ backend, name }));
  }
}

/** A handle has its device's name in small letters, and with hyphens for all punctuation. */
function isHandleOf(handle: GPUAdapter, name: string): boolean {
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, '');
  return letters(handle.info.device) === letters(name);
}

/** Dawn takes the first adapter whose name contains the one asked for: an A4000 for an A400. */
async function request(
  { name, backend }: Listed,
  all: readonly Listed[],
  features: string | undefined,
): Promise<Adapter | undefined> {
  const toggles = `disable-dawn-features=${DISABLED_TOGGLES.join(',')}`;
  const instance = create([
    toggles,
    ...(features ? [`enable-dawn-features=${features}`] : []),
    `backend=${backend}`,
    `adapter=${name}`,
  ]);
  const handle = await instance.requestAdapter({ powerPreference: 'high-performance' });
  if (handle === null) return undefined;
  const software = handle.info.isFallbackAdapter || SOFTWARE_NAMES.test(name);
  const hiddenBy = isHandleOf(handle, name)
    ? undefined
    : all.find((other) => other.name !== name && other.name.includes(name))?.name;
  return { name, backend, software, hiddenBy, handle, instance };
}

/**
 * The adapters that the current drivers offer: discrete, then integrated, then software. By default
 * of the back end that Dawn chooses. `features` are toggles of Dawn's to turn on, with commas.
 */
export async function listAdapters(
  backends?: readonly string[],
  features?: string,
): Promise<Adapter[]> {
  const adapters: Adapter[] = [];
  for (const flags of backends?.map((name) => [`backend=${name}`]) ?? [[]]) {
    const all = await listNames(flags);
    for (const listed of all.filter(({ backend }) => backend !== 'null')) {
      const adapter = await request(listed, all, features);
      if (adapter) adapters.push(adapter);
    }
  }
  return adapters.sort((a, b) => Number(a.software) - Number(b.software));
}
