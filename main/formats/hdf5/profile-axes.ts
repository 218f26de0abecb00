import type { Mesh } from '../frame-file.js';
import { readList } from '../lists.js';
import type { ReadContext } from '../read-context.js';

/** The axes of a NeXus file of profiles. One of a sum has no frames, and only a cake has azimuths. */
export interface ProfileAxes {
  /** The radial quantity and its unit, as the file has them. */
  readonly label: string;
  readonly radial: readonly number[];
  readonly azimuth?: readonly number[];
  readonly frames?: readonly number[];
  readonly mesh?: Mesh;
}

export async function readProfileAxes(context: ReadContext, file: string): Promise<ProfileAxes> {
  const list = async (name: string): Promise<readonly number[]> =>
    (await readList(context, `${file}::/entry/data/${name}`)).values;
  const { label = '', mesh } = await context.files.workers.run('hdf5', 'classify', file);
  return {
    label,
    mesh,
    radial: await list('radial'),
    azimuth: await list('azimuth').catch(() => undefined),
    frames: await list('frame').catch(() => undefined),
  };
}
