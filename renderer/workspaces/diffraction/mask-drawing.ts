// Brings what is drawn into the document's mask. Each state of that is a file, so undo has only to
// name the one before, and a run can be repeated.
import type { Request } from '../../../main/bridge/requests.js';
import { maskOf, runsOf } from '../../../main/common/mask-runs.js';
import { call } from '../../bridge.js';
import { change } from '../../forms/values.js';
import type { Size } from '../../widgets/hooks.js';
import type { Paint } from './mask-shapes.js';
import { detectorOptions } from './previews.js';
import { documents, params } from './state.js';

let drawing: Promise<unknown> = Promise.resolve();

export function maskRequest(mask: Uint8Array, { width, height }: Size): Request<'writeMask'> {
  return { width, height, runs: runsOf(mask) };
}

/** It starts from the mask that the form names, and starts again if that changes meanwhile. */
async function apply(id: number, size: Size, paint: Paint, value: number): Promise<void> {
  const present = (): string => JSON.stringify(detectorOptions(documents.readerFor(id)(params)));
  const before = present();
  const { maskRuns } = await call('detector', {
    params: detectorOptions(documents.readerFor(id)(params)),
  });
  const mask = maskOf(maskRuns, size);
  paint(mask, value);
  const { path } = await call('writeMask', maskRequest(mask, size));
  if (present() !== before) return apply(id, size, paint, value);
  documents.within(id, () => change(params, { mask: path, flipMask: undefined }));
}

/** Strokes take their turns, however quickly they come. */
export function drawOnMask(size: Size, paint: Paint, erases: boolean): Promise<void> {
  const id = documents.front.value;
  documents.touch();
  const done = drawing.then(() => apply(id, size, paint, Number(!erases)));
  drawing = done.catch(() => undefined);
  return done;
}

export function masksDrawn(): Promise<unknown> {
  return drawing;
}
