import { create, globals } from 'webgpu';
import { messageOf } from './errors.js';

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
  readonly handle: GPUAdapter;
  /** Dawn shuts down when this is collected, so it lives as long as the adapter. */
  readonly instance: GPU;
}

interface Listed {
  readonly name: string;
  readonly backend: string;
}

/** Dawn has no call that lists adapters, but names them all when asked for an unknown one. */
async function listNames(): Promise<Listed[]> {
  try {
    await create(['adapter=(list)']).requestAdapter({ powerPreference: 'high-performance' });
    return [];
  } catch (error) {
    const rows = messageOf(error).matchAll(/backend: '([^']+)', name: '(.+)'/g);
    return [...rows].map(([, backend, name]) => ({ backend, name }));
  }
}

async function request({ name, backend }: Listed): Promise<Adapter | undefined> {
  const toggles = `disable-dawn-features=${DISABLED_TOGGLES.join(',')}`;
  const instance = create([toggles, `backend=${backend}`, `adapter=${name}`]);
  const handle = await instance.requestAdapter({ powerPreference: 'high-performance' });
  if (handle === null) return undefined;
  const software = handle.info.isFallbackAdapter || SOFTWARE_NAMES.test(name);
  return { name, backend, software, handle, instance };
}

/** The adapters that the current drivers offer: discrete, then integrated, then software. */
export async function listAdapters(): Promise<Adapter[]> {
  const adapters: Adapter[] = [];
  for (const listed of await listNames()) {
    if (listed.backend === 'null') continue;
    const adapter = await request(listed);
    if (adapter) adapters.push(adapter);
  }
  return adapters.sort((a, b) => Number(a.software) - Number(b.software));
}
