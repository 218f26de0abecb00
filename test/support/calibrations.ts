import { angleError, calibrantCase, calibrantFrame, placed } from './calibrant-frames.js';
import { newPath, writeTiff } from './files.js';
import { queue, refusal, succeed } from './jobs.js';

export const PLAIN = {
  name: 'CeO2',
  shape: { height: 400, width: 440 },
  geometry: placed({ beam: [190.3, 215.6], range: 520, tilt: 0.1, towards: 1, wavelength: 0.5 }),
  width: 0.9,
  peak: 2000,
  background: 10,
};
export const calibrate = (params) =>
  succeed('calibrate', { out: newPath('found.poni'), ...params });
export const refused = (params) => refusal(params, 'calibrate', 'found.poni');

/** The options that calibrate a simulated frame without a hint. */
export function calibrationOf(own) {
  const { shape, name, geometry } = own;
  return {
    input: writeTiff(newPath('calibrant.tif'), calibrantFrame(own), [1, shape.height, shape.width]),
    calibrant: name,
    wavelength: 1e10 * geometry.wavelength,
    pixelSize: 1e6 * geometry.pixel1,
  };
}

export function errorOf({ geometry }, own) {
  return angleError({ ...own.geometry, ...geometry }, own.geometry, own.shape);
}

/** In pixels; NaN if the job has refused. */
export async function calibrateSeed(seed) {
  const own = calibrantCase(seed);
  const { result, notices } = await queue.submit('calibrate', {
    ...calibrationOf(own),
    out: newPath('found.poni'),
  }).outcome;
  return {
    seed,
    kind: own.kind,
    error: result ? errorOf(result, own) : NaN,
    precision: result?.precision,
    notices,
  };
}
