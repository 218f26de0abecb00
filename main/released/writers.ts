// What wrote results before there were sinks.
import type { Spot } from '../../gpu/diffraction/spots.js';
import type { JobContext } from '../jobs/context.js';
import type { FrameCount } from '../jobs/diffraction/spots/schema.js';
import { SPOT_COLUMNS, SpotFilter } from '../jobs/diffraction/spots/table.js';
import type { OpenScan } from '../jobs/tomography/open-scan.js';
import { chooseAxis, type ChosenAxis } from '../jobs/tomography/plan/chosen-axis.js';
import { reconstructScan } from '../jobs/tomography/reconstruct/volume.js';
import type {
  ReconstructParams,
  ReconstructResult,
} from '../jobs/tomography/reconstruct/schema.js';
import { volumeTarget } from '../outputs/file-sink.js';
import type { Output } from '../outputs/output.js';
import { tableHeader, tableLines } from '../outputs/table.js';
import type { VolumeOutput } from '../outputs/volume/files.js';
import { Parts } from '../parts/parts.js';
import { chooseCenter } from './center/estimate.js';
import { gapIn } from './scan-steps.js';

export const SPOTS_HEADER = tableHeader(SPOT_COLUMNS);

export class SpotTable extends SpotFilter {
  rows(frame: number, spots: readonly Spot[]): { text: string; count: FrameCount } {
    const { rows, count } = this.select(frame, spots);
    return { text: tableLines(SPOT_COLUMNS, rows), count };
  }
}

export async function reconstructInto(
  context: JobContext,
  open: OpenScan,
  params: ReconstructParams,
  output: VolumeOutput,
  preview: Output | undefined,
  parts = new Parts(context),
): Promise<ReconstructResult> {
  const volume = volumeTarget(context.files, output, parts, context);
  const gap = await parts.decide('gap', () => open.plan?.gap ?? gapIn(open.scan, params.input));
  if (gap) {
    context.notice(gap);
    context.markPartial(gap);
  }
  const axis = await parts.decide<ChosenAxis>('center', () =>
    open.plan ? chooseAxis(open, open.plan, params) : chooseCenter(context, open, params),
  );
  return reconstructScan(context, { open, axis, gap }, params, { volume, preview, parts });
}
