import { openFrames, type Selection, type Stack } from './frame-stack.js';
import type { ReadContext } from './read-context.js';
import type { ScanParts } from './scan-parts.js';
import { openScanStacks, type ScanQuery } from './scan-stacks.js';

/**
 * Opens images for every job and view: files of any format in table.ts, `file.h5::/path`, folders,
 * and a script's arrays by their names. Several inputs give one stack, in their order.
 */
export function openStack(
  context: ReadContext,
  inputs: readonly string[],
  selection?: Selection,
): Promise<Stack>;
/** As a scan, one input gives its projections, darks and flats apart. */
export function openStack(
  context: ReadContext,
  input: string,
  as: 'scan',
  query?: ScanQuery,
): Promise<ScanParts>;
export function openStack(
  context: ReadContext,
  inputs: string | readonly string[],
  how: Selection | 'scan' = {},
  query?: ScanQuery,
): Promise<Stack | ScanParts> {
  return how === 'scan'
    ? openScanStacks(context, inputs as string, query)
    : openFrames(context, inputs as readonly string[], how);
}
