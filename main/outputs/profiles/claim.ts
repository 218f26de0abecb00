import { basename, extname } from 'node:path';
import { InputError } from '../../common/errors.js';
import { HDF5_NAME, mainOutputOf } from '../../common/file-names.js';
import type { Files } from '../../formats/files.js';
import type { PartKeeper } from '../part-keeper.js';
import { openNexus } from './nexus.js';
import { findForeignProfile } from './own-folder.js';
import { openFolder, openTable } from './text.js';
import { FORMS, TEXT_FORMATS, type TextFormat, type TextFormatName } from './text-formats.js';
import type { ProfileInfo, ProfileWriter } from './writer.js';

export interface ProfileChoices {
  readonly sum?: boolean;
  readonly perFrame?: boolean;
  readonly isCake?: boolean;
  readonly form?: keyof typeof FORMS;
  readonly dropEmpty?: boolean;
  readonly sourceNames?: boolean;
}

export interface ProfileOutput {
  /** Whether the format has room for only one profile. */
  readonly holdsOne: boolean;
  /** Whether it has no room to say which file each frame came from. */
  readonly lacksSources?: boolean;
  open(files: Files, info: ProfileInfo): Promise<ProfileWriter>;
}

export function textFormatOf(path: string): TextFormatName | undefined {
  const ending = extname(path).slice(1).toLowerCase();
  return Object.hasOwn(TEXT_FORMATS, ending) ? (ending as TextFormatName) : undefined;
}

function formOf(form: keyof typeof FORMS, path: string): TextFormat {
  const endings: Partial<Record<string, TextFormat>> = FORMS[form];
  const found = endings[textFormatOf(path) ?? ''];
  if (found) return found;
  throw new InputError(
    `--form ${form} is for names that end in .${Object.keys(endings).join(' or .')}.`,
  );
}

/** The name's ending chooses the format. One that cannot hold such profiles is refused. */
export function profileFormat(
  path: string,
  { perFrame, isCake, form, dropEmpty }: ProfileChoices,
): TextFormatName | 'nexus' {
  const special = form && formOf(form, path);
  if (HDF5_NAME.test(path)) {
    if (perFrame)
      throw new InputError('--per-frame is for text formats; a NeXus file holds every frame.');
    if (dropEmpty)
      throw new InputError(
        '--drop-empty is for text formats; a NeXus file has a count of 0 in empty bins.',
      );
    return 'nexus';
  }
  const format = textFormatOf(path);
  if (!format)
    throw new InputError(
      `Cannot write ${path}: end the name in .dat, .xy, .xye, .fxye, .chi, .csv or .h5.`,
    );
  if (isCake && !(special ?? TEXT_FORMATS[format]).takesMore)
    throw new InputError(`A .${format} file cannot hold a cake. Write .h5, .csv or .dat.`);
  return format;
}

export async function claimProfiles(
  parts: PartKeeper,
  path: string,
  wanted: ProfileChoices,
): Promise<ProfileOutput> {
  const { sum = false, perFrame = false, form, dropEmpty, sourceNames } = wanted;
  const format = profileFormat(path, wanted);
  if (format === 'nexus') {
    const output = await parts.claimFile(path);
    return { holdsOne: false, open: (files, info) => openNexus(files, parts, output, info, sum) };
  }
  const choices = { format: form && formOf(form, path), dropEmpty, sourceNames };
  const { takesMore } = choices.format ?? TEXT_FORMATS[format];
  if (perFrame) {
    const folder = mainOutputOf({ out: path, perFrame });
    const output = await parts.claimFolder(folder, findForeignProfile);
    return {
      holdsOne: false,
      lacksSources: true,
      open: (_, info) => openFolder(output, basename(folder), format, info, parts, choices),
    };
  }
  const output = await parts.claimFile(path);
  return {
    holdsOne: !takesMore,
    lacksSources: true,
    open: (_, info) => openTable(parts, output, format, info, sum || !takesMore, choices),
  };
}
