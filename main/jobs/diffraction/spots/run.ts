import { binCount } from '../../../../gpu/diffraction/binning.js';
import { ProfileSum, type Profile, type SumState } from '../../../../gpu/diffraction/profiles.js';
import type { Spot } from '../../../../gpu/diffraction/spots.js';
import { sumOf } from '../../../common/numbers.js';
import { counted } from '../../../common/text.js';
import { writeOutput } from '../../../outputs/outputs.js';
import { claimProfiles } from '../../../outputs/profiles/claim.js';
import { noteSources } from '../../../outputs/source-note.js';
import { Parts, type PartRun } from '../../../parts/parts.js';
import type { JobContext } from '../../context.js';
import { openDeviceBeside } from '../../open-early.js';
import { sinkFor } from '../../sink-for.js';
import { decideProfiles, endFrame, sweepParts } from '../analysis.js';
import { claimMask, noGeometry } from '../detector.js';
import { leftOutOf, noticesOf, together, type Tallied } from '../left-out.js';
import { deadPixels, type SweepPlan } from '../plan/make-plan.js';
import { accountOf, agreeOnPlan, openSweep, PartTally, planSweep } from '../planned.js';
import { claimCxi, writeHits, type FoundHit } from './crystfel.js';
import { crossingsOf } from './dead-lines.js';
import { PROBES, type Persistent } from './hot-pixels.js';
import { methodOf, type FrameCount, type SpotsParams, type SpotsResult } from './schema.js';
import { Search } from './search.js';
import { hitsText, SPOT_COLUMNS, SpotFilter } from './table.js';

const SATURATION_EFFECT = 'A spot that holds them comes out too weak.';

/** What a part gives besides its lines. */
interface FramesSearched {
  readonly counts: readonly FrameCount[];
  readonly sum?: SumState;
  readonly tallied?: Tallied;
  /** Only for a CXI file. */
  readonly hits?: readonly FoundHit[];
}

function notePersistent(
  { account, measurement }: SweepPlan,
  { hot, clusters, spots, isFlooded }: Persistent,
  { hitSpots }: SpotsParams,
): void {
  const { name } = measurement.sweep;
  if (isFlooded) {
    account.notice(
      `Over a quarter of the pixels are strong in nearly every frame of ${name}, so the background counts as spots, and hot pixels are not looked for. Raise --threshold, or leave it out.`,
    );
  }
  if (hot.length > 0) {
    const pixels = `${counted(hot.length, 'pixel')} in ${counted(clusters, 'cluster')}`;
    account.fact('hot', pixels, 'inferred', 'they are strong in nearly every frame');
    account.notice(
      `${pixels} are strong in nearly every frame of ${name}, and are left out as hot. --hot-pixels keep overrides this.`,
    );
  }
  if (spots > 0) {
    const effect = spots >= hitSpots ? ', which makes each a hit' : '';
    account.fact(
      'persistent spots',
      `${spots}${effect}`,
      'inferred',
      'they are in nearly every frame, and have tails',
    );
  }
}

