// The forms of text that pyFAI, TOPAS, GSAS, FullProf and Fit2D take profiles in.
import { basename } from 'node:path';
import { binMiddles } from '../../../gpu/diffraction/binning.js';
import { RADIAL_UNITS } from '../../../gpu/diffraction/units.js';
import { VERSION } from '../../system/installation.js';
import { oneLine } from '../source-note.js';
import { shortNumber } from '../text-output.js';
import type { ProfileInfo } from './writer.js';

/** GSAS reads records of exactly so many characters, and angles in hundredths of a degree. */
const GSAS = { record: 80, angleScale: 100 };

/** What is particular to one file. */
export interface Contents {
  /** Set for a file of one frame among several. */
  readonly source?: string;
  readonly wavelength?: number;
  /** How many lines of numbers follow, if it holds one profile. */
  readonly points?: number;
}

export interface TextFormat {
  readonly separator: string;
  /** Of radial, intensity, sigma and count, the first few. */
  readonly columns: readonly string[];
  /** Whether a reader is not misled by more columns, for the frame and the azimuth. */
  readonly takesMore: boolean;
  readonly headerLines: number;
  header(info: ProfileInfo, columns: readonly string[], contents?: Contents): string[];
  /** Whether empty bins are always left out. */
  readonly dropsEmpty?: boolean;
  /** What the radial axis is multiplied by. */
  readonly radialScale?: number;
  /** The length that every line is filled up to. */
  readonly lineLength?: number;
}

function sourceOf({ record }: ProfileInfo, contents: Contents | undefined): string {
  return oneLine(contents?.source ?? record.input[0]);
}

/** As plain ASCII, which is all that Rietveld programs are sure to take. */
function remarks(info: ProfileInfo, contents: Contents | undefined): string[] {
  const first = (info.record.geometry ?? {}) as { wavelength?: number };
  const wavelength = info.wavelengths ? contents?.wavelength : first.wavelength;
  const name = basename(sourceOf(info, contents)).normalize('NFKD').replace(/\p{M}/gu, '');
  return [
    name.replace(/[^ -~]/g, '?'),
    `beambench ${VERSION}`,
    wavelength === undefined
      ? 'No single wavelength'
      : `Wavelength ${shortNumber(1e10 * wavelength)} A`,
  ];
}

function bankLine({ binning: { radial } }: ProfileInfo, points = radial.bins): string {
  const [start, step] = [binMiddles(radial)[0], (radial.high - radial.low) / radial.bins].map(
    (angle) => (GSAS.angleScale * angle).toFixed(5),
  );
  return `BANK 1 ${points} ${points} CONS ${start} ${step} 0 0 FXYE`;
}

const THREE_COLUMNS = {
  separator: ' ',
  columns: ['radial', 'intensity', 'sigma'],
  takesMore: false,
};
const TWO_COLUMNS = { ...THREE_COLUMNS, columns: ['radial', 'intensity'] };

/** By the ending of their names. */
export const TEXT_FORMATS = {
  csv: {
    separator: ',',
    columns: ['radial', 'intensity', 'sigma', 'count'],
    takesMore: true,
    headerLines: 1,
    header: (_, columns): string[] => [columns.join()],
  },
  dat: {
    ...THREE_COLUMNS,
    takesMore: true,
    headerLines: 3,
    header: ({ binning, record }, columns, contents?): string[] => [
      `# beambench ${VERSION}`,
      `# ${JSON.stringify({ ...record, input: record.input.slice(0, 1), source: contents?.source })}`,
      `# ${[binning.unit, 'I', ...columns.slice(2)].join(' ')}`,
    ],
  },
  // Rietveld programs disagree on how a comment begins, so these two have none.
  xy: { ...TWO_COLUMNS, headerLines: 0, header: (): string[] => [] },
  xye: { ...THREE_COLUMNS, headerLines: 0, header: (): string[] => [] },
  chi: {
    ...TWO_COLUMNS,
    headerLines: 4,
    header: (info, _?, contents?): string[] => {
      const { unit, radial } = info.binning;
      const { quantity, units } = RADIAL_UNITS[unit];
      return [
        sourceOf(info, contents),
        unit === '2th_deg' ? '2-Theta Angle (Degrees)' : `${quantity} (${units})`,
        'Intensity',
        `       ${contents?.points ?? radial.bins}`,
      ];
    },
  },
  fxye: {
    ...THREE_COLUMNS,
    dropsEmpty: true,
    radialScale: GSAS.angleScale,
    lineLength: GSAS.record,
    headerLines: 4,
    header: (info, _, contents): string[] => {
      const [title, ...others] = remarks(info, contents);
      const lines = [
        title,
        ...others.map((remark) => `# ${remark}`),
        bankLine(info, contents?.points),
      ];
      return lines.map((line) => line.slice(0, GSAS.record));
    },
  },
} satisfies Record<string, TextFormat>;

export type TextFormatName = keyof typeof TEXT_FORMATS;

const TOPAS: Pick<TextFormat, 'dropsEmpty' | 'headerLines' | 'header'> = {
  dropsEmpty: true,
  headerLines: 4,
  header: (info, columns, contents): string[] =>
    [...remarks(info, contents), [info.binning.unit, ...columns.slice(1)].join(' ')].map(
      (line) => `' ${line}`,
    ),
};

/** Other forms under the same endings. */
export const FORMS = {
  // Ins = 10: a keyword, and then exactly five more lines before the numbers.
  fullprof: {
    dat: {
      ...THREE_COLUMNS,
      dropsEmpty: true,
      headerLines: 6,
      header: (info, _, contents): string[] => [
        'XYDATA',
        'INTER 1.0 1.0 0 0.0',
        ...remarks(info, contents).map((remark) => `! ${remark}`),
        `! ${info.binning.unit} intensity sigma`,
      ],
    },
  },
  topas: { xy: { ...TWO_COLUMNS, ...TOPAS }, xye: { ...THREE_COLUMNS, ...TOPAS } },
} satisfies Record<string, Partial<Record<TextFormatName, TextFormat>>>;
