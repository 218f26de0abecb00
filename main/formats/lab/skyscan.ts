// Bruker SkyScan's scans: a .log file, and numbered TIFF files.
import { basename, dirname } from 'node:path';
import { InputError } from '../../common/errors.js';
import { stemOf } from '../../common/file-names.js';
import type { ReadContext } from '../read-context.js';
import type { ScanParts } from '../scan-parts.js';
import { numberedImages, ScannerSettings } from './settings.js';
import { seriesParts } from './tiff-series.js';

export function readSkyScanLog(path: string): Promise<ScannerSettings> {
  return ScannerSettings.read(path, /^Acquisition$/i);
}

export function isSkyScanLog(settings: ScannerSettings): boolean {
  return settings.text('Object to Source (mm)') !== undefined;
}

export async function skyScanParts(context: ReadContext, path: string): Promise<ScanParts> {
  const settings = await readSkyScanLog(path);
  if (!isSkyScanLog(settings))
    throw new InputError(
      `${path} is no SkyScan log: its [Acquisition] has no "Object to Source (mm)".`,
    );
  const trajectory = settings.text('Scanning Trajectory') ?? 'round';
  if (!/^round/i.test(trajectory))
    throw new InputError(
      `${path} is of a ${trajectory.slice(0, 40)} scan, and only round ones can be reconstructed.`,
    );
  const [toObject, microns, count] = [
    'Object to Source (mm)',
    'Image Pixel Size (um)',
    'Number of Files',
  ].map((key) => settings.positive(key));
  const step = settings.number('Rotation Step (deg)');
  if (!step) throw new InputError(`${path} has no Rotation Step (deg).`);
  const toCamera = settings.number('Camera to Source (mm)');
  const prefixes = [settings.text('Filename Prefix'), basename(stemOf(path))];
  const parts = await seriesParts(context, {
    format: 'SkyScan',
    path,
    images: await numberedImages(dirname(path), prefixes),
    firstNumber: 1,
    count,
    degreesAt: (place) => place * step,
    openBeam: settings.number('Reference Intensity') || undefined,
    sourceToAxis: toObject,
    axisToDetector: toCamera && toCamera - toObject,
    pixelAtAxis: microns / 1000,
  });
  // Its lines are counted from the bottom.
  const line = settings.number('Optical Axis (line)');
  const lastRow = (parts.projections?.height ?? 0) - 1;
  const middleRow = line && line < lastRow ? lastRow - line : undefined;
  return { ...parts, middleRow, tilt: settings.number('Image Rotation') };
}
