import type { Picture, StackInfo } from '../../main/bridge/replies.js';
import type { Source } from '../../main/bridge/requests.js';
import { call } from '../bridge.js';
import type { PixelSize } from './paint-image.js';

/** With `side`, a volume that has levels gives a reduced plane of at most so many pixels a side. */
export function readPlane(
  source: Source,
  axis: 0 | 1 | 2,
  index: number,
  view: string,
  side?: number,
): Promise<Picture> {
  return call('plane', { source, axis, index, view, side });
}

export function pixelOf(info: Pick<StackInfo, 'pixelMicrons'> | undefined): PixelSize | undefined {
  return info?.pixelMicrons ? { size: info.pixelMicrons, unit: 'µm' } : undefined;
}
