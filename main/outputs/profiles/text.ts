// Writes profiles as text: all in one file, or a file for each frame.
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { binCount, binMiddles } from '../../../gpu/diffraction/binning.js';
import type { Profile } from '../../../gpu/diffraction/profiles.js';
import { beside } from '../../common/file-names.js';
import { spanWith } from '../../common/frame-span.js';
import type { MeshAxis } from '../../formats/frame-file.js';
import { OpenFile } from '../../io/open-file.js';
import { naming, truncated } from '../../system/file-errors.js';
import { requireSpace } from '../free-space.js';
import type { Output } from '../output.js';
import { writeOutput } from '../outputs.js';
import { requireFiles } from '../own-folder.js';
import type { PartKeeper } from '../part-keeper.js';
import { shortNumber } from '../text-output.js';
import { namedAxes, placeOf } from './axes.js';
import {
  TEXT_FORMATS,
  type Contents,
  type TextFormat,
  type TextFormatName,
} from './text-formats.js';
import type { ProfileInfo, ProfileWriter } from './writer.js';

export { TEXT_FORMATS, type TextFormatName };

const PROFILE_PARTS = ['intensity', 'sigma', 'count'] as const;

/** Fewer than most numbers take, so that a job is not refused space that would have been enough. */
const LEAST_CELL_BYTES = 5;
const LEAST_DIGITS = 5;

export interface TextChoices {
  /** In place of the ending's usual one. */
  readonly format?: TextFormat;
  readonly dropEmpty?: boolean;
  readonly sourceNames?: boolean;
}

class ProfileText {
  readonly format: TextFormat;
  readonly dropsEmpty: boolean;
  private readonly columns: readonly string[];
  private readonly radial: readonly string[];
  private readonly azimuth: readonly string[];
  private readonly mesh: readonly MeshAxis[];

  constructor(
    name: TextFormatName,
    private readonly info: ProfileInfo,
    private readonly numbersFrames: boolean,
    choices: TextChoices,
  ) {
    const { radial, azimuth } = info.binning;
    this.format = choices.format ?? TEXT_FORMATS[name];
    const { columns, dropsEmpty = false, radialScale = 1 } = this.format;
    this.dropsEmpty = dropsEmpty || choices.dropEmpty === true;
    this.mesh = numbersFrames && info.mesh ? namedAxes(info.mesh) : [];
    this.columns = [
      ...columns,
      ...(azimuth.bins > 1 ? ['azimuth'] : []),
      ...(numbersFrames ? ['frame'] : []),
      ...this.mesh.map((axis) => axis.name),
    ];
    this.radial = Array.from(binMiddles(radial), (middle) => shortNumber(radialScale * middle));
    this.azimuth = Array.from(binMiddles(azimuth), shortNumber);
  }

  leastBytes(profiles: number): number {
    const lines = this.dropsEmpty ? 1 : this.radial.length * this.azimuth.length;
    return profiles * lines * this.columns.length * LEAST_CELL_BYTES;
  }

  header(contents?: Contents): string {
    const lines = this.format.header(this.info, this.columns, contents);
    return lines.map((line) => this.ended(line)).join('');
  }

  /** A whole file of one profile. */
  file(profile: Profile, contents?: Contents): string {
    const points = profile.count.filter((_, bin) => this.keeps(profile, bin)).length;
    return this.header({ ...contents, points }) + this.rows(profile);
  }

  rows(profile: Profile, frame = 0): string {
    const { radial, azimuth, format, mesh } = this;
    const { separator } = format;
    const parts = PROFILE_PARTS.filter((part) => format.columns.includes(part)).map(
      (part) => profile[part],
    );
    const labels = this.numbersFrames
      ? [frame, ...(mesh.length > 0 ? placeOf(mesh, frame) : [])]
      : [];
    const ending = labels.map((label) => separator + shortNumber(label)).join('');
    let text = '';
    for (let bin = 0; bin < profile.count.length; bin++) {
      if (!this.keeps(profile, bin)) continue;
      let line = radial[bin % radial.length];
      for (const values of parts) line += separator + shortNumber(values[bin]);
      if (azimuth.length > 1) line += separator + azimuth[Math.floor(bin / radial.length)];
      text += this.ended(line + ending);
    }
    return text;
  }

