import type { Mesh } from '../frame-file.js';
import { reading } from './library.js';
import { Hdf5Node, walk } from './node.js';
import { quantityOf } from './raw-values.js';
import { keyedGroupsAmong } from './scan-layout.js';

export interface Hdf5Contents {
  readonly kind: 'scan' | 'volume' | 'frames' | 'profiles';
  readonly voxelMicrons?: number;
  /** Of profiles: their radial axis's name and unit. */
  readonly label?: string;
  readonly mesh?: Mesh;
}

function meshIn(group: Hdf5Node | undefined): Mesh | undefined {
  const axes = group
    ?.attribute('axes')
    ?.split(':')
    .map((name) => ({ name, values: [], ...quantityOf(group.findIfSound(name)) }));
  return axes && [axes[0], axes[1]];
}

/** What a file is for. One that says nothing else is taken to be a detector's. */
export function classify(file: string): Hdf5Contents {
  return reading(file, () => {
    const root = Hdf5Node.root(file);
    const label = root.findIfSound('entry/data/radial')?.attribute('long_name');
    if (label) return { kind: 'profiles', label, mesh: meshIn(root.findIfSound('entry/mesh')) };
    if (root.findIfSound('exchange/data')) return { kind: 'scan' };
    for (const node of walk(root)) {
      const definition = node.findIfSound('definition')?.text();
      if (definition === 'NXtomo' || keyedGroupsAmong([node]).length > 0) return { kind: 'scan' };
      if (definition !== 'NXtomoproc') continue;
      const size = node.findIfSound('data/data')?.attribute('voxel_size_um');
      return { kind: 'volume', voxelMicrons: size === undefined ? undefined : Number(size) };
    }
    return { kind: 'frames' };
  });
}

/** Undefined if the file has no text there. */
export function readString(file: string, path: string): string | undefined {
  return reading(file, () => Hdf5Node.root(file).findIfSound(path)?.text());
}
