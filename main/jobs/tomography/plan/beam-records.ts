// What a scan records of its beam: a monitor, and exposure times.
import { InputError } from '../../../common/errors.js';
import { meanOf } from '../../../common/numbers.js';
import type { Quantity } from '../../../common/units.js';
import { flatPositions } from '../references.js';
import type { CorrectedPlanning } from './planning.js';
import { quantile } from './profiles.js';
import { chooseReferences } from './roles.js';

export interface BeamRecord {
  /** Such as `the monitor`. */
  readonly name: string;
  /** The beam of each projection as a multiple of its flats'. */
  readonly beams: readonly number[];
}

/** Undefined unless the list has a value for each projection, or for each stored frame. */
function relativeToFlats(
  { stored, scan, correction }: CorrectedPlanning,
  frames: readonly number[],
  list: Quantity | undefined,
): number[] | undefined {
  const values = list?.values ?? [];
  const all = stored.parts.frames;
  const count = scan.projections.frames;
  const coversAll = values.length === all?.stored && all.projections.length === count;
  if (!coversAll && values.length !== count) return undefined;
  const ofProjection = (frame: number): number =>
    values[coversAll ? all.projections[frame] : frame];

  const { flats } = chooseReferences(scan, correction.roles, correction.flatMode);
  const series = typeof flats === 'object' ? flats : [];
  const ofFlats = series.map(({ pieces }) =>
    meanOf(
      pieces.flatMap(({ stack, frames: own, places = [] }) => {
        if (stack === scan.projections) return own.map(ofProjection);
        return coversAll ? places.map((place) => values[place]) : [];
      }),
    ),
  );
  // Flats without an entry are taken to have had the beam of the nearest projection.
  const nearest = (after: number): number =>
    ofProjection(frames.find((frame) => frame >= after) ?? frames[frames.length - 1]);
  const references =
    series.length > 0 ? series.map(({ after }, at) => ofFlats[at] || nearest(after)) : [nearest(0)];
  const positions = flatPositions(
    series.length > 0 ? series.map(({ after }) => after) : [0],
    count,
  );
  return frames.map((frame) => {
    const position = positions[frame];
    const [before, after] = [references[Math.floor(position)], references[Math.ceil(position)]];
    return ofProjection(frame) / (before + (position % 1) * (after - before));
  });
}

/** How far the beams are from their flats', at most, as a logarithm. */
export function reachOf(beams: readonly number[]): number {
  return quantile(
    beams.map((beam) => Math.abs(Math.log(beam)) || 0),
    1,
  );
}

/** The record that the options ask for, or else the best that the scan has. */
export function beamRecordOf(
  planning: CorrectedPlanning,
  frames: readonly number[],
): BeamRecord | undefined {
  const { params, stored, scan } = planning;
  const typed = stored.lists.monitor;
  const monitor = relativeToFlats(planning, frames, typed ?? stored.parts.monitor);
  const exposure = relativeToFlats(planning, frames, stored.parts.exposures);
  if (typed && !monitor) {
    throw new InputError(
      `${params.monitor} has ${typed.values.length} values for ${scan.projections.frames} projections.`,
      { field: 'monitor' },
    );
  }
  const byMonitor = monitor && { name: 'the monitor', beams: monitor };
  const byExposure = exposure && { name: 'the exposure times', beams: exposure };
  const wanted = params.normalize ?? (typed && 'monitor');
  if (wanted) {
    const record = wanted === 'monitor' ? byMonitor : byExposure;
    if (record) return record;
    throw new InputError(
      `--normalize ${wanted} needs ${wanted === 'monitor' ? "a monitor's value" : 'an exposure time'} for each projection, and ${params.input} has none.`,
    );
  }
  if (!monitor || !exposure) return byMonitor ?? byExposure;
  if (!monitor.some((beam) => beam > 0) || reachOf(monitor) === 0) return byExposure;
  // A monitor that counts during the exposure has its length in it already. One that reads a current has not.
  const rates = monitor.map((beam, at) => beam / exposure[at]);
  if (reachOf(rates) <= reachOf(monitor)) return byMonitor;
  return {
    name: 'the monitor and the exposure times',
    beams: monitor.map((beam, at) => beam * exposure[at]),
  };
}
