// An A/B session in words and a table, for the terminal, Markdown and the window.
import type { Estimate } from '../../../../gpu/lab/statistics.js';
import { withPrefix } from '../../../common/text.js';
import type { AbResult, Clocks, SideResult, SideSpeed, SizePoint } from './schema.js';

export interface SessionText {
  readonly title: string;
  /** The first row is the heading. */
  readonly rows: readonly (readonly string[])[];
  readonly findings: readonly string[];
}

/** What to do about an inconclusive session, by what stopped it. */
const ADVICE = {
  time: 'To settle it, raise --time-limit, or --size if a launch is short, and keep other work off the device.',
  precision: 'The ratio is close to the margin. To settle it, lower --precision or raise --margin.',
};

function difference(value: number | null): string {
  if (value === null) return 'not finite';
  return value === 0 ? '0' : value.toExponential(1);
}

function percent(share: number): string {
  return `${Number((100 * share).toPrecision(2))}%`;
}

export function ratioText({ ratio, interval }: Estimate): string {
  const range = interval
    ? `95% interval ${interval.map((end) => end.toFixed(3)).join(' to ')}`
    : 'too few blocks for an interval';
  return `${ratio.toFixed(3)} (${range})`;
}

/** Each row has its name, A's figure and B's. */
export function figureRows({ a, b, unit, reference, ceilings }: AbResult): string[][] {
  const row = (name: string, cell: (side: SideResult) => string): string[] => [
    name,
    cell(a),
    cell(b),
  ];
  const isReference = (side: SideResult): boolean => reference === 'A' && side === a;
  const checks = [
    row(reference === 'A' ? 'error against A' : 'error against float64', (side) =>
      isReference(side) ? 'the reference' : difference(side.error),
    ),
    row('change on a rerun', ({ rerun }) => difference(rerun)),
    row('tolerance', ({ tolerance }) => difference(tolerance)),
  ];
  if (!a.speed || !b.speed || !ceilings) return checks;
  const speeds = [a.speed, b.speed];
  const timed = (name: string, cell: (speed: SideSpeed) => string): string[] => [
    name,
    ...speeds.map(cell),
  ];
  const time = (milliseconds: number): string => milliseconds.toPrecision(4);
  return [
    ...checks,
    timed('median, ms', ({ median }) => time(median)),
    timed('minimum, ms', ({ minimum }) => time(minimum)),
    timed(
      'quartiles, ms',
      (speed) => `${time(speed.lowerQuartile)} to ${time(speed.upperQuartile)}`,
    ),
    timed('noise', (speed) => percent((speed.upperQuartile - speed.lowerQuartile) / speed.median)),
    // A kernel that counts operations has them further down.
    ...(unit === 'operations' ? [] : [timed(`${unit}/s`, ({ rate }) => withPrefix(rate))]),
    timed('bytes/s', (speed) => withPrefix(speed.bandwidthShare * ceilings.bytesPerSecond)),
    timed('of the bandwidth', ({ bandwidthShare }) => percent(bandwidthShare)),
    ...(a.speed.arithmeticShare === 0
      ? []
      : [
          timed('operations/s', (speed) =>
            withPrefix(speed.arithmeticShare * ceilings.operationsPerSecond),
          ),
          timed('of the arithmetic', ({ arithmeticShare }) => percent(arithmeticShare)),
        ]),
  ];
}

/** The first row is the heading. There are none if the session has no dispatches. */
export function dispatchRows({ a, b }: AbResult): string[][] {
  const rows = Object.entries({ A: a, B: b }).flatMap(([side, { dispatches = [] }]) =>
    dispatches.map((dispatch) => [
      `${side}: ${dispatch.shader}, ${dispatch.entry}`,
      dispatch.milliseconds?.toPrecision(4) ?? 'not timed',
      String(dispatch.workgroups),
      dispatch.workgroupSize?.join(' x ') ?? 'unknown',
      String(dispatch.workgroupBytes ?? 'unknown'),
    ]),
  );
  const heading = ['dispatch', 'time, ms', 'workgroups', 'threads', 'workgroup memory, bytes'];
  return rows.length > 0 ? [heading, ...rows] : [];
}

