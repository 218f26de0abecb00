// Shapes drawn over the mask of a frame, with undo.
import type { Request } from '../../../main/bridge/requests.js';
import { runsOf } from '../../../main/common/mask-runs.js';
import { call } from '../../bridge.js';
import { change } from '../../forms/values.js';
import type { Params } from '../../state.js';
import type { Size } from '../../widgets/hooks.js';
import type { Point } from '../../widgets/paint-image.js';
import { maskHistory, params } from './state.js';

export type Tool = 'move' | 'rectangle' | 'circle' | 'line';

export const LINE_WIDTH = 6;

export interface Shape {
  readonly tool: Tool;
  readonly from: Point;
  readonly to: Point;
}

function covers({ tool, from, to }: Shape, x: number, y: number): boolean {
  const [across, down] = [to.x - from.x, to.y - from.y];
  if (tool === 'circle') return Math.hypot(x - from.x, y - from.y) <= Math.hypot(across, down);
  if (tool === 'rectangle') return (x - from.x) * (x - to.x) <= 0 && (y - from.y) * (y - to.y) <= 0;
  const along = ((x - from.x) * across + (y - from.y) * down) / (across ** 2 + down ** 2);
  return (
    along >= 0 &&
    along <= 1 &&
    Math.hypot(x - from.x - along * across, y - from.y - along * down) <= LINE_WIDTH / 2
  );
}

export function withShape(
  mask: Uint8Array,
  { width, height }: Size,
  shape: Shape,
  value: number,
): Uint8Array {
  const drawn = mask.slice();
  const { from, to } = shape;
  const reach = Math.hypot(to.x - from.x, to.y - from.y) + LINE_WIDTH;
  for (
    let row = Math.max(Math.floor(from.y - reach), 0);
    row < Math.min(from.y + reach, height);
    row++
  ) {
    for (
      let column = Math.max(Math.floor(from.x - reach), 0);
      column < Math.min(from.x + reach, width);
      column++
    ) {
      if (covers(shape, column + 0.5, row + 0.5)) drawn[row * width + column] = value;
    }
  }
  return drawn;
}

export function maskRequest(mask: Uint8Array, { width, height }: Size): Request<'writeMask'> {
  return { width, height, runs: runsOf(mask) };
}

function currentMask(): Params {
  return { mask: params.value.mask, flipMask: params.value.flipMask };
}

export async function commitMask(mask: Uint8Array, size: Size): Promise<void> {
  const { path } = await call('writeMask', maskRequest(mask, size));
  maskHistory.value = { past: [...maskHistory.value.past, currentMask()], future: [] };
  change(params, { mask: path, flipMask: undefined });
}

export function undo(): void {
  const { past, future } = maskHistory.value;
  if (past.length === 0) return;
  maskHistory.value = { past: past.slice(0, -1), future: [currentMask(), ...future] };
  change(params, past[past.length - 1]);
}

export function redo(): void {
  const { past, future } = maskHistory.value;
  if (future.length === 0) return;
  maskHistory.value = { past: [...past, currentMask()], future: future.slice(1) };
  change(params, future[0]);
}
