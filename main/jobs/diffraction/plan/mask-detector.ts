// Finds the pixels that are left out of every frame.
import type { FrameShape, Panel } from '../../../../gpu/diffraction/geometry.js';
import type { Detector } from '../../../../gpu/diffraction/map-request.js';
import { counted } from '../../../common/text.js';
import type { ReadContext } from '../../../formats/read-context.js';
import { reuse } from '../../../formats/reuse.js';
import { applyCompanions, FILE_MASK, readCompanions } from '../detector.js';
import type { PlanParams } from '../fields.js';
import type { Measurement } from '../open-measurement.js';
import type { Account } from './account.js';
import type { Calibration } from './calibration.js';
import { evenBands, holdsValues, negativeMarkers, zeroBlocks } from './gaps.js';
import { Masks, type Masked } from './masks.js';
import type { Sample } from './sample.js';

interface Looking {
  readonly sample: Sample;
  readonly measurement: Measurement;
  readonly account: Account;
}

/** Pixels that seem to be gaps, with the words for them. */
interface Suspect {
  readonly reason: string;
  readonly finding: string;
  readonly pixels: Uint8Array | undefined;
}

function outsidePanels(panels: readonly Panel[], { height, width }: FrameShape): Uint8Array {
  const outside = new Uint8Array(height * width).fill(1);
  for (const { rows, columns } of panels) {
    for (let row = rows.start; row < rows.end; row++)
      outside.fill(0, row * width + columns.start, row * width + columns.end);
  }
  return outside;
}

async function suspectsIn(
  context: ReadContext,
  { sample, measurement: { valid } }: Looking,
  { gaps, file }: Partial<Calibration>,
  { lowest }: PlanParams,
): Promise<Suspect[]> {
  const seen = await reuse(context, ['gaps', sample, valid, lowest], (): Suspect[] => [
    {
      reason: 'gaps of one value',
      finding: 'Whole rows or columns hold one value, as gaps between modules do',
      pixels: evenBands(sample, valid),
    },
    {
      reason: 'gaps of zeros',
      finding: 'Long rectangles hold 0, as gaps between modules do',
      pixels: zeroBlocks(sample),
    },
    {
      reason: '-1 or -2',
      finding: 'Exactly -1 or -2 marks gaps and bad pixels',
      pixels: lowest === undefined ? negativeMarkers(sample) : undefined,
    },
  ]);
  if (!gaps) return seen;
  const finding = `${file} names ${gaps.detector}, whose gaps hold values`;
  return [{ reason: `the gaps of ${gaps.detector}`, finding, pixels: gaps.pixels }, ...seen];
}

export async function maskDetector(
  context: ReadContext,
  looking: Looking,
  stated: Calibration | undefined,
  params: PlanParams,
): Promise<{ detector: Detector; masked: readonly Masked[] }> {
  const { sample, measurement } = looking;
  const { name, height, width } = sample;
  const { valid, mask: own } = measurement;
  const companions = await readCompanions(context, params, measurement);
  const suspects = params.keepGaps ? [] : await suspectsIn(context, looking, stated ?? {}, params);
  const listed = stated?.mask && { file: stated.file ?? '', pixels: stated.mask };
  const panels = listed ? undefined : stated?.geometry.panels;
  const distortion = stated?.distortion;
  const key = ['detector', sample, valid, own, listed, panels, companions, suspects, distortion];
  return looking.account.reuse(context, key, (account) => {
    const masks = new Masks(sample);
    masks.add(FILE_MASK, own);
    if (listed) masks.add(listed.file, listed.pixels);
    if (panels) masks.add('between the modules', outsidePanels(panels, sample));
    const corrections = applyCompanions(companions, masks);
    for (const { reason, pixels } of masks.reasons)
      account.fact('masked', `${counted(pixels, 'pixel')}, by ${reason}`, 'read', reason);

    for (const { reason, finding, pixels } of suspects) {
      // Gaps whose pixels are invalid anyway stay unmasked, so that they have no say in the radial range.
      if (!pixels || !holdsValues(sample, pixels, valid, masks.mask)) continue;
      const count = counted(masks.add(reason, pixels), 'pixel');
      account.fact('masked', count, 'inferred', reason);
      account.correction(
        `${finding}, so ${count} of ${name} are left out. --keep-gaps overrides this.`,
      );
    }
    return {
      detector: { height, width, distortion, mask: masks.mask, ...corrections },
      masked: masks.reasons,
    };
  });
}
