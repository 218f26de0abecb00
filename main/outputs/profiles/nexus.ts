import { constants } from 'node:fs';
import { binCount } from '../../../gpu/diffraction/binning.js';
import { clamp, MIB } from '../../common/numbers.js';
import { viewBytes } from '../../common/samples.js';
import type { Files } from '../../formats/files.js';
import type { Hdf5Item } from '../../formats/hdf5/create.js';
import { nexusFile, nexusGroup, nexusProcess } from '../../formats/hdf5/nexus.js';
import { OpenFile } from '../../io/open-file.js';
import { naming } from '../../system/file-errors.js';
import { blockChecksum, readBlockChecksum } from '../../io/checksums.js';
import { requireSpace } from '../free-space.js';
import { createHdf5Output, structureChecksum } from '../hdf5.js';
import type { Output } from '../output.js';
import type { PartKeeper } from '../part-keeper.js';
import { layoutOf, namedAxes } from './axes.js';
import type { ProfileInfo, ProfileWriter } from './writer.js';

/** The datasets of an NXdata group, and the fields of a profile that they hold. */
const FIELDS = [
  ['intensity', 'intensity'],
  ['intensity_errors', 'sigma'],
  ['count', 'count'],
] as const;

function dataGroup(info: ProfileInfo, isSum: boolean): Hdf5Item {
  const { shape, axes, coordinates } = layoutOf(info, isSum);
  const space: Hdf5Item = { reserve: { shape, type: isSum ? 'float64' : 'float32' } };
  const datasets = coordinates.map(({ name, values, along, attributes }): [string, Hdf5Item] => [
    name,
    { value: values, shape: along.map((axis) => shape[axis]), attributes },
  ]);
  const others = coordinates.filter(({ name }) => !axes.includes(name));
  return nexusGroup(
    'NXdata',
    {
      ...Object.fromEntries(FIELDS.map(([name]) => [name, space])),
      ...Object.fromEntries(datasets),
    },
    {
      signal: 'intensity',
      axes: [...axes],
      ...Object.fromEntries(
        others.map(({ name, along }) => [`${name}_indices`, Int32Array.from(along)]),
      ),
    },
  );
}

/** Where the frames came from: their files, and the whole of a map's axes. */
function originGroups({ sources, mesh }: ProfileInfo): Record<string, Hdf5Item> {
  const axes = mesh ? namedAxes(mesh) : [];
  const members = axes.map(({ name, values, units }): [string, Hdf5Item] => [
    name,
    { value: Float64Array.from(values), attributes: units === undefined ? undefined : { units } },
  ]);
  return {
    ...(sources && {
      sources: nexusGroup('NXcollection', {
        file: { value: sources.map(({ file }) => file) },
        first_frame: { value: Int32Array.from(sources, ({ first }) => first) },
        frames: { value: Int32Array.from(sources, ({ frames }) => frames) },
      }),
    }),
    ...(mesh && {
      mesh: nexusGroup('NXcollection', Object.fromEntries(members), {
        axes: axes.map(({ name }) => name),
      }),
    }),
  };
}

/** `/entry/data` has every frame and `/entry/sum` their sum; with `onlySum`, `/entry/data` has it. */
export async function openNexus(
  files: Files,
  parts: PartKeeper,
  output: Output,
  info: ProfileInfo,
  onlySum: boolean,
): Promise<ProfileWriter> {
  const { binning, numbers, record } = info;
  const tree = nexusFile({
    title: { value: `Azimuthal integration of ${record.input[0]}` },
    integration: nexusProcess(record),
    data: dataGroup(info, onlySum),
    ...(!onlySum && { sum: dataGroup(info, true) }),
    ...originGroups(info),
  });
  const bins = binCount(binning);
  await requireSpace(output, FIELDS.length * bins * (8 + (onlySum ? 0 : 4 * numbers.length)));
  const offsets = await parts.layOut(
    'profile offsets',
    () => createHdf5Output(files, output, tree),
    (reserved) => structureChecksum(output, tree, reserved),
  );
  const readFrame = (place: number): Promise<number> => {
    const blocks = FIELDS.map(([name]) => {
      const start = offsets[`/entry/data/${name}`] + 4 * place * bins;
      return { start, end: start + 4 * bins };
    });
    return readBlockChecksum(output.temporary, blocks, place);
  };
  const noteWritten = onlySum ? undefined : parts.track({ read: readFrame });
  const store = (
    group: string,
    skip: number,
    arrays: readonly ArrayBufferView[],
  ): Promise<void> => {
    const writing = OpenFile.use(output.temporary, constants.O_WRONLY, async (file) => {
      for (const [index, [name]] of FIELDS.entries()) {
        await file.write(offsets[`/entry/${group}/${name}`] + skip, viewBytes(arrays[index]));
      }
    });
    return naming('write', output.name, writing);
  };

  const room = clamp(Math.floor(MIB / (4 * bins)), 1, numbers.length);
  // One set is filled while the other is written.
  let [arrays, spare] = [0, 1].map(() => FIELDS.map(() => new Float32Array(room * bins)));
  let storing = Promise.resolve();
  const held = { first: 0, frames: 0 };
  const beginStoring = async (): Promise<void> => {
    await storing;
    if (held.frames === 0) return;
    const filled = arrays.map((array) => array.subarray(0, held.frames * bins));
    storing = store('data', 4 * held.first * bins, filled);
    // The next frame, or the flush, reports a failure.
    storing.catch(() => undefined);
    [arrays, spare] = [spare, arrays];
    held.frames = 0;
  };
  const flush = async (): Promise<void> => {
    await beginStoring();
    await storing;
  };
  return {
    async write(place, profile): Promise<void> {
      if (onlySum) return;
      if (held.frames === room || place !== held.first + held.frames) await beginStoring();
      if (held.frames === 0) held.first = place;
      let checksum = place;
      FIELDS.forEach(([, field], index) => {
        const values = arrays[index].subarray(held.frames * bins, (held.frames + 1) * bins);
        values.set(profile[field]);
        checksum = blockChecksum(viewBytes(values), checksum);
      });
      noteWritten?.(place, checksum);
      held.frames++;
    },
    flush,
    finish: (sum) =>
      store(
        onlySum ? 'data' : 'sum',
        0,
        FIELDS.map(([, field]) => sum[field]),
      ),
  };
}
