import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Profiles } from '../../../main/bridge/replies.js';
import { call } from '../../bridge.js';
import { shortNumber } from '../../format.js';
import { useLoad } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import { Plot } from '../../widgets/plot.js';
import { MeshMap } from './mesh-map.js';
import { frame, profiles, spotCounts, step } from './state.js';
import { Waterfall } from './waterfall.js';

const MOST_FRAMES = 1000;
const NO_PROFILES = "Integrate the sweep to a .h5 file to see every frame's profile.";

function showFrame(number: number): void {
  frame.value = number;
  step.value = 'frame';
}

export function SweepView(): JSX.Element {
  const { path } = profiles.value;
  const loading = useLoad(
    profiles.value,
    path === undefined
      ? undefined
      : (): Promise<Profiles> => call('profiles', { path, mostFrames: MOST_FRAMES }),
  );
  const { radial = [], frames = [], total = 0, label = '' } = loading.value ?? {};
  const map = useMemo(
    () =>
      loading.value && {
        ...loading.value,
        values: loading.value.values.map((value) => value || NaN),
      },
    [loading.value],
  );
  const counts = spotCounts.value;
  const curves = useMemo(
    () =>
      counts && {
        x: counts.map((count) => count.frame),
        series: [{ label: 'spots', values: counts.map(({ spots }) => spots) }],
      },
    [counts],
  );
  const [, quantity, unit] = /^(.*) \((.*)\)$/.exec(label) ?? [];
  return (
    <div class="views frame">
      {loading.value?.mesh && path !== undefined ? (
        <MeshMap
          key={JSON.stringify(profiles.value)}
          path={path}
          profiles={loading.value}
          onFrame={showFrame}
        />
      ) : (
        <Waterfall path={path} loading={loading} empty={NO_PROFILES} />
      )}
      <ImageView
        title="Profiles by frame"
        area="first"
        stretches={true}
        tools={
          frames.length < total && (
            <span class="caption">
              {frames.length} of {total} frames
            </span>
          )
        }
        empty={NO_PROFILES}
        look={{ map: 'inferno', isLog: true }}
        loading={{ ...loading, value: map }}
        pixel={{ size: radial[1] - radial[0] || 1, unit }}
        describe={({ x, y }) =>
          `frame ${frames[Math.floor(y)]} · ${quantity} ${shortNumber(radial[Math.floor(x)])} ${unit}`
        }
        onClick={({ y }) => showFrame(frames[Math.floor(y)])}
      />
      <Plot
        title="Spots a frame"
        area="second"
        xLabel="frame"
        yLabel="spots"
        style="points"
        onClick={showFrame}
        empty="Find the sweep's spots to see which frames are hits."
        loading={{ value: curves, isBusy: false }}
        tools={
          counts && (
            <span class="caption">
              {counts.filter(({ hit }) => hit).length} hits of {counts.length}
            </span>
          )
        }
      />
    </div>
  );
}
