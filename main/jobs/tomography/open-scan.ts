// A scan as its plan says that it is to be read.
import type { Scan } from '../../../gpu/tomo/recipe.js';
import { InputError } from '../../common/errors.js';
import { constantSource, type FrameSource } from '../../common/frame-source.js';
import { inKeV, inMetres } from '../../common/units.js';
import type { FileStack } from '../../formats/file-stack.js';
import type { ReadContext } from '../../formats/read-context.js';
import { concatenated, pickFrames, withRowRepeated } from '../../formats/stack-views.js';
import { scanOptions, type ScanParams } from './fields.js';
import { arrange } from './plan/arrange.js';
import { makePlan } from './plan/make-plan.js';
import { chooseReferences, type Piece } from './plan/roles.js';
import type { ScanPlan } from './plan/scan-plan.js';
import { openStored, type StoredScan } from './plan/stored-scan.js';
import { flatPositions } from './references.js';

/** A scan with everything that its file, its frames and the options say about it. */
export interface OpenScan {
  readonly scan: Scan;
  /** In radians. */
  readonly angles: readonly number[];
  readonly shifts?: readonly number[];
  readonly energyKeV?: number;
  readonly distanceMetres?: number;
  readonly pixelMetres?: number;
  /** The detector column of the scan's first. Default: 0. */
  readonly firstColumn?: number;
  /** Set if it is one sinogram, whose row is there so many times in order to fill a bin. */
  readonly rowCopies?: number;
  readonly plan?: ScanPlan;
  /** All that the pixels of `scan` depend on, as a key for `reuse`. */
  readonly origin?: readonly unknown[];
}

export interface PlannedScan extends OpenScan {
  readonly plan: ScanPlan;
}

export function applyPlan(
  stored: StoredScan,
  plan: ScanPlan,
  params: ScanParams & { readonly bin?: number },
): PlannedScan {
  const arranged = arrange(stored, plan.arrangement, params);
  const { frames, height, width } = arranged.projections;
  const { bin = 1 } = params;
  const rowCopies = height === 1 && bin > 1 ? bin : undefined;
  const filled = (stack: FileStack): FileStack =>
    rowCopies ? withRowRepeated(stack, rowCopies) : stack;
  const sourceOf = (pieces: readonly Piece[] | number): FrameSource =>
    typeof pieces === 'number'
      ? constantSource(pieces, rowCopies ?? height, width)
      : filled(concatenated(pieces.map((piece) => pickFrames(piece.stack, piece.frames))));

  const { darks = 0, flats = plan.openBeam } = chooseReferences(
    arranged,
    plan.roles,
    params.flatMode,
  );
  const series = typeof flats === 'number' ? [{ after: 0, pieces: flats }] : flats;
  const positions = flatPositions(
    series.map(({ after }) => after),
    frames,
  );
  const { energy, distance, pixelSize } = stored.parts;
  return {
    scan: {
      projections: filled(pickFrames(arranged.projections, plan.roles.projections)),
      darks: sourceOf(darks),
      flats: series.map(({ pieces }) => sourceOf(pieces)),
      flatPositions: Float32Array.from(plan.roles.projections, (frame) => positions[frame]),
      gains: plan.gains && Float32Array.from(plan.gains),
    },
    angles: plan.angles,
    shifts: plan.shifts,
    energyKeV: inKeV(energy),
    distanceMetres: inMetres(distance),
    pixelMetres: plan.rays?.pixelMetres ?? inMetres(pixelSize),
    firstColumn: arranged.columns.start,
    rowCopies,
    plan,
    origin: [stored.origin, scanOptions(params), bin, plan.arrangement, plan.roles, plan.openBeam],
  };
}

/** Throws if no volume can be made by a plan. */
export function accepted(plan: ScanPlan): ScanPlan {
  if (plan.refusal) throw new InputError(plan.refusal.text);
  return plan;
}

export function tellOf({ notices }: ScanPlan, context: Pick<ReadContext, 'notice'>): void {
  for (const { text } of notices) context.notice(text);
}

export async function openScan(context: ReadContext, params: ScanParams): Promise<PlannedScan> {
  const stored = await openStored(context, params);
  const plan = accepted(await makePlan(context, stored, params));
  tellOf(plan, context);
  return applyPlan(stored, plan, params);
}
