// One row's slice and its residual as an iterative method converges, and for TV several weights side by side.
import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { messageOf } from '../../../main/common/errors.js';
import { isIterative, usualRounds } from '../../../main/common/iterations.js';
import { counted } from '../../../main/common/text.js';
import { change } from '../../forms/values.js';
import type { Params } from '../../state.js';
import { useContrast } from '../../widgets/contrast.js';
import { Panel, Slider } from '../../widgets/controls.js';
import { filesChanged, type Loading } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import { pixelOf } from '../../widgets/planes.js';
import { Plot, type Curves } from '../../widgets/plot.js';
import { Views } from '../../widgets/views.js';
import type { ScanProps } from './scan-view.js';
import { previewSlice, sliceParams, type Slice } from './slice-preview.js';
import { params } from './state.js';

const TYPING_PAUSE_MS = 400;
/** The weights beside the form's, as multiples of it. */
const WEIGHTS = [0.25, 0.5, 2, 4];
const GREY = { map: 'grey', isLog: false } as const;

/** Makes one slice after another, and gives those that there are so far. */
function useSlices(all: readonly Params[]): Loading<readonly Slice[]> {
  const [state, setState] = useState<Loading<readonly Slice[]>>({ isBusy: true });
  useEffect(() => {
    const stop = new AbortController();
    const make = async (): Promise<void> => {
      const value: Slice[] = [];
      for (const options of all) {
        value.push(await previewSlice(options));
        if (stop.signal.aborted) return;
        setState({ value: [...value], isBusy: value.length < all.length });
      }
    };
    const fail = (error: unknown): void => {
      if (!stop.signal.aborted) setState({ error: messageOf(error), isBusy: false });
    };
    setState({ isBusy: true });
    const timer = setTimeout(() => void make().catch(fail), TYPING_PAUSE_MS);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [JSON.stringify(all), filesChanged.value]);
  return state;
}

/** Each has twice the rounds of the one before, so together they cost no more than the last again. */
function earlyRounds(total: number): number[] {
  const rounds = [];
  for (let own = 1; 2 * own <= total; own *= 2) rounds.push(own);
  return rounds;
}

function curvesOf(residuals: readonly number[]): Curves {
  const values = residuals.map((share) => 100 * share);
  return { x: values.map((_, round) => round + 1), series: [{ label: 'residual', values }] };
}

function Convergence({
  options,
  total,
  row,
}: {
  options: Params;
  total: number;
  row: number;
}): JSX.Element {
  const stages = [...earlyRounds(total).map((iterations) => ({ ...options, iterations })), options];
  const own = Number(options.regularization ?? 1) || 1;
  const weights = options.method === 'tv' ? WEIGHTS.map((factor) => factor * own) : [];
  const { value: slices = [], ...loading } = useSlices([
    ...stages,
    ...weights.map((regularization) => ({ ...options, regularization })),
  ]);
  const reached = slices.slice(0, stages.length);
  const latest = reached.at(-1);
  const [chosen, choose] = useState(Infinity);
  const place = Math.min(chosen, reached.length - 1);
  const shown = reached.at(place);
  const curves = useMemo(() => latest?.residuals && curvesOf(latest.residuals), [latest]);
  const converging = { ...loading, isBusy: loading.isBusy && reached.length < stages.length };
  const contrast = useContrast('weights', latest?.values, GREY);
  const pixel = pixelOf({ pixelMicrons: latest?.voxelMicrons });
  return (
    <Views name={weights.length > 0 ? 'weights' : 'iterations'}>
      <ImageView
        title="Slice"
        area="main"
        detail={row}
        loading={{ ...converging, value: shown }}
        pixel={pixel}
        tools={
          shown && (
            <span class="caption">
              row {row}, {counted(shown.iterations ?? 0, 'iteration')}
            </span>
          )
        }
        controls={
          <Slider
            label="Iterations"
            value={Math.max(place, 0)}
            count={reached.length}
            text={String(shown?.iterations ?? '')}
            onChange={(next) => choose(next === reached.length - 1 ? Infinity : next)}
          />
        }
      />
      <Plot
        title="Residual"
        area="plot"
        loading={{ ...converging, value: curves }}
        xLabel="iteration"
        yLabel="% of the data"
        marker={shown?.iterations}
      />
      {weights.map((weight, at) => {
        const value = slices.at(stages.length + at);
        return (
          <ImageView
            key={at}
            title={`Weight ${weight}`}
            area={`weight${at}`}
            loading={{ ...loading, isBusy: loading.isBusy && !value, value }}
            pixel={pixel}
            contrast={contrast}
            controls={
              <button onClick={() => change(params, { regularization: weight })}>
                Use this weight
              </button>
            }
          />
        );
      })}
    </Views>
  );
}

export function IterationsView({ info, row }: ScanProps): JSX.Element {
  const options: Params = { ...sliceParams(params.value), rows: `${row}:${row + 1}` };
  const { method, iterations, bin = 1 } = options;
  if (!isIterative(method)) {
    return (
      <div class="views">
        <Panel
          title="Iterations"
          loading={{ isBusy: false }}
          empty="Choose sirt, cgls or tv as the method."
        />
      </div>
    );
  }
  const total = Number(iterations) || usualRounds(method, info.frames, info.width / Number(bin));
  return <Convergence options={options} total={total} row={row} />;
}
