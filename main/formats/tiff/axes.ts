// The size of a TIFF file's pixels, as OME, ImageJ or the bare tags give it.
import type { HeaderReader } from '../../io/header-reader.js';
import { firstKnown, NO_AXES, spacingOf, type Axes, type Spacing } from '../axes.js';
import { readFirstDirectory, type Directory } from './directories.js';

const CENTIMETRE = 3;
/** What programs write for a screen or a printer, in pixels an inch. */
const DISPLAY_RESOLUTIONS = [72, 96, 150, 300, 600];

/** The attributes of each image's `Pixels` element. */
async function omePixels(xml: string): Promise<Record<string, string | undefined>[]> {
  const { default: sax } = await import('sax');
  const parser = sax.parser(true);
  const pixels: Record<string, string>[] = [];
  parser.onopentag = ({ name, attributes }): void => {
    if (/(^|:)Pixels$/.test(name)) pixels.push(attributes as Record<string, string>);
  };
  // A fault elsewhere in the metadata takes nothing from these attributes.
  parser.onerror = (): void => void parser.resume();
  parser.write(xml);
  return pixels;
}

async function omeAxes(xml: string): Promise<Axes> {
  const [pixels = {}, ...others] = await omePixels(xml);
  const along = (axis: string): Spacing | undefined => {
    const name = `PhysicalSize${axis}`;
    const differs = (key: string): boolean => others.some((other) => other[key] !== pixels[key]);
    if (differs(name) || differs(`${name}Unit`)) return undefined;
    return spacingOf(Number(pixels[name]), pixels[`${name}Unit`] ?? 'µm', `OME's ${name}`);
  };
  // With several images, channels or times, the next page is not the next slice.
  const isOnlyZ =
    others.length === 0 && Number(pixels.SizeC ?? 1) * Number(pixels.SizeT ?? 1) === 1;
  return [isOnlyZ ? along('Z') : undefined, along('Y'), along('X')];
}

/** Its lines are `key=value`, with Java's escapes for what is not ASCII. */
function imageJEntries(description: string): Map<string, string> {
  const unescaped = description.replace(/\\u([0-9a-f]{4})/gi, (_, code: string) =>
    String.fromCharCode(parseInt(code, 16)),
  );
  const lines = [...unescaped.matchAll(/^(\w+)=(.*)$/gm)];
  return new Map(lines.map(([, key, value]) => [key, value.trim()]));
}

function imageJAxes(description: string, { xResolution, yResolution }: Directory): Axes {
  const entries = imageJEntries(description);
  const count = (key: string): number => Number(entries.get(key) ?? 1);
  const unitOf = (axis: string): string | undefined =>
    entries.get(`${axis}unit`) ?? entries.get('unit');
  // The slices of a sweep of centres have labels, and are all at one height.
  const isOnlyZ = count('channels') * count('frames') === 1 && !entries.has('labels');
  const stated = spacingOf(Number(entries.get('spacing')), unitOf('z'), "ImageJ's spacing");
  const usual = spacingOf(1, unitOf('z'), 'ImageJ leaves out a spacing of 1');
  const depth =
    stated ?? (usual && count('slices') > 1 ? { ...usual, isDefault: true } : undefined);
  return [
    isOnlyZ ? depth : undefined,
    spacingOf(1 / (yResolution?.[0] ?? NaN), unitOf('y'), "YResolution, in ImageJ's unit"),
    spacingOf(1 / (xResolution?.[0] ?? NaN), unitOf('x'), "XResolution, in ImageJ's unit"),
  ];
}

/** Only pixels a centimetre are a calibration. Pixels an inch are every program's default. */
function tagAxes({ resolutionUnit, xResolution, yResolution }: Directory): Axes {
  const along = (resolution = NaN, tag: string): Spacing | undefined => {
    const isDefault =
      resolution === 1 || DISPLAY_RESOLUTIONS.includes(Math.round(2.54 * resolution));
    return isDefault ? undefined : spacingOf(1 / resolution, 'cm', `${tag}, in centimetres`);
  };
  if (resolutionUnit?.[0] !== CENTIMETRE) return NO_AXES;
  return [
    undefined,
    along(yResolution?.[0], 'YResolution'),
    along(xResolution?.[0], 'XResolution'),
  ];
}

export async function readTiffAxes(reader: HeaderReader): Promise<Axes> {
  const directory = await readFirstDirectory(reader);
  const bytes = Buffer.from(directory.description ?? []);
  // OME's XML is UTF-8. ImageJ's own µ is a single byte, and tifffile's two.
  const description = bytes.toString().replaceAll('\ufffd', 'µ').replaceAll('\0', '');
  return firstKnown(
    /<(\w+:)?OME\b/.test(description) ? await omeAxes(description) : NO_AXES,
    description.startsWith('ImageJ=') ? imageJAxes(description, directory) : NO_AXES,
    tagAxes(directory),
  );
}
