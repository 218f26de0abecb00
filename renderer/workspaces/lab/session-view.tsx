import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { TimingRecord } from '../../../main/bridge/runs.js';
import type { SizePoint } from '../../../main/jobs/lab/ab/schema.js';
import { call } from '../../bridge.js';
import { useKept } from '../../documents/kept.js';
import { ResultLabel, useFinished, type Finished } from '../../documents/results.js';
import { attempt, jobs, say, type Params } from '../../state.js';
import { pick } from '../../widgets/file-picker.js';
import { Choices, Panel } from '../../widgets/controls.js';
import { useLoad } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import { readPlane } from '../../widgets/planes.js';
import { Plot, type Curves } from '../../widgets/plot.js';
import { edits } from './edits.js';
import { jobParams, params, session, SIDE_KEYS, editKey } from './state.js';
import { Verdict } from './verdict.js';

const SIDES = ['A', 'B'] as const;
const BINS = 48;
const NO_SAMPLES = 'A session that passes its checks is timed, and shown here.';

const PLOTS = {
  sizes: { xLabel: 'size', yLabel: "A's time / B's", style: 'lines' },
  time: { xLabel: 'sample', yLabel: 'time (ms)', style: 'points' },
  spread: { xLabel: 'time (ms)', yLabel: 'samples', style: 'steps' },
} as const;

type Samples = TimingRecord['samples'];

function overTime(samples: Samples): Curves {
  return {
    x: samples.map(({ position }) => position),
    series: SIDES.map((label) => ({
      label,
      values: samples.map(({ side, milliseconds }) => (side === label ? milliseconds : null)),
    })),
  };
}

/** The slowest fiftieth would squeeze the rest, and shares the last bin. */
function distributions(samples: Samples): Curves {
  const sorted = samples.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b);
  const width =
    (sorted[Math.floor(0.98 * (sorted.length - 1))] - sorted[0]) / BINS || sorted[0] / BINS;
  const x = Array.from({ length: BINS + 3 }, (_, bin) => sorted[0] + (bin - 1) * width);
  const series = SIDES.map((label) => {
    const values = x.map(() => 0);
    for (const { side, milliseconds } of samples) {
      if (side === label)
        values[1 + Math.min(Math.floor((milliseconds - sorted[0]) / width), BINS)]++;
    }
    return { label, values };
  });
  return { x, series };
}

function overSizes(points: readonly SizePoint[]): Curves {
  const errors = points.map(({ interval }) => (interval ? (interval[1] - interval[0]) / 2 : 0));
  return {
    x: points.map(({ size }) => size),
    series: [
      { label: 'A / B', values: points.map(({ ratio }) => ratio), errors },
      { label: 'equal', values: points.map(() => 1) },
    ],
  };
}

/** The form's options, but a side that shows the very text of the session counts as its side. */
async function comparedParams({ params: then, result }: Finished<'ab'>): Promise<Params> {
  const same = SIDE_KEYS.filter(
    (side) =>
      result.sources &&
      params.value[side] === then[side] &&
      edits.value[editKey(side)] === result.sources[side],
  );
  const sides = Object.fromEntries(same.map((side) => [side, then[side]]));
  return { ...(await jobParams()), ...sides, against: params.value.against ?? then.against };
}

async function exportSession(run: number): Promise<void> {
  const [out] = await pick({ title: 'Export as .html, .md, .csv or .json', mode: 'save' });
  if (!out) return;
  say(`Wrote ${(await call('exportSession', { run, out })).outputs[0]}`);
}

export function VerdictPanel(): JSX.Element {
  const { run, difference: path } = session.value;
  const finished = useFinished('ab', { run }, (run ?? path) !== undefined);
  const current = finished.value;
  const stored = useLoad(run, run === undefined ? undefined : () => call('run', { id: run })).value
    ?.run;
  const latest = jobs.value.findLast(({ kind }) => kind === 'ab');
  const isOvertaken = latest?.status === 'failed' && (latest.run ?? Infinity) > (run ?? 0);
  return (
    <Panel
      title="Verdict"
      area="verdict"
      empty={!current && 'Compare the two sides to get a verdict.'}
      loading={finished}
      tools={
        current &&
        run !== undefined && (
          <button class="quiet" onClick={() => attempt(() => exportSession(run))}>
            Export…
          </button>
        )
      }
      footer={
        current &&
        run !== undefined && (
          <footer>
            <ResultLabel
              kind="ab"
              made={{ run }}
              params={params.value}
              resolve={{ more: edits.value, params: () => comparedParams(current) }}
            />
          </footer>
        )
      }
    >
      {current && (
        <Verdict
          result={current.result}
          device={stored?.id === run ? stored?.device : undefined}
          isOvertaken={isOvertaken}
        />
      )}
    </Panel>
  );
}

export function SessionView(): JSX.Element {
  const { run, difference: path } = session.value;
  const current = useFinished('ab', { run }, (run ?? path) !== undefined).value;
  const [chosen, setShown] = useKept<keyof typeof PLOTS>('lab.samples', 'sizes');
  const points = current?.result.points;
  const shown = chosen === 'sizes' && !points ? 'time' : chosen;
  const isTimed = Boolean(current?.result.verdict);
  const samples = useLoad(
    [run, isTimed],
    run === undefined || !isTimed
      ? undefined
      : async (): Promise<Samples | undefined> =>
          (await call('timings', { run })).records.at(-1)?.samples,
  );
  const curves = useMemo(() => {
    if (points && shown === 'sizes') return overSizes(points);
    return samples.value && (shown === 'spread' ? distributions : overTime)(samples.value);
  }, [samples.value, shown, points]);
  const difference = useLoad(
    path,
    path === undefined
      ? undefined
      : () => readPlane({ role: 'frames', paths: [path] }, 0, 0, 'difference'),
  );
  return (
    <>
      <VerdictPanel />
      <Plot
        title="Samples"
        area="plot"
        empty={NO_SAMPLES}
        loading={{ ...samples, value: curves }}
        {...PLOTS[shown]}
        footer={
          <footer>
            <Choices<string>
              label="Samples"
              options={{ ...(points && { sizes: 'By size' }), time: 'In order', spread: 'Spread' }}
              value={shown}
              onChange={(plot) => setShown(plot as keyof typeof PLOTS)}
            />
          </footer>
        }
      />
      <ImageView
        title="B − A"
        area="image"
        look={{ map: 'diverging', isLog: false, isCentred: true }}
        loading={difference.error ? { isBusy: false } : difference}
        empty={
          current ? 'The image of this session was not kept.' : 'Where the two outputs differ.'
        }
        tools={current?.result.between === 0 && <span class="caption">identical</span>}
      />
    </>
  );
}
