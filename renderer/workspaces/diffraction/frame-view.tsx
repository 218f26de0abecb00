// A frame with its cake and its profile, and one cursor through all three.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Placement, StackInfo } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { call } from '../../bridge.js';
import { fileName, shortNumber, stackWords } from '../../format.js';
import { unitWords, withLabels } from '../../forms/labels.js';
import { useProblem } from '../../forms/problems.js';
import { inputsOf } from '../../forms/values.js';
import { attempt, themeColour, type Params } from '../../state.js';
import { AccountPanel } from '../../widgets/account-panel.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import { evenAxis } from '../../widgets/image-axes.js';
import type { Overlay } from '../../widgets/image-figure.js';
import { ImageView } from '../../widgets/image-view.js';
import { strokeCross, type Point } from '../../widgets/paint-image.js';
import { joinCurves, Plot } from '../../widgets/plot.js';
import { Views } from '../../widgets/views.js';
import { FrameImage } from './frame-image.js';
import {
  cakeOptions,
  detectorOptions,
  ofFrame,
  previewCake,
  previewProfile,
  previewSpots,
  spotOptions,
  type Cake,
  type Profile,
} from './previews.js';
import {
  AddOverlay,
  keepProfile,
  layOver,
  OverlayList,
  useOverlayFiles,
} from './profile-overlays.js';
import { SavePlot } from './save-plot.js';
import { placementOf, radialAxis } from './scattering.js';
import { cursor, documents, frame, overlays, params, spotParams, task } from './state.js';

const PAUSE = { delay: 100 };
const NO_GEOMETRY = 'The file does not say where the detector is. Choose a PONI file.';

interface PreviewProps<Value> {
  readonly loading: Loading<Value>;
  readonly placement?: Placement;
  /** The frame's, and the options that give the preview. */
  readonly number: number;
  readonly options: Params;
}

function CakeView({ loading, placement, number, options }: PreviewProps<Cake>): JSX.Element {
  const cake = loading.value;
  const common = {
    title: 'Cake',
    area: 'first',
    detail: number,
    loading,
    stretches: true,
    empty: NO_GEOMETRY,
    look: { map: 'inferno', isLog: true } as const,
  };
  if (!cake || !placement) return <ImageView {...common} />;
  const { width, height, range, sector } = cake;
  const axis = radialAxis(cake.unit, placement);
  const [binWidth, sectorWidth] = [(range[1] - range[0]) / width, (sector[1] - sector[0]) / height];
  const at = ({ x, y }: Point): [number, number] => [
    range[0] + x * binWidth,
    sector[0] + y * sectorWidth,
  ];
  const marked = cursor.value;
  const overlay: Overlay = (context, viewport) => {
    if (!marked) return;
    const x = (axis.of(marked.twoTheta) - range[0]) / binWidth;
    const y = (((marked.azimuth ?? NaN) - sector[0] + 720) % 360) / sectorWidth;
    context.strokeStyle = themeColour('mark');
    strokeCross(context, viewport, { x, y }, cake);
  };
  return (
    <ImageView
      {...common}
      overlay={overlay}
      axes={{
        x: evenAxis(unitWords(cake.unit), range, width),
        y: evenAxis('χ (°)', sector, height),
      }}
      tools={
        <>
          <span class="caption">
            {width} × {height} bins
          </span>
          <SavePlot params={options} shows="cake" name={`cake-${number}`} />
        </>
      }
      describe={(place) =>
        `${axis.quantity} ${shortNumber(at(place)[0])} ${axis.unit} · χ ${at(place)[1].toFixed(1)} °`
      }
      onHover={(place) =>
        (cursor.value = place && { twoTheta: axis.twoTheta(at(place)[0]), azimuth: at(place)[1] })
      }
    />
  );
}

function ProfileView({ loading, placement, number, options }: PreviewProps<Profile>): JSX.Element {
  const profile = loading.value;
  const files = useOverlayFiles();
  const laid = useMemo(
    () =>
      overlays.value.map((overlay) =>
        profile && placement ? layOver(overlay, files.value, profile.unit, placement) : { overlay },
      ),
    [overlays.value, files.value, profile, placement],
  );
  const curves = useMemo(() => {
    const own = profile && {
      x: profile.radial,
      series: [{ label: 'now', values: profile.intensity }],
    };
    return own && joinCurves([own, ...laid.flatMap((each) => each.curves ?? [])]);
  }, [laid]);
  const axis = profile && placement && radialAxis(profile.unit, placement);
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
      <SavePlot params={profile && options} shows="profile" name={`profile-${number}`} />
    </>
  );
  return (
    <Plot
      title="Profile"
      area="second"
      detail={number}
      tools={tools}
      footer={laid.length > 0 && <OverlayList all={laid} />}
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

export function FrameView({ source, info }: { source: Source; info: StackInfo }): JSX.Element {
  const place = Math.max(info.numbers?.indexOf(frame.value) ?? 0, 0);
  const number = info.numbers?.[place] ?? 0;
  const described = detectorOptions(params.value);
  const detector = useLoad(described, () => call('detector', { params: described }), { delay: 50 });
  const { facts, notices, geometryError, geometryField } = detector.value ?? {};
  const fault = geometryError && withLabels('integrate', geometryError);
  useProblem(detector.isBusy ? undefined : geometryField, fault);
  const placement = detector.value && placementOf(detector.value, place);

  const options = ofFrame(params.value, number);
  const caking = cakeOptions(params.value, number);
  const finding = ofFrame(spotOptions(params.value, spotParams.value), number);
  const profile = useLoad(
    options,
    placement && ((): Promise<Profile> => previewProfile(options)),
    PAUSE,
  );
  const spots = useLoad(
    finding,
    task.value === 'spots' ? (): Promise<Point[]> => previewSpots(finding) : undefined,
    PAUSE,
  );
  const cake = useLoad(caking, placement && ((): Promise<Cake> => previewCake(caking)), PAUSE);
  const unplaced = { isBusy: detector.isBusy, error: detector.error ?? fault };
  return (
    <Views name="frame">
      <FrameImage
        source={source}
        info={info}
        detector={detector}
        placement={placement?.hasPanels ? undefined : placement}
        spots={spots}
      />
      <ProfileView
        loading={placement ? profile : unplaced}
        placement={placement}
        number={number}
        options={options}
      />
      <CakeView
        loading={placement ? cake : unplaced}
        placement={placement}
        number={number}
        options={caking}
      />
      <AccountPanel
        kind="integrate"
        loading={{ isBusy: detector.isBusy }}
        summary={stackWords(info, 'frame')}
        facts={facts}
        notices={notices}
      />
    </Views>
  );
}