  /** A bin of one pixel has no azimuthal error, and so would have an infinite weight too. */
  private keeps({ count, sigma }: Profile, bin: number): boolean {
    return (
      !this.dropsEmpty || (count[bin] > 0 && (sigma[bin] > 0 || !this.columns.includes('sigma')))
    );
  }

  private ended(line: string): string {
    const { lineLength } = this.format;
    return lineLength === undefined ? `${line}\n` : `${line.padEnd(lineLength)}\r\n`;
  }
}

/** One file with every frame, or with only their sum. */
export async function openTable(
  parts: PartKeeper,
  output: Output,
  format: TextFormatName,
  info: ProfileInfo,
  onlySum: boolean,
  choices: TextChoices = {},
): Promise<ProfileWriter> {
  const text = new ProfileText(format, info, !onlySum && info.numbers.length > 1, choices);
  if (onlySum) {
    return { write: () => Promise.resolve(), finish: (sum) => writeOutput(output, text.file(sum)) };
  }
  await requireSpace(output, text.leastBytes(info.numbers.length));
  const file = parts.text(output, text.header());
  return {
    write: (place, profile) => file.write(text.rows(profile, info.numbers[place])),
    finish: () => Promise.resolve(),
  };
}

function numbered(stem: string, number: number, last: number): string {
  return `${stem}_${String(number).padStart(Math.max(String(last).length, LEAST_DIGITS), '0')}`;
}

/** Each frame's file without its ending. If two would be alike on any disk, all get their frame's number too. */
function frameStems(stem: string, { numbers, sources }: ProfileInfo, bySource = false): string[] {
  const last = numbers[numbers.length - 1];
  if (!bySource || !sources) return numbers.map((number) => numbered(stem, number, last));
  const stems = numbers.map((number) => {
    const { file, first, frames } = spanWith(sources, number);
    const own = basename(beside(file, '')).replace(/[<>:"|?*\\\p{Cc}]/gu, '_');
    return frames > 1 ? numbered(own, number - first, frames - 1) : own;
  });
  const distinct = new Set([...stems, `${stem}_sum`].map((own) => own.normalize().toLowerCase()));
  return distinct.size > stems.length
    ? stems
    : stems.map((own, place) => numbered(own, numbers[place], last));
}

/** A folder with a file for each frame, and one for their sum. */
export async function openFolder(
  output: Output,
  stem: string,
  format: TextFormatName,
  info: ProfileInfo,
  parts?: PartKeeper,
  choices: TextChoices = {},
): Promise<ProfileWriter> {
  const { numbers, sources = [] } = info;
  const text = new ProfileText(format, info, false, choices);
  await requireSpace(output, text.leastBytes(numbers.length));
  const names = frameStems(stem, info, choices.sourceNames).map((own) => `${own}.${format}`);
  const save = (name: string, bytes: Buffer): Promise<void> => {
    const writing = OpenFile.use(join(output.temporary, name), 'w', async (file) => {
      await file.write(0, bytes);
      await file.flush();
    });
    return naming('write', output.name, writing);
  };
  const noteWritten = parts?.track({
    async read(place): Promise<number> {
      const path = join(output.temporary, names[place]);
      const bytes = await naming('read', path, readFile(path));
      const lines = bytes.toString('latin1').split('\n').length - 1;
      if (!text.dropsEmpty && lines !== text.format.headerLines + binCount(info.binning))
        throw truncated(path);
      return crc32(bytes, place);
    },
  });
  return {
    write(place, profile): Promise<void> {
      const source = sources.length > 1 ? spanWith(sources, numbers[place]).file : undefined;
      const bytes = Buffer.from(
        text.file(profile, { source, wavelength: info.wavelengths?.[place] }),
      );
      noteWritten?.(place, crc32(bytes, place));
      return save(names[place], bytes);
    },
    async finish(sum): Promise<void> {
      await requireFiles(output, names);
      await save(`${stem}_sum.${format}`, Buffer.from(text.file(sum)));
    },
  };
}
