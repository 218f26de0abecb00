// Makes up for a beam that is not in the projections what it was in the flats.
import { InputError } from '../../../common/errors.js';
import { median, robustSpread } from '../../../common/numbers.js';
import { inOrder } from '../../../../gpu/tomo/center/views.js';
import { measureAir, type Air } from './air.js';
import { beamRecordOf, reachOf, type BeamRecord } from './beam-records.js';
import { percent, rounded } from './findings.js';
import type { CorrectedPlanning, Series } from './planning.js';
import { levelOf, quantile } from './profiles.js';

/** Changes of the beam below these are left alone: recorded ones, and those seen in the air. */
const LEAST_CHANGE = { recorded: 0.01, seen: 0.03 };
/** Air above this is exposed more than the flats were. Below the others it may be a container. */
const AIR = { brightest: 1.1, clear: 0.9, dimmest: 0.85 };
/** Flicker above this is worth a notice where nothing can be done about it. */
const MOST_FLICKER = 0.02;

/** How much a level changes from one angle to the next, beyond a steady trend. */
function flickerOf(levels: readonly number[], angles: readonly number[]): number {
  const logs = inOrder(angles).map(({ projection }) => Math.log(levels[projection]));
  const bends = logs.slice(2).map((after, at) => after - 2 * logs[at + 1] + logs[at]);
  return robustSpread(bends) / Math.sqrt(6);
}

function rangeOf(beams: readonly number[]): string {
  const [least, most] = [0, 1].map((end) => rounded(quantile(beams, end), 2));
  return `${least === most ? least : `${least} to ${most}`} times that of the flats`;
}

function normalised(
  { params, findings }: CorrectedPlanning,
  { name, beams }: BeamRecord,
  isAsked: boolean,
): number[] {
  const bad = beams.findIndex((beam) => !(beam > 0 && beam < Infinity));
  if (bad >= 0) {
    throw new InputError(
      `By ${name}, some projections of ${params.input} have no beam. Leave them out with ` +
        '--exclude, or add --normalize none.',
    );
  }
  findings.fact('beam', rangeOf(beams), name === 'the air' ? 'inferred' : 'read', name);
  if (!isAsked) {
    findings.correction(
      'beam',
      `The beam of ${params.input} is ${rangeOf(beams)}, so it is normalised by ${name}. ` +
        '--normalize none overrides this.',
    );
  }
  return beams.map((beam) => 1 / beam);
}

/** Whether the frames do not bear a record out. */
function contradicts(
  { beams }: BeamRecord,
  air: Air,
  levels: readonly number[],
  { angles }: Series,
): boolean {
  if (!beams.every((beam) => beam > 0 && beam < Infinity)) return true;
  const divided = (own: readonly number[]): number[] => own.map((level, at) => level / beams[at]);
  if (flickerOf(divided(levels), angles) > 1.5 * flickerOf(levels, angles) + 0.002) return true;
  const offOne = (own: readonly number[]): number =>
    quantile(
      own.map((level) => Math.abs(Math.log(level))),
      0.9,
    );
  if (air.isClear) return offOne(divided(air.levels)) > offOne(air.levels) + LEAST_CHANGE.seen;
  return median(divided(levels)) > Math.max(AIR.brightest, median(levels));
}

/** The beams by the air, if it shows that they change or are stronger than in the flats. */
function beamsInAir(
  { findings, params }: CorrectedPlanning,
  { levels }: Air,
): readonly number[] | undefined {
  const [dim, usual, bright] = [0.01, 0.5, 0.99].map((share) => quantile(levels, share));
  const noise = Math.min(robustSpread(levels), LEAST_CHANGE.recorded);
  const changes = bright - dim > LEAST_CHANGE.seen * usual + 5 * noise;
  if (!levels.every((level) => level > 0)) return undefined;
  if (usual > AIR.brightest || (changes && bright > AIR.dimmest)) return levels;
  if (changes) return levels.map((level) => level / bright);
  if (usual < AIR.clear) {
    const transmission = `a steady transmission of ${rounded(usual, 2)}`;
    findings.fact('edges', transmission, 'inferred', 'the outermost columns');
    findings.notice(
      'beam',
      `Both edges of ${params.input} have ${transmission}. If they are air, add --normalize air; ` +
        'if they are a container, --normalize none.',
    );
  }
  return undefined;
}

/** The factor on each projection's transmission, if any is needed. `profiles` are that transmission. */
export function planGains(
  planning: CorrectedPlanning,
  series: Series,
  profiles: readonly Float32Array[],
): number[] | undefined {
  const { params, correction, findings } = planning;
  const implied =
    params.air !== undefined ? 'air' : params.monitor !== undefined ? 'monitor' : undefined;
  const wanted = params.normalize ?? implied;
  if (wanted === 'none' || (!correction.takeLog && !wanted)) return undefined;
  if (!correction.takeLog) {
    throw new InputError(
      `--normalize works on counts, and ${params.input} is read as attenuation.`,
    );
  }
  const air = measureAir(planning, profiles);
  if (wanted === 'air') {
    if (!air.isClear) {
      findings.notice(
        'beam',
        `The ${params.air === undefined ? 'edges' : `columns ${params.air}`} of ${params.input} do not look like air. --air names other columns.`,
      );
    }
    return normalised(planning, { name: 'the air', beams: air.levels }, true);
  }
  const record = beamRecordOf(planning, series.frames);
  if (record && wanted) return normalised(planning, record, true);

  const levels = profiles.map(levelOf);
  if (record?.beams.some((beam) => beam > 0) && reachOf(record.beams) > LEAST_CHANGE.recorded) {
    if (!contradicts(record, air, levels, series)) return normalised(planning, record, false);
    findings.notice(
      'beam',
      `The frames of ${params.input} do not bear out ${record.name}, so they are not normalised by ` +
        'that. --normalize overrides this.',
    );
  }
  const beams = air.isClear ? beamsInAir(planning, air) : undefined;
  if (beams) return normalised(planning, { name: 'the air', beams }, false);
  const flicker = flickerOf(levels, series.angles);
  if (flicker > MOST_FLICKER && levels.length > 30) {
    findings.notice(
      'beam',
      `The beam of ${params.input} flickers by ${percent(flicker)}, and its edges show no air to ` +
        'normalise by. Give --air or --monitor.',
    );
  }
  return undefined;
}
