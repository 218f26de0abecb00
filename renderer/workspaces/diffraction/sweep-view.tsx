import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Picture, Profiles } from '../../../main/bridge/replies.js';
import { call } from '../../bridge.js';
import { DataPath } from '../../documents/kept.js';
import { useFinished } from '../../documents/results.js';
import { shortNumber } from '../../format.js';
import { useLoad } from '../../widgets/hooks.js';
import type { ImageAxes } from '../../widgets/image-axes.js';
import { ImageView } from '../../widgets/image-view.js';
import { Plot } from '../../widgets/plot.js';
import { Views } from '../../widgets/views.js';
import { MeshMap } from './mesh-map.js';
import { PeakByFrame } from './peak.js';
import { SavePlot } from './save-plot.js';
import { documents, frame, profiles, spotList, step } from './state.js';
import { Waterfall } from './waterfall.js';

const MOST_FRAMES = 1000;
const NO_PROFILES = "Integrate the sweep to a .h5 file to see every frame's profile.";

function showFrame(number: number): void {
  if (documents.subject.value.use !== 'frames') return;
  frame.value = number;
  step.value = 'frame';
}

/** An empty bin holds 0. */
export function withGaps(all: Profiles): Picture {
  return { ...all, values: all.values.map((value) => value || NaN) };
}

export function axesOf({ label, radial, frames }: Profiles): ImageAxes {
  return { x: { label, values: radial }, y: { label: 'frame', values: frames } };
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
  const map = useMemo(() => loading.value && withGaps(loading.value), [loading.value]);
  const allProfiles = async (): Promise<{ picture: Picture; axes: ImageAxes }> => {
    const all = await call('profiles', { path: path ?? '' });
    return { picture: withGaps(all), axes: axesOf(all) };
  };
  const spots = useFinished('spots', spotList.value);
  const counts = spots.value?.result.perFrame;
  const integration = useFinished('integrate', profiles.value, profiles.value.run !== undefined);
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
    <Views name="sweep">
      <DataPath.Provider value={path}>
        {loading.value?.mesh && path !== undefined ? (
          <MeshMap
            key={JSON.stringify(profiles.value)}
            path={path}
            profiles={loading.value}
            onFrame={showFrame}
          />
        ) : (
          <Waterfall
            path={path}
            loading={loading}
            empty={NO_PROFILES}
            tools={
              integration.value && (
                <SavePlot
                  params={integration.value.params}
                  run={profiles.value.run}
                  shows="sweep"
                  name="sweep"
                />
              )
            }
          />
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
          whole={frames.length < total ? allProfiles : undefined}
          axes={loading.value && axesOf(loading.value)}
          describe={({ x, y }) =>
            `frame ${frames[Math.floor(y)]} · ${quantity} ${shortNumber(radial[Math.floor(x)])} ${unit}`
          }
          onClick={({ y }) => showFrame(frames[Math.floor(y)])}
        />
      </DataPath.Provider>
      <Plot
        title="Spots a frame"
        area="second"
        xLabel="frame"
        yLabel="spots"
        style="points"
        onClick={showFrame}
        empty="Find the sweep's spots to see which frames are hits."
        loading={{ ...spots, value: curves }}
        tools={
          counts && (
            <span class="caption">
              {counts.filter(({ hit }) => hit).length} hits of {counts.length}
            </span>
          )
        }
      />
      <PeakByFrame unit={loading.value?.unit} onFrame={showFrame} />
    </Views>
  );
}
