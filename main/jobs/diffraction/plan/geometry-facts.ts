import type { Geometry } from '../../../../gpu/diffraction/geometry.js';
import type { Fact } from '../../../common/fact.js';
import { rough } from './account.js';

const DIGITS = 7;

export function geometryFacts(geometry: Geometry, source: string): Fact[] {
  const { distance, poni1, poni2, pixel1, pixel2, rot1, rot2, rot3, panels } = geometry;
  const list = (values: readonly number[], factor: number, separator: string): string =>
    values.map((value) => rough(factor * value, DIGITS)).join(separator);
  const values = {
    'pixel size': `${list([pixel1, pixel2], 1e6, ' x ')} µm`,
    distance: `${rough(1000 * distance, DIGITS)} mm`,
    'normal incidence': `row ${list([poni1 / pixel1, poni2 / pixel2], 1, ', column ')}`,
    rotations: `${list([rot1, rot2, rot3], 180 / Math.PI, ', ')} degrees`,
    ...(panels && { panels: `${panels.length}, not on one grid` }),
  };
  return Object.entries(values).map(([name, value]) => ({ name, value, origin: 'read', source }));
}
