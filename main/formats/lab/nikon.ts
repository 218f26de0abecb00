// Nikon's (X-Tek's) scans: an .xtekct file, numbered TIFF files, and perhaps a list of angles.
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../common/errors.js';
import { stemOf } from '../../common/file-names.js';
import { readText } from '../../io/read-text.js';
import type { ReadContext } from '../read-context.js';
import type { ScanParts } from '../scan-parts.js';
import { parseDecimal } from '../text/words.js';
import { fileBeside, numberedImages, ScannerSettings } from './settings.js';
import { seriesParts } from './tiff-series.js';

/** `12: 3.96` in an .ang file, and the number, the angle and the time in _ctdata.txt. */
const ANGLE_LINE =
  /^[ \t]*\d+(?::[ \t]*|[ \t]+)([-+]?[\d.,]+(?:e[-+]?\d+)?)(?:[ \t]+[\d.,]+)?[ \t]*\r?$/gim;

async function listedAngles(
  context: ReadContext,
  path: string,
  names: readonly string[],
  count: number,
): Promise<number[] | undefined> {
  const candidates = [
    ...names.flatMap((name) => [`${name}.ang`, `${name}_ctdata.txt`]),
    '_ctdata.txt',
  ];
  const list = await fileBeside(path, candidates);
  if (list === undefined) return undefined;
  context.addInputs([list]);
  // A header's lines may be numbers too, and its last names the columns.
  const lines = (await readText(list)).replace(/^[^]*angle.*$/im, '').matchAll(ANGLE_LINE);
  const angles = Array.from(lines, ([, angle]) => parseDecimal(angle));
  // The last projection may be taken again at the first one's angle.
  if (angles.length === count || angles.length === count + 1) return angles;
  context.notice(`${list} has ${angles.length} angles for ${count} projections, and is not used.`);
  return undefined;
}

function refuseOtherPaths(settings: ScannerSettings): void {
  const tilt = settings.number('ObjectTilt') ?? 0;
  if (tilt !== 0) {
    throw new InputError(
      `${settings.path} has an ObjectTilt of ${tilt} degrees. Laminography in a cone beam cannot be reconstructed.`,
    );
  }
  const [across, down] = ['X', 'Y'].map((axis) => settings.number(`DetectorPixelSize${axis}`));
  if (across && down && Math.abs(across / down - 1) > 1e-3)
    throw new InputError(
      `${settings.path} has pixels of ${across} x ${down} mm, and they must be square.`,
    );
}

export async function nikonParts(context: ReadContext, path: string): Promise<ScanParts> {
  const settings = await ScannerSettings.read(path, /^XTekCT$/i);
  const [toObject, toDetector, pixel, count] = [
    'SrcToObject',
    'SrcToDetector',
    'DetectorPixelSizeX',
    'Projections',
  ].map((key) => settings.positive(key));
  if (toDetector < toObject)
    throw new InputError(`${path} has a SrcToDetector that is less than its SrcToObject.`);
  refuseOtherPaths(settings);
  const drop = (settings.number('DetectorOffsetY') ?? 0) / pixel;
  if (Math.abs(drop) >= 1) {
    context.notice(
      `${path} moves its detector up or down by ${Math.abs(drop).toFixed(1)} rows, which is not applied. --middle-row gives the source's row.`,
    );
  }

  const names = [settings.text('Name'), basename(stemOf(path))].flatMap((name) => name ?? []);
  let images = await numberedImages(dirname(path), names);
  const inner = settings.text('InputFolderName');
  if (images.size === 0 && inner) images = await numberedImages(join(dirname(path), inner), names);
  const listed = await listedAngles(context, path, names, count);
  const [first = listed?.[0] ?? 0, step = 360 / count] = ['InitialAngle', 'AngularStep'].map(
    (key) => settings.number(key),
  );
  const parts = await seriesParts(context, {
    format: 'Nikon',
    path,
    images,
    firstNumber: 1,
    count,
    // As in CIL, the first projection is at InitialAngle, whatever a list counts from.
    degreesAt: (place) => first + (listed ? listed[place] - listed[0] : place * step),
    openBeam: settings.number('WhiteLevel') || undefined,
    sourceToAxis: toObject,
    axisToDetector: toDetector - toObject,
    pixelAtAxis: (pixel * toObject) / toDetector,
  });
  return { ...parts, tilt: settings.number('ObjectRoll') };
}
