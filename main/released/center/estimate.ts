import type { ReadContext } from '../../formats/read-context.js';
import type { JobContext } from '../../jobs/context.js';
import type { ScanParams } from '../../jobs/tomography/fields.js';
import type { OpenScan } from '../../jobs/tomography/open-scan.js';
import { doubtsAbout } from '../../jobs/tomography/plan/chosen-axis.js';
import type { ReconstructParams } from '../../jobs/tomography/reconstruct/schema.js';
import { findCenter, type CenterEstimate } from './find-center.js';

/** The rotation centre, to a hundredth of a column, with a warning if it is unsure. */
export async function estimateCenter(
  context: ReadContext,
  open: OpenScan,
  { log, halfAcquisition }: ScanParams,
): Promise<CenterEstimate> {
  const { scan, angles, shifts, plan } = open;
  // A program may have put the scan together itself, and then it has no plan.
  const found =
    plan?.axis ?? (await findCenter(scan, { angles, shifts, takeLog: log, halfAcquisition }));
  const [center, confidence] = [found.center, found.confidence].map(
    (value) => Math.round(100 * value) / 100,
  );
  const estimate = { center, confidence, doubt: found.doubt };
  for (const text of doubtsAbout(estimate, open, halfAcquisition)) context.notice(text);
  return estimate;
}

export async function chooseCenter(
  context: JobContext,
  open: OpenScan,
  params: ReconstructParams,
): Promise<{ center: number; confidence?: number; notices: string[] }> {
  const notices: string[] = [];
  if (params.center !== 'auto') return { center: params.center, notices };
  const noting = { ...context, notice: (text: string): void => void notices.push(text) };
  const { center, confidence } = await estimateCenter(noting, open, params);
  return { center, confidence, notices };
}