export async function run(params: SpotsParams, context: JobContext): Promise<SpotsResult> {
  const { outputs, files } = context;
  const method = methodOf(params);
  context.progress('Opening', 0, 1);
  const opened = await openDeviceBeside(context, openSweep(context, params));
  const plan = await planSweep(context, params, opened);
  const { measurement, detector, geometries } = plan;
  const { sweep, sources } = measurement;
  if (!geometries && method === 'adaptive')
    throw noGeometry(measurement, ', or a fixed --threshold');
  const filters = (geometries?.all ?? [undefined]).map(
    (geometry) => new SpotFilter(params, geometry, detector),
  );
  const search = new Search(context, params, plan);
  if (measurement.gap) context.markPartial(measurement.gap);

  const parts = new Parts(context);
  const table = await sinkFor(context, params.out).table(SPOT_COLUMNS, parts);
  if (params.out !== undefined) await noteSources(outputs, sources, (text) => context.notice(text));
  const hitTable = params.hits === undefined ? undefined : await outputs.claimFile(params.hits);
  const crystfel = params.cxi === undefined ? undefined : await claimCxi(context, params.cxi, plan);
  const profiles =
    params.profiles === undefined ? undefined : await claimProfiles(parts, params.profiles, {});
  const dead = deadPixels(plan);
  const maskFile =
    params.saveMask === undefined ? undefined : await claimMask(context, params.saveMask);

  const isPlanned = await agreeOnPlan(parts, plan);
  const { maps } = search;
  const info =
    maps &&
    (await decideProfiles(
      parts,
      params,
      measurement,
      maps.geometries[0],
      async () => ({ binning: await maps.binning() }),
      accountOf(plan),
    ));
  const writer = info && (await profiles?.open(files, info));
  const [partSum, sum] = [0, 1].map(() => writer && new ProfileSum(binCount(info.binning)));
  const persistent =
    isPlanned && search.probes.length > 0
      ? await parts.decideOnDevice('hot pixels', () => search.persistent())
      : undefined;
  if (persistent) notePersistent(plan, persistent, params);
  if (params.hotPixels === 'mask' && search.probes.length === 0) {
    context.notice(
      `--hot-pixels mask has no effect: it takes ${PROBES.fewest} frames to tell hot pixels from spots. Give them with --mask.`,
    );
  }
  const hot = new Set(persistent?.hot);
  const common = {
    crossings: crossingsOf(dead, detector),
    accepts: hot.size > 0 ? (pixel: number): boolean => !hot.has(pixel) : undefined,
  };

  const tally = new PartTally(plan);
  const make = async (run: PartRun<FramesSearched>): Promise<void> => {
    const counts: FrameCount[] = [];
    const found: FoundHit[] = [];
    const write = async (frame: number, spots: readonly Spot[]): Promise<void> => {
      const { rows, count } = filters[geometries?.places?.[frame] ?? 0].select(
        sweep.numbers[frame],
        spots,
      );
      counts.push(count);
      if (crystfel && count.hit)
        found.push({
          place: frame,
          peaks: rows.map(({ spot }) => [spot.x, spot.y, spot.intensity]),
        });
      await table.write(rows);
      tally.endFrame(frame);
      await endFrame(run, frame, () => ({
        counts: counts.splice(0),
        sum: partSum?.take(),
        tallied: tally.take(),
        hits: found.splice(0),
      }));
    };
    for (const { start, end } of search.runsIn(run.items)) {
      // With profiles, a frame's spots wait for its profile, so that a part ends in both files at once.
      const waiting: Spot[][] = [];
      const withProfile = async (place: number, profile: Profile): Promise<void> => {
        partSum?.add(profile);
        await writer?.write(start + place, profile);
        await write(start + place, waiting.shift() as Spot[]);
      };
      const sink = (place: number, spots: Spot[]): Promise<void> | void =>
        writer ? void waiting.push(spots) : write(start + place, spots);
      await search.pass(
        { start, end },
        { ...common, sink, profiles: writer && withProfile, tallying: tally.from(start) },
      );
    }
  };

  const perFrame: FrameCount[] = [];
  const hits: FoundHit[] = [];
  let tallied: Tallied | undefined;
  const cut = sweepParts(measurement, writer && info.binning);
  await parts.make({ stage: 'Finding spots', ...cut, flush: writer?.flush, make }, (part) => {
    for (const count of part.counts) perFrame.push(count);
    for (const hit of part.hits ?? []) hits.push(hit);
    if (part.sum) sum?.addState(part.sum);
    tallied = together(tallied, part.tallied);
  });
  await table.finish();
  if (sum) await writer?.finish(sum.total());
  if (hitTable) await writeOutput(hitTable, hitsText(perFrame));
  if (crystfel) await writeHits(context, crystfel, hits, { params, plan, dead, hot: [...hot] });
  for (const pixel of hot) dead[pixel] = 1;
  await maskFile?.({ ...detector, mask: dead });
  for (const notice of noticesOf(tallied, SATURATION_EFFECT, measurement.valid))
    context.notice(notice);

  return {
    method,
    frames: sweep.frames,
    missingFrames: measurement.missing,
    spots: sumOf(perFrame.map((count) => count.spots)),
    hits: perFrame.filter(({ hit }) => hit).length,
    perFrame,
    bytesRead: files.bytesRead,
    leftOut: leftOutOf(
      [...plan.masked, ...(hot.size > 0 ? [{ reason: 'hot', pixels: hot.size }] : [])],
      tallied,
    ),
    sources,
    facts: plan.account.facts,
  };
}
