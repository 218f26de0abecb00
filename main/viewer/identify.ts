// Tells what a file that was dropped on the window is.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { stemOf } from '../bridge/file-names.js';
import type { FileKind, Replies } from '../bridge/replies.js';
import { HeaderReader } from '../formats/header-reader.js';
import { parseLocation } from '../formats/location.js';
import { kindOf } from '../formats/sniff.js';
import { readPages, type TiffPage } from '../formats/tiff/pages.js';
import type { ReadContext } from '../jobs/context.js';
import { openImages } from '../jobs/images/open-images.js';

interface Contents {
  readonly kind: FileKind;
  readonly voxelMicrons?: number;
}

function ofTiff(pages: readonly TiffPage[], hasPoni: boolean): Contents {
  const [{ description, shape }] = pages;
  const isVolume =
    /^beambench=/m.test(description) || (pages.length > 1 && shape.type === 'float32');
  if (isVolume) {
    const spacing = /^unit=micron$/m.test(description) ? /^spacing=(.*)$/m.exec(description) : null;
    return { kind: 'volume', voxelMicrons: spacing ? Number(spacing[1]) : undefined };
  }
  return { kind: hasPoni || /^# Pixel_size/m.test(description) ? 'frames' : 'scan' };
}

async function contentsOf(context: ReadContext, path: string, hasPoni: boolean): Promise<Contents> {
  const { file } = parseLocation(path);
  const format = await kindOf(file);
  if (format === 'hdf5') return context.files.workers.run('hdf5', 'classify', file);
  if (format === 'tiff') return ofTiff(await HeaderReader.use(file, readPages), hasPoni);
  const tiff =
    format === 'folder'
      ? (await readdir(file)).find((name) => /^[^.].*\.tiff?$/i.test(name))
      : undefined;
  if (tiff) return contentsOf(context, join(file, tiff), hasPoni);
  // This says what is wrong with anything else.
  await openImages(context, [path]);
  return { kind: 'frames' };
}

export function describeVolume(context: ReadContext, path: string): Promise<Contents | undefined> {
  return contentsOf(context, path, false).catch(() => undefined);
}

export async function identify(context: ReadContext, path: string): Promise<Replies['identify']> {
  if (/\.poni$/i.test(path)) return { kind: 'poni' };
  if (/\.wgsl$/i.test(path)) return { kind: 'shader' };
  const beside = `${stemOf(path)}.poni`;
  const poni = existsSync(beside) ? beside : undefined;
  return { kind: (await contentsOf(context, path, poni !== undefined)).kind, poni };
}
