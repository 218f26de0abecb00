// The hits of a sweep, for CrystFEL.
import type { Geometry } from '../../../../gpu/diffraction/geometry.js';
import { InputError } from '../../../common/errors.js';
import { spanWith } from '../../../common/frame-span.js';
import { MASK_BITS, writeCxi, type Hit } from '../../../outputs/cxi.js';
import type { Output } from '../../../outputs/output.js';
import type { JobContext } from '../../context.js';
import { withoutPartFields } from '../../part-fields.js';
import { geometryOf, type FrameGeometries } from '../plan/frame-geometries.js';
import type { SweepPlan } from '../plan/make-plan.js';
import { accountOf } from '../planned.js';
import type { SpotsParams } from './schema.js';

export type FoundHit = Pick<Hit, 'place' | 'peaks'>;

export interface CxiOutputs {
  readonly cxi: Output;
  readonly geom: Output;
}

/** A .geom file can take the distance and the wavelength from the data, and nothing else. */
function isOnePlace({ all }: FrameGeometries): boolean {
  const keyOf = ({ poni1, poni2, rot1, rot2, rot3 }: Geometry): string =>
    [poni1, poni2, rot1, rot2, rot3].join();
  return new Set(all.map(keyOf)).size === 1;
}

export async function claimCxi(
  { outputs }: JobContext,
  path: string,
  { geometries }: SweepPlan,
): Promise<CxiOutputs> {
  if (geometries?.all[0].wavelength === undefined) {
    throw new InputError('--cxi needs a geometry with a wavelength: add --poni or --wavelength.');
  }
  if (geometries.all[0].distortion !== undefined) {
    throw new InputError('--cxi cannot pass a spline or pixel file on to CrystFEL.');
  }
  if (!isOnePlace(geometries)) {
    throw new InputError('--cxi needs a detector that stays in one place. Choose such --frames.');
  }
  return {
    cxi: await outputs.claimFile(path),
    geom: await outputs.claimFile(path.replace(/\.cxi$/i, '.geom')),
  };
}

/** `dead` flags pixels, and `hot` lists others. */
export async function writeHits(
  context: JobContext,
  { cxi, geom }: CxiOutputs,
  found: readonly FoundHit[],
  from: { params: SpotsParams; plan: SweepPlan; dead: Uint8Array; hot: readonly number[] },
): Promise<void> {
  const { params, plan, dead, hot } = from;
  const { sweep, valid, sources } = plan.measurement;
  const geometryAt = (place: number): Geometry =>
    geometryOf(plan.geometries as FrameGeometries, place);
  const mask = new Uint32Array(dead).map((flag) => flag * MASK_BITS.invalid);
  for (const pixel of hot) mask[pixel] |= MASK_BITS.hot;
  const hits = found.map((hit) => ({
    ...hit,
    geometry: geometryAt(hit.place),
    file: spanWith(sources, sweep.numbers[hit.place]).file,
  }));
  if (hits.length === 0) context.notice(`No frame is a hit, so ${cxi.name} holds none.`);
  const list = {
    sweep,
    valid,
    mask,
    hits,
    dark: plan.detector.dark,
    gain: plan.noise?.gain ?? 1,
    geometry: geometryAt(hits.at(0)?.place ?? 0),
    record: { ...withoutPartFields(params), ...accountOf(plan) },
  };
  await writeCxi(cxi, geom, list, (done) => {
    context.signal.throwIfAborted();
    context.progress('Writing the hits', done, hits.length);
  });
}
