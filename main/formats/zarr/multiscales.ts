// OME-NGFF 0.1 to 0.5: the levels of a group, with their axes and the sizes of their voxels.
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../common/errors.js';
import type { Dimension } from './dimensions.js';
import { parseMetadata, type JsonObject, type ZarrNode } from './node.js';

/** Before 0.3, every image had these. */
const FIRST_AXES = ['t', 'c', 'z', 'y', 'x'];

const axis = z.union([
  z.string().transform((name) => ({ name })),
  z.object({ name: z.string(), type: z.string().nullish(), unit: z.string().nullish() }),
]);
const transformations = z
  .array(z.object({ type: z.string(), scale: z.array(z.number()).optional() }))
  .nullish();
const multiscale = z.object({
  axes: z.array(axis).optional(),
  coordinateSystems: z.unknown().optional(),
  coordinateTransformations: transformations,
  datasets: z
    .array(z.object({ path: z.string(), coordinateTransformations: transformations }))
    .min(1),
});
const schema = z.object({ multiscales: z.array(multiscale).min(1) });

export interface OmeAxis extends Dimension {
  readonly unit?: string | null;
}

export interface OmeLevel {
  readonly folder: string;
  /** The size of a voxel along each axis, if it is stated. */
  readonly scale?: readonly number[];
}

export interface Multiscale {
  readonly axes: readonly OmeAxis[];
  /** The finest first. */
  readonly levels: readonly OmeLevel[];
}

function scaleIn(list: z.output<typeof transformations>): number[] | undefined {
  return list?.find(({ type }) => type === 'scale')?.scale;
}

/** A group's first image, if it has any. */
export function multiscaleOf({ folder, attributes, files }: ZarrNode): Multiscale | undefined {
  const ome = (attributes.ome ?? attributes) as JsonObject;
  if (ome.multiscales === undefined) return undefined;
  const [image] = parseMetadata(schema, ome, files[0]).multiscales;
  if (image.axes === undefined && image.coordinateSystems !== undefined) {
    throw new InputError(`${folder} is OME-Zarr of a version after 0.5, the latest that is read.`);
  }
  const axes = image.axes ?? FIRST_AXES.map((name) => ({ name }));
  const common = scaleIn(image.coordinateTransformations);
  const levels = image.datasets.map(({ path, coordinateTransformations }): OmeLevel => {
    const own = scaleIn(coordinateTransformations);
    if ([own, common].some((scale) => scale && scale.length !== axes.length)) {
      throw new InputError(`${files[0]} is damaged: a scale does not fit its axes.`);
    }
    const scale = own?.map((step, at) => step * (common?.[at] ?? 1));
    return { folder: join(folder, path), scale };
  });
  return { axes, levels };
}
