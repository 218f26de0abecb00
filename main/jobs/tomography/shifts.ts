// Jitter by reprojection, and the list of shifts that `--axis-shifts` reads.
import { movedBack } from '../../../gpu/tomo/center/filters.js';
import { sliceSize } from '../../../gpu/tomo/geometry.js';
import { shiftsByReprojection } from '../../../gpu/tomo/iterative/reprojection.js';
import { InputError } from '../../common/errors.js';
import { DEGREE, meanOf, spreadOver } from '../../common/numbers.js';
import type { JobContext } from '../context.js';
import type { ScanParams } from './fields.js';
import { WIDE_MARGIN } from './iteration.js';
import type { PlannedScan } from './open-scan.js';
import { arrange } from './plan/arrange.js';
import { automaticCenter, type ChosenAxis } from './plan/chosen-axis.js';
import { rounded } from './plan/findings.js';
import { middleStrip } from './plan/ray-axis.js';
import { ScanSurvey } from './plan/scan-survey.js';
import type { StoredScan } from './plan/stored-scan.js';

const MOST_BANDS = 8;

type Params = ScanParams & { readonly saveShifts?: string };

export interface Reprojected {
  /** With the shifts' mean, if the centre was found. */
  readonly axis: ChosenAxis;
  /** In unbinned columns, for each projection that is used. */
  readonly shifts: readonly number[];
}

/** Asking for the list asks for reprojection, unless `--jitter` says otherwise. */
export function withImpliedJitter<Own extends Params>(params: Own): Own {
  return params.saveShifts === undefined
    ? params
    : { ...params, jitter: params.jitter ?? 'reproject' };
}

async function measureShifts(
  context: JobContext,
  stored: StoredScan,
  { plan, angles, shifts: known }: PlannedScan,
  axis: ChosenAxis,
  params: Params,
): Promise<number[]> {
  const { roles, takeLog, openBeam, rays, gains, isWide } = plan;
  const scan = arrange(stored, plan.arrangement, params);
  const survey = new ScanSurvey(context, scan);
  const { bin, width } = survey;
  const { height } = scan.projections;
  const slope = Math.tan((axis.tilt ?? 0) * DEGREE);
  const rows = rays
    ? [middleStrip(rays.middleRow ?? (height - 1) / 2, height)]
    : spreadOver(survey.bands, MOST_BANDS);
  const read = await survey.attenuation(
    { roles, takeLog, openBeam, flatMode: params.flatMode },
    rows.map((strip) => ({ ...strip, slant: -slope || 0 })),
    roles.projections,
  );
  const sinograms = read.map((profiles, band) => {
    const lean = (slope * (rows[band].start + rows[band].end - height)) / 2;
    return profiles.map((profile, at) =>
      movedBack(profile, (lean + (known?.[at] ?? 0)) / bin).map(
        (value) => value - Math.log(gains?.[at] ?? 1),
      ),
    );
  });
  const center = (axis.center - scan.columns.start + 0.5) / bin - 0.5;
  const size = Math.ceil(
    sliceSize(width, center, params.halfAcquisition) * (isWide ? 1 + 2 * WIDE_MARGIN : 1),
  );
  const divergence = rays?.sourcePixels ? bin / rays.sourcePixels : 0;
  const found = await shiftsByReprojection(
    await context.gpu(),
    context.signal,
    { angles, sinograms, center, size, divergence },
    (done, total) => context.progress('Measuring jitter', done, total),
  );
  return found.map((shift, at) => shift * bin + (known?.[at] ?? 0));
}

export async function reproject(
  context: JobContext,
  stored: StoredScan,
  open: PlannedScan,
  axis: ChosenAxis,
  params: Params,
): Promise<Reprojected> {
  if (params.laminoAngle !== undefined)
    throw new InputError(
      '--jitter reproject does not work for laminography. --axis-shifts takes a list.',
    );
  const all = await measureShifts(context, stored, open, axis, params);
  // A list that is given may hold some of the centre, and keeps that.
  const mean = meanOf(all) - (params.axisShifts === undefined ? 0 : meanOf(open.shifts ?? [0]));
  const shifts = all.map((shift) => rounded(shift - mean, 3));
  const size = rounded(Math.sqrt(meanOf(shifts.map((shift) => shift ** 2))), 2);
  const center = axis.confidence === undefined ? axis.center : rounded(axis.center + mean, 2);
  const source = 'comparing each projection with that of a reconstruction';
  const caveat = open.plan.isWide
    ? ' The sample is wider than the detector, so a slow wave of about half a pixel may remain.'
    : '';
  const facts = (axis.facts ?? []).map((fact) =>
    fact.name === 'centre' ? { ...fact, value: String(center) } : fact,
  );
  return {
    shifts,
    axis: {
      ...axis,
      center,
      notices: [
        ...axis.notices.map((text) =>
          text.replace(automaticCenter(axis.center), automaticCenter(center)),
        ),
        `Reprojection finds shifts of ${size} pixels in ${params.input}, which are taken out.${caveat}`,
      ],
      facts: [...facts, { name: 'shifts', value: `${size} pixels`, origin: 'inferred', source }],
    },
  };
}

/** A line for each frame that is stored as a projection. */
export function shiftsText(
  stored: StoredScan,
  { plan, shifts }: PlannedScan,
  params: Params,
): string {
  const lines = new Array<number>(
    arrange(stored, plan.arrangement, params).projections.frames,
  ).fill(0);
  plan.roles.projections.forEach((frame, at) => (lines[frame] = shifts?.[at] ?? 0));
  return `${lines.map((shift) => shift.toFixed(3)).join('\n')}\n`;
}
