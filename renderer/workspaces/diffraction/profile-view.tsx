import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { useKept } from '../../documents/kept.js';
import { fileName } from '../../format.js';
import { unitWords } from '../../forms/labels.js';
import { inputsOf } from '../../forms/values.js';
import { attempt } from '../../state.js';
import { Toggle } from '../../widgets/controls.js';
import { joinCurves, Plot } from '../../widgets/plot.js';
import { NO_GEOMETRY, type PreviewProps } from './cake-view.js';
import { choosePeak, PeakRow, useFit } from './peak.js';
import { AddPhase, PhaseRows } from './phases.js';
import type { Profile } from './previews.js';
import {
  AddOverlay,
  keepProfile,
  layOver,
  OverlayRows,
  useOverlayFiles,
} from './profile-overlays.js';
import { SavePlot } from './save-plot.js';
import { radialAxis } from './scattering.js';
import { cursor, documents, overlays, params, phases } from './state.js';

export function ProfileView({
  loading,
  placement,
  phases: drawn,
  number,
  options,
}: PreviewProps<Profile>): JSX.Element {
  const profile = loading.value;
  const files = useOverlayFiles();
  const laid = useMemo(
    () =>
      overlays.value.map((overlay) =>
        profile && placement ? layOver(overlay, files.value, profile.unit, placement) : { overlay },
      ),
    [overlays.value, files.value, profile, placement],
  );
  const [fitsPeak, setFitsPeak] = useKept('peak', false);
  const fitted = useFit(fitsPeak ? profile : undefined);
  const curves = useMemo(() => {
    const own = profile && {
      x: profile.radial,
      series: [{ label: 'now', values: profile.intensity }],
    };
    return own && joinCurves([own, ...[...laid, fitted].flatMap((each) => each?.curves ?? [])]);
  }, [laid, fitted]);
  const axis = profile && placement && radialAxis(profile.unit, placement);
  const sticks = useMemo(
    () =>
      axis &&
      drawn?.flatMap(({ colour, lines }) =>
        lines.map(({ twoTheta, ...line }) => ({ ...line, colour, x: axis.of(twoTheta) })),
      ),
    [drawn, profile, placement],
  );
  const keep = (shown: Profile): Promise<void> =>
    keepProfile(
      documents.front.value,
      `${fileName(inputsOf(options)[0])} frame ${number}`,
      shown,
      placement?.wavelength,
    );
  const tools = (
    <>
      {placement && params.value.poni === undefined && (
        <span class="caption" title="It may not be calibrated. A PONI file gives another.">
          header geometry
        </span>
      )}
      {profile && typeof options.sector === 'string' && (
        <span class="caption">sector {options.sector}°</span>
      )}
      <button
        class="quiet"
        title="Keep this curve to compare with others"
        disabled={!profile || loading.isBusy}
        onClick={() => profile && attempt(() => keep(profile))}
      >
        Overlay
      </button>
      <AddOverlay />
      <AddPhase />
      <Toggle label="Peak" isOn={fitsPeak} onChange={setFitsPeak} />
      <SavePlot params={profile && options} shows="profile" name={`profile-${number}`} />
    </>
  );
  const footer = (fitsPeak || laid.length + phases.value.length > 0) && (
    <footer class="overlays">
      {fitsPeak && profile && (
        <PeakRow unit={profile.unit} fitted={fitted} series={(curves?.series.length ?? 0) - 1} />
      )}
      <OverlayRows all={laid} />
      <PhaseRows drawn={drawn ?? []} />
    </footer>
  );
  return (
    <Plot
      title="Profile"
      area="second"
      detail={number}
      tools={tools}
      footer={footer}
      sticks={sticks}
      onRange={fitsPeak ? (low, high): void => choosePeak(profile?.unit, low, high) : undefined}
      hasOwnKeys={true}
      empty={NO_GEOMETRY}
      yLabel="intensity"
      loading={{ ...loading, value: curves, isBusy: loading.isBusy || files.isBusy }}
      xLabel={profile ? unitWords(profile.unit) : ''}
      marker={cursor.value && axis?.of(cursor.value.twoTheta)}
      onHover={(radial) =>
        (cursor.value =
          radial === undefined || !axis ? undefined : { twoTheta: axis.twoTheta(radial) })
      }
    />
  );
}
