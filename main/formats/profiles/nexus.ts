import { clamp, MIB } from '../../../gpu/core/numbers.js';
import { viewBytes } from '../../../gpu/core/samples.js';
import { binCount, binMiddles } from '../../../gpu/diffraction/binning.js';
import { RADIAL_UNITS } from '../../../gpu/diffraction/units.js';
import { naming } from '../file-errors.js';
import type { Files } from '../files.js';
import type { Hdf5Item } from '../hdf5/create.js';
import { nexusFile, nexusGroup, nexusProcess } from '../hdf5/nexus.js';
import { OpenFile } from '../open-file.js';
import type { Output } from '../outputs.js';
import type { ProfileInfo, ProfileWriter } from './writer.js';

/** The datasets of an NXdata group, and the parts of a profile that they hold. */
const PARTS = [
  ['intensity', 'intensity'],
  ['intensity_errors', 'sigma'],
  ['count', 'count'],
] as const;

/** With `numbers`, for each of those frames; without, for the sum. */
function dataGroup({ binning }: ProfileInfo, numbers?: readonly number[]): Hdf5Item {
  const { quantity, units } = RADIAL_UNITS[binning.unit];
  const axes = {
    ...(numbers && { frame: { value: Float64Array.from(numbers) } }),
    ...(binning.azimuth.bins > 1 && {
      azimuth: { value: binMiddles(binning.azimuth), attributes: { units: 'degrees' } },
    }),
    radial: {
      value: binMiddles(binning.radial),
      attributes: { units, long_name: `${quantity} (${units})` },
    },
  };
  const shape = Object.values(axes).map(({ value }) => value.length);
  const space: Hdf5Item = { reserve: { shape, type: numbers ? 'float32' : 'float64' } };
  const datasets = Object.fromEntries(PARTS.map(([name]) => [name, space]));
  return nexusGroup(
    'NXdata',
    { ...datasets, ...axes },
    { signal: 'intensity', axes: Object.keys(axes) },
  );
}

/** `/entry/data` has every frame and `/entry/sum` their sum; with `onlySum`, `/entry/data` has it. */
export async function openNexus(
  files: Files,
  output: Output,
  info: ProfileInfo,
  onlySum: boolean,
): Promise<ProfileWriter> {
  const { binning, numbers, record } = info;
  const tree = nexusFile({
    title: { value: `Azimuthal integration of ${record.input[0]}` },
    integration: nexusProcess(record),
    ...(onlySum
      ? { data: dataGroup(info) }
      : { data: dataGroup(info, numbers), sum: dataGroup(info) }),
  });
  const offsets = await files.workers.run('hdf5', 'createHdf5', output.temporary, tree);
  const store = (
    group: string,
    skip: number,
    arrays: readonly ArrayBufferView[],
  ): Promise<void> => {
    const writing = OpenFile.use(output.temporary, 'r+', async (file) => {
      for (const [index, [name]] of PARTS.entries()) {
        await file.write(offsets[`/entry/${group}/${name}`] + skip, viewBytes(arrays[index]));
      }
    });
    return naming('write', output.name, writing);
  };

  const bins = binCount(binning);
  const heldFrames = clamp(Math.floor(MIB / (4 * bins)), 1, numbers.length);
  const held = PARTS.map(() => new Float32Array(heldFrames * bins));
  return {
    async write(place, profile): Promise<void> {
      if (onlySum) return;
      const slot = place % heldFrames;
      PARTS.forEach(([, part], index) => held[index].set(profile[part], slot * bins));
      if (slot < heldFrames - 1 && place < numbers.length - 1) return;
      await store(
        'data',
        4 * (place - slot) * bins,
        held.map((array) => array.subarray(0, (slot + 1) * bins)),
      );
    },
    finish: (sum) =>
      store(
        onlySum ? 'data' : 'sum',
        0,
        PARTS.map(([, part]) => sum[part]),
      ),
  };
}
