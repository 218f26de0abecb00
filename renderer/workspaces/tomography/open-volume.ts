// A volume of any size is never loaded: the page has a reduced level, and asks for slices.
import type { StackInfo, Vector } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { clamp } from '../../../main/common/numbers.js';
import { call } from '../../bridge.js';
import { useContrast } from '../../widgets/contrast.js';
import { useLoad } from '../../widgets/hooks.js';
import { sidesOf, type OpenVolume } from './slices.js';

const LEVEL_SIDE = 256;

/** The cursor is kept inside the volume, and is at first in its middle. `name` keeps the window. */
export function useVolume(
  name: string,
  source: Source,
  info: StackInfo,
  place: Vector | undefined,
  onMove: (cursor: Vector) => void,
): OpenVolume {
  const sides = sidesOf(info);
  const inside = (along: (axis: number) => number | undefined): Vector => {
    const [x, y, z] = sides.map((side, axis) => clamp(along(axis) ?? side >> 1, 0, side - 1));
    return [x, y, z];
  };
  const cursor = inside((axis) => place?.[axis]);
  const level = useLoad(source, () => call('level', { source, side: LEVEL_SIDE }));
  const contrast = useContrast(name, level.value?.values, { map: 'grey', isLog: false });
  const moveCursor: OpenVolume['moveCursor'] = (changes) =>
    onMove(inside((axis) => changes[axis] ?? cursor[axis]));
  return { source, info, sides, level, contrast, cursor, moveCursor };
}
