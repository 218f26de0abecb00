// What a user should know of the file that profiles go to.
import type { Profile } from '../../../../gpu/diffraction/profiles.js';
import { counted } from '../../../common/text.js';
import { textFormatOf } from '../../../outputs/profiles/claim.js';
import type { JobContext } from '../../context.js';
import type { IntegrateParams } from './schema.js';

export const SATURATION_EFFECT = 'A peak that holds them comes out too low, or as empty bins.';

export function noteFormat(
  context: JobContext,
  params: IntegrateParams,
  dropsFrames: boolean,
): void {
  const format = textFormatOf(params.out ?? '');
  if (dropsFrames) {
    context.notice(
      `A .${format} file holds one profile, so it has the sum. --per-frame writes each frame's.`,
    );
  }
  if ((format === 'xy' || format === 'xye') && (params.unit ?? params.form) === undefined) {
    context.notice('The axis is q in 1/nm. Rietveld programs expect --unit 2th_deg.');
  }
}

export function noteEmptyBins(
  context: JobContext,
  { out = '', form, dropEmpty }: IntegrateParams,
  total: Profile,
): void {
  if (textFormatOf(out) !== 'xye' || form !== undefined || dropEmpty) return;
  const empty = total.count.filter((count) => count === 0).length;
  if (empty === 0) return;
  context.notice(
    `${out} has a sigma of 0 in ${counted(empty, 'empty bin')}, which a refinement takes as an infinite weight. ` +
      '--drop-empty leaves them out.',
  );
}
