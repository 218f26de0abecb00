import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { TimingRecord } from '../../../main/bridge/runs.js';
import { call } from '../../bridge.js';
import { useKept } from '../../documents/kept.js';
import { ResultLabel, useFinished } from '../../documents/results.js';
import { Choices, Panel } from '../../widgets/controls.js';
import { useLoad } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import { readPlane } from '../../widgets/planes.js';
import { Plot, type Curves } from '../../widgets/plot.js';
import { edits } from './edits.js';
import { jobParams, params, session } from './state.js';
import { Verdict } from './verdict.js';

const SIDES = ['A', 'B'] as const;
const BINS = 48;
const NO_SAMPLES = 'A session that passes its checks is timed, and shown here.';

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

export function SessionView(): JSX.Element {
  const { run, difference: path } = session.value;
  const finished = useFinished('ab', { run }, (run ?? path) !== undefined);
  const current = finished.value;
  const [shown, setShown] = useKept<'time' | 'spread'>('lab.samples', 'time');
  const samples = useLoad(
    run,
    run === undefined
      ? undefined
      : async (): Promise<Samples | undefined> =>
          (await call('timings', { run })).records.at(0)?.samples,
  );
  const curves = useMemo(
    () => samples.value && (shown === 'time' ? overTime : distributions)(samples.value),
    [samples.value, shown],
  );
  const difference = useLoad(
    path,
    path === undefined
      ? undefined
      : () => readPlane({ role: 'frames', paths: [path] }, 0, 0, 'difference'),
  );
  const axes =
    shown === 'time'
      ? ({ xLabel: 'sample', yLabel: 'time (ms)', style: 'points' } as const)
      : ({ xLabel: 'time (ms)', yLabel: 'samples', style: 'steps' } as const);
  return (
    <>
      <Panel
        title="Verdict"
        area="verdict"
        empty={!current && 'Compare the two sides to get a verdict.'}
        loading={finished}
        footer={
          current &&
          run !== undefined && (
            <footer>
              <ResultLabel
                kind="ab"
                made={{ run }}
                params={params.value}
                resolve={{ more: edits.value, params: jobParams }}
              />
            </footer>
          )
        }
      >
        {current && <Verdict result={current.result} />}
      </Panel>
      <Plot
        title="Samples"
        area="plot"
        empty={NO_SAMPLES}
        loading={{ ...samples, value: curves }}
        {...axes}
        tools={
          <Choices
            label="Samples"
            options={{ time: 'In order', spread: 'Spread' }}
            value={shown}
            onChange={setShown}
          />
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
