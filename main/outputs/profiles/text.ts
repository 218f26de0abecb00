// Profiles as text, in the forms that pyFAI, TOPAS, GSAS-II and Fit2D use.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { binCount, binMiddles } from '../../../gpu/diffraction/binning.js';
import type { Profile } from '../../../gpu/diffraction/profiles.js';
import { RADIAL_UNITS } from '../../../gpu/diffraction/units.js';
import { OpenFile } from '../../io/open-file.js';
import { naming, truncated } from '../../system/file-errors.js';
import { VERSION } from '../../system/installation.js';
import { requireSpace } from '../free-space.js';
import type { Output } from '../output.js';
import { writeOutput } from '../outputs.js';
import { requireFiles } from '../own-folder.js';
import type { PartKeeper } from '../part-keeper.js';
import { shortNumber } from '../text-output.js';
import type { ProfileInfo, ProfileWriter } from './writer.js';

const PROFILE_PARTS = ['intensity', 'sigma', 'count'] as const;

/** Fewer than most numbers take, so that a job is not refused space that would have been enough. */
const LEAST_CELL_BYTES = 5;

/** In the order that they are written. */
type Column = 'radial' | (typeof PROFILE_PARTS)[number] | 'azimuth' | 'frame';

interface TextFormat {
  readonly separator: string;
  readonly columns: readonly Column[];
  /** Whether a reader is not misled by more columns, for the frame and the azimuth. */
  readonly takesMore: boolean;
  readonly headerLines: number;
  header(info: ProfileInfo, columns: readonly Column[]): string[];
}

function oneLine(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

export const TEXT_FORMATS = {
  csv: {
    separator: ',',
    columns: ['radial', 'intensity', 'sigma', 'count'],
    takesMore: true,
    headerLines: 1,
    header: (_, columns): string[] => [columns.join()],
  },
  dat: {
    separator: ' ',
    columns: ['radial', 'intensity', 'sigma'],
    takesMore: true,
    headerLines: 3,
    header: ({ binning, record }, columns): string[] => [
      `# beambench ${VERSION}`,
      `# ${JSON.stringify({ ...record, input: record.input.slice(0, 1) })}`,
      `# ${[binning.unit, 'I', ...columns.slice(2)].join(' ')}`,
    ],
  },
  // Rietveld programs disagree on how a comment begins, so these two have none.
  xy: {
    separator: ' ',
    columns: ['radial', 'intensity'],
    takesMore: false,
    headerLines: 0,
    header: (): string[] => [],
  },
  xye: {
    separator: ' ',
    columns: ['radial', 'intensity', 'sigma'],
    takesMore: false,
    headerLines: 0,
    header: (): string[] => [],
  },
  chi: {
    separator: ' ',
    columns: ['radial', 'intensity'],
    takesMore: false,
    headerLines: 4,
    header: ({ binning: { unit, radial }, record }): string[] => [
      oneLine(record.input[0]),
      unit === '2th_deg'
        ? '2-Theta Angle (Degrees)'
        : `${RADIAL_UNITS[unit].quantity} (${RADIAL_UNITS[unit].units})`,
      'Intensity',
      `       ${radial.bins}`,
    ],
  },
} satisfies Record<string, TextFormat>;

export type TextFormatName = keyof typeof TEXT_FORMATS;

class ProfileText {
  private readonly format: TextFormat;
  private readonly columns: readonly Column[];
  private readonly radial: readonly string[];
  private readonly azimuth: readonly string[];

  constructor(
    name: TextFormatName,
    private readonly info: ProfileInfo,
    numbersFrames: boolean,
  ) {
    const { radial, azimuth } = info.binning;
    this.format = TEXT_FORMATS[name];
    this.columns = [
      ...this.format.columns,
      ...(azimuth.bins > 1 ? (['azimuth'] as const) : []),
      ...(numbersFrames ? (['frame'] as const) : []),
    ];
    this.radial = Array.from(binMiddles(radial), shortNumber);
    this.azimuth = Array.from(binMiddles(azimuth), shortNumber);
  }

  leastBytes(profiles: number): number {
    return (
      profiles * this.radial.length * this.azimuth.length * this.columns.length * LEAST_CELL_BYTES
    );
  }

  header(): string {
    return this.format
      .header(this.info, this.columns)
      .map((line) => `${line}\n`)
      .join('');
  }

  rows(profile: Profile, frame = 0): string {
    const { radial, azimuth, columns, format } = this;
    const { separator } = format;
    const parts = PROFILE_PARTS.filter((part) => columns.includes(part)).map(
      (part) => profile[part],
    );
    const ending = columns.includes('frame') ? `${separator}${frame}\n` : '\n';
    let text = '';
    for (let bin = 0; bin < profile.count.length; bin++) {
      text += radial[bin % radial.length];
      for (const values of parts) text += separator + shortNumber(values[bin]);
      if (azimuth.length > 1) text += separator + azimuth[Math.floor(bin / radial.length)];
      text += ending;
    }
    return text;
  }
}

/** One file with every frame, or with only their sum. */
export async function openTable(
  parts: PartKeeper,
  output: Output,
  format: TextFormatName,
  info: ProfileInfo,
  onlySum: boolean,
): Promise<ProfileWriter> {
  const text = new ProfileText(format, info, !onlySum && info.numbers.length > 1);
  if (onlySum) {
    return {
      write: () => Promise.resolve(),
      finish: (sum) => writeOutput(output, text.header() + text.rows(sum)),
    };
  }
  await requireSpace(output, text.leastBytes(info.numbers.length));
  const file = parts.text(output, text.header());
  return {
    write: (place, profile) => file.write(text.rows(profile, info.numbers[place])),
    finish: () => Promise.resolve(),
  };
}

/** A folder with a file for each frame, and one for their sum. */
export async function openFolder(
  output: Output,
  stem: string,
  format: TextFormatName,
  info: ProfileInfo,
  parts?: PartKeeper,
): Promise<ProfileWriter> {
  const text = new ProfileText(format, info, false);
  await requireSpace(output, text.leastBytes(info.numbers.length));
  const digits = Math.max(String(info.numbers.at(-1)).length, 5);
  const nameOf = (label: string): string => `${stem}_${label}.${format}`;
  const frameName = (place: number): string =>
    nameOf(String(info.numbers[place]).padStart(digits, '0'));
  const bytesOf = (profile: Profile): Buffer => Buffer.from(text.header() + text.rows(profile));
  const save = (name: string, bytes: Buffer): Promise<void> => {
    const writing = OpenFile.use(join(output.temporary, name), 'w', async (file) => {
      await file.write(0, bytes);
      await file.flush();
    });
    return naming('write', output.name, writing);
  };
  const noteWritten = parts?.track({
    async read(place): Promise<number> {
      const path = join(output.temporary, frameName(place));
      const bytes = await naming('read', path, readFile(path));
      const lines = bytes.toString('latin1').split('\n').length - 1;
      if (lines !== TEXT_FORMATS[format].headerLines + binCount(info.binning))
        throw truncated(path);
      return crc32(bytes, place);
    },
  });
  return {
    write(place, profile): Promise<void> {
      const bytes = bytesOf(profile);
      noteWritten?.(place, crc32(bytes, place));
      return save(frameName(place), bytes);
    },
    async finish(sum): Promise<void> {
      await requireFiles(
        output,
        info.numbers.map((_, place) => frameName(place)),
      );
      await save(nameOf('sum'), bytesOf(sum));
    },
  };
}