export function clocksText(clocks: Clocks): string {
  const { coreMhz, highestCoreMhz, memoryMhz, celsius, watts, heldDownBy } = clocks;
  const highest = highestCoreMhz === null ? '' : ` of ${highestCoreMhz}`;
  const parts = [
    coreMhz !== null && `cores at ${coreMhz}${highest} MHz`,
    memoryMhz !== null && `memory at ${memoryMhz} MHz`,
    celsius !== null && `${celsius} °C`,
    watts !== null && `${Math.round(watts)} W`,
    heldDownBy &&
      (heldDownBy.length > 0 ? `held down by ${heldDownBy.join(' and ')}` : 'not throttled'),
  ];
  return `As timing began: ${parts.filter(Boolean).join(', ') || 'the card told nothing'}.`;
}

function speedFindings({
  verdict,
  ratio,
  interval,
  blocks,
  unsettledBlocks = 0,
  stoppedBy,
  drift,
  ceilings,
  clocks,
  against,
}: AbResult): string[] {
  if (ratio === null || !ceilings) return ['No speed verdict.'];
  const findings = [
    `Ceilings: ${withPrefix(ceilings.bytesPerSecond)}B/s, ${withPrefix(ceilings.operationsPerSecond)} operations/s.`,
    ...(clocks ? [clocksText(clocks)] : []),
    `${blocks} blocks, stopped on ${stoppedBy === 'time' ? 'the time limit' : "the interval's width"}.`,
    `Verdict on B: ${verdict}. A's time / B's time = ${ratioText({ ratio, interval })}.`,
  ];
  if (verdict === 'inconclusive') findings.push(ADVICE[stoppedBy ?? 'time']);
  if (unsettledBlocks > 0) {
    findings.push(
      `${unsettledBlocks} earlier blocks drifted, and counted as warming up. A longer --warm-up may spare them.`,
    );
  }
  if (drift !== null) {
    findings.push(
      `Drift: both sides were ${percent(Math.abs(drift))} ${drift > 0 ? 'slower' : 'faster'} at the end than at the start.`,
    );
  }
  if (against) {
    const basis = against.basis === 'ratios' ? 'relative to A' : 'by bare times';
    findings.push(
      `B against run ${against.run}, ${basis}: ${against.verdict}. Then / now = ${ratioText(against)}.`,
    );
  }
  return findings;
}

/** A line for each size, and for each pair of sizes between which the faster side changes. */
function sweepFindings(points: readonly SizePoint[]): string[] {
  const lines = points.map(({ size, ratio, interval, verdict }) =>
    ratio === null
      ? `Size ${size}: a side is wrong, so the sweep ended here.`
      : `Size ${size}: ${verdict}, ${ratioText({ ratio, interval })}.`,
  );
  const decided = points.filter(({ verdict }) => verdict === 'faster' || verdict === 'slower');
  const crossings = decided.slice(1).flatMap(({ size, verdict }, place) => {
    const before = decided[place];
    if (before.verdict === verdict) return [];
    return `The sides cross between sizes ${before.size} and ${size}: B becomes ${verdict}.`;
  });
  return [...lines, ...crossings];
}

export function titleOf(
  { kernel, conditions }: Pick<AbResult, 'kernel' | 'conditions'>,
  device: string,
): string {
  const input = 'size' in conditions ? `size ${conditions.size}` : conditions.data;
  const clock = conditions.clock === 'wall' ? 'wall time' : 'GPU timestamps';
  const where = device && `, on ${device}`;
  return `${kernel}, ${input}${where}; ${clock}, cache ${conditions.cache}`;
}

export function sessionText(result: AbResult, device: string): SessionText {
  const { a, b, between, checked, outputs } = result;
  const gap =
    between === null
      ? 'The relative difference of B from A is not a finite number.'
      : `B differs from A by ${difference(between)}.`;
  const faults = Object.entries({ A: a.fault, B: b.fault }).filter(([, fault]) => fault !== null);
  return {
    title: titleOf(result, device),
    rows: [['', `A: ${a.label}`, `B: ${b.label}`], ...figureRows(result)],
    findings: [
      `${gap} ${Math.min(checked, outputs)} of ${outputs} outputs were compared with the reference.`,
      ...faults.map(([side, fault]) => `${side} is wrong: ${fault}.`),
      ...speedFindings(result),
      ...sweepFindings(result.points ?? []),
    ],
  };
}
