// Finds the image that a Zarr folder stands for: a plain array, or the levels of an OME group.
import { readdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../common/errors.js';
import { naturalOrder } from '../../io/folder.js';
import { naming } from '../../system/file-errors.js';
import { NO_AXES, spacingOf, type Axes, type Spacing } from '../axes.js';
import { zarrArray, type ZarrArray } from './array.js';
import { multiscaleOf, type Multiscale } from './multiscales.js';
import { isNode, ownAttributesOf, readNode, type ZarrNode } from './node.js';

/** Groups that accompany an image. */
const NO_IMAGES = ['OME', 'labels'];
const CHILDREN_NAMED = 8;
/** How far above a level its group is looked for, and how far below a folder its only image. */
const MOST_STEPS = 3;

/** An OME group, and which of its levels is meant. */
interface Pyramid {
  readonly group: ZarrNode;
  readonly multiscale: Multiscale;
  readonly level: number;
}

export interface ZarrImage {
  readonly array: ZarrArray;
  readonly axes: Axes;
  /** The metadata that were read. */
  readonly files: readonly string[];
  readonly isOwn: boolean;
  readonly pyramid?: Pyramid;
}

async function imageIn(pyramid: Pyramid): Promise<ZarrImage> {
  const { group, multiscale, level } = pyramid;
  const { folder, scale } = multiscale.levels[level];
  const node = await readNode(folder);
  const isOwn = ownAttributesOf(group) !== undefined;
  const array = zarrArray(node, multiscale.axes, isOwn);
  const spacing = (axis: number | undefined): Spacing | undefined => {
    if (axis === undefined || !scale) return undefined;
    return spacingOf(scale[axis], multiscale.axes[axis].unit ?? undefined, 'the OME scale');
  };
  const [frames, rows, columns] = array.order.map(spacing);
  const files = [...group.files, ...node.files];
  const depth = array.isTimeSeries ? undefined : frames;
  return { array, axes: [depth, rows, columns], files, isOwn, pyramid };
}

/** A level that is named by itself still has the axes and the scale that its group gives it. */
async function pyramidAround(folder: string): Promise<Pyramid | undefined> {
  const own = resolve(folder);
  let parent = dirname(own);
  for (let step = 0; step < MOST_STEPS && isNode(parent); step++, parent = dirname(parent)) {
    const group = await readNode(parent);
    const multiscale = multiscaleOf(group);
    const level = multiscale?.levels.findIndex((other) => resolve(other.folder) === own) ?? -1;
    if (multiscale && level >= 0) return { group, multiscale, level };
  }
  return undefined;
}

async function onlyChildOf(folder: string): Promise<string> {
  const names = await naming('read', folder, readdir(folder));
  const children = names
    .filter((name) => !NO_IMAGES.includes(name) && isNode(join(folder, name)))
    .sort(naturalOrder);
  if (children.length === 1) return join(folder, children[0]);
  if (children.length === 0) throw new InputError(`${folder} is a Zarr group without an array.`);
  const more = children.length > CHILDREN_NAMED ? ' and more' : '';
  throw new InputError(
    `${folder} is a Zarr group of ${children.slice(0, CHILDREN_NAMED).join(', ')}${more}. ` +
      `Name one, as in ${join(folder, children[0])}.`,
  );
}

export async function openImage(folder: string, stepsLeft = MOST_STEPS): Promise<ZarrImage> {
  const node = await readNode(folder);
  if (node.isArray) {
    const pyramid = await pyramidAround(folder);
    if (pyramid) return imageIn(pyramid);
    const array = zarrArray(node, undefined, false);
    return { array, axes: NO_AXES, files: node.files, isOwn: false };
  }
  const multiscale = multiscaleOf(node);
  if (multiscale) return imageIn({ group: node, multiscale, level: 0 });
  if (stepsLeft === 0) throw new InputError(`${folder} is a Zarr group. Name an array in it.`);
  return openImage(await onlyChildOf(folder), stepsLeft - 1);
}

/** The levels below an image, the finest first. */
export async function reducedLevelsOf({ pyramid }: ZarrImage): Promise<ZarrArray[]> {
  if (!pyramid) return [];
  const arrays: ZarrArray[] = [];
  for (let level = pyramid.level + 1; level < pyramid.multiscale.levels.length; level++) {
    arrays.push((await imageIn({ ...pyramid, level })).array);
  }
  return arrays;
}
