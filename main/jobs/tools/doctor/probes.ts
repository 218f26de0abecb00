// What the doctor tries in a process of its own, since any of it may crash or hang. Each probe
// loads only what it tries.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import type { EngineName } from '../../../../gpu/kernels.js';
import { historyFile } from '../../../system/home.js';
import { builtScript } from '../../../system/installation.js';
import type { Finding } from './schema.js';

/** Says what the probe is about to do, which shows that it is alive. */
type Step = (what: string) => void;

const BITSHUFFLE = { id: 32008, options: [0, 2] };

export const PROBES = {
  async dawn(): Promise<void> {
    await import('../../../../gpu/core/adapters.js');
  },

  async sqlite(): Promise<string> {
    const { Database } = await import('../../../history/database.js');
    const [{ version }] = await Database.use(':memory:', (database) =>
      database.query<{ version: string }>('SELECT sqlite_version() AS version'),
    );
    return version;
  },

  /** Opens it as any job would, and gives the number of runs and what that had to say. */
  async history(): Promise<{ runs: number; notices: string[] }> {
    if (!existsSync(historyFile())) return { runs: 0, notices: [] };
    const { HistoryFile } = await import('../../../history/history-file.js');
    const file = new HistoryFile(historyFile());
    const [{ runs }] = await file.use((database) =>
      database.query<{ runs: number }>('SELECT count(*) AS runs FROM runs'),
    );
    return { runs, notices: file.notices };
  },

  /** Compresses and reads back a dataset, and gives the number of filters. */
  async hdf5(_: Step, folder: string): Promise<number> {
    await import('../../../formats/hdf5/library.js');
    const { File } = await import('h5wasm/node');
    const path = join(folder, 'bitshuffle.h5');
    const data = Uint16Array.from({ length: 65536 }, (_, index) => index % 37);
    const written = new File(path, 'w');
    const filter = { compression: BITSHUFFLE.id, compression_opts: BITSHUFFLE.options };
    written.create_dataset({ name: 'data', data, chunks: [data.length], ...filter });
    written.close();
    // HDF5 leaves out a filter that it does not find.
    if (statSync(path).size > data.byteLength) throw new Error('the bitshuffle filter is missing');
    const dataset = new File(path, 'r').get('data');
    const read = dataset && 'value' in dataset ? (dataset.value as Uint16Array) : [];
    if (data.some((value, index) => value !== read[index]))
      throw new Error('a bitshuffle dataset is not read as it was written');
    return readdirSync(builtScript('hdf5-filters')).length;
  },

  async devices(): Promise<DeviceInfo[]> {
    return (await import('../../../device/devices.js')).listDevices();
  },

  async opened(_: Step, device: string | null): Promise<DeviceInfo> {
    return (await (await import('../../../device/devices.js')).openDevice(device ?? undefined))
      .info;
  },

  async engine(
    step: Step,
    engine: EngineName,
    device: string | null,
    triesAll = false,
  ): Promise<Finding> {
    step('opening the device');
    const gpu = await (await import('../../../device/devices.js')).openDevice(device ?? undefined);
    const { ENGINES } = await import('../../../../gpu/kernels.js');
    const { checkKernels } = await import('./self-check.js');
    return checkKernels(gpu, ENGINES[engine], step, triesAll);
  },
};

export type ProbeName = keyof typeof PROBES;

export type ProbeMessage =
  { readonly step: string } | { readonly value: unknown } | { readonly error: string };
