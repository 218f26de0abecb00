// A frame with its cake and its profile, and one cursor through all three.
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Placement, StackInfo } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { call } from '../../bridge.js';
import { shortNumber } from '../../format.js';
import { themeColour } from '../../state.js';
import { AccountPanel } from '../../widgets/account-panel.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import { ImageView, type Overlay } from '../../widgets/image-view.js';
import { toScreen, type Point } from '../../widgets/paint-image.js';
import { Plot, type Series } from '../../widgets/plot.js';
import { FrameImage } from './frame-image.js';
import {
  ofFrame,
  previewCake,
  previewProfile,
  previewSpots,
  spotOptions,
  type Cake,
  type Profile,
} from './previews.js';
import { radialAxis } from './scattering.js';
import { cursor, frame, params, spotParams, task } from './state.js';

const PAUSE = { delay: 250 };
/** Those that decide where pixels are and which of them count. */
const DETECTOR_OPTIONS = [
  'input',
  'channel',
  'poni',
  'wavelength',
  'flipRows',
  'mask',
  'flipMask',
  'saturation',
  'lowest',
  'dark',
  'flat',
  'background',
  'gain',
  'mesh',
  'keepGaps',
  'fixedGeometry',
];
const MOST_OVERLAYS = 3;
const NO_GEOMETRY = 'The file does not say where the detector is. Choose a PONI file.';

function CakeView({
  loading,
  placement,
}: {
  loading: Loading<Cake>;
  placement?: Placement;
}): JSX.Element {
  const cake = loading.value;
  const common = {
    title: 'Cake',
    area: 'first',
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
    for (const [from, to] of [
      [
        { x, y: 0 },
        { x, y: height },
      ],
      [
        { x: 0, y },
        { x: width, y },
      ],
    ]) {
      context.moveTo(...toScreen(viewport, from));
      context.lineTo(...toScreen(viewport, to));
    }
    context.stroke();
  };
  return (
    <ImageView
      {...common}
      overlay={overlay}
      pixel={{ size: binWidth, unit: axis.unit }}
      tools={
        <span class="caption">
          {axis.quantity} across, χ {sector[0]}° to {sector[1]}° down
        </span>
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

function ProfileView({
  loading,
  placement,
}: {
  loading: Loading<Profile>;
  placement?: Placement;
}): JSX.Element {
  const profile = loading.value;
  const [overlays, setOverlays] = useState<readonly (Series & { axis: string })[]>([]);
  const axisKey = JSON.stringify([
    profile?.unit,
    profile?.radial[0],
    profile?.radial.at(-1),
    profile?.radial.length,
  ]);
  const fitting = overlays.filter(({ axis }) => axis === axisKey);
  const label = `frame ${frame.value}`;
  const curves = useMemo(
    () =>
      profile && {
        x: profile.radial,
        series: [{ label: 'now', values: profile.intensity }, ...fitting],
      },
    [profile, overlays],
  );
  const axis = profile && placement && radialAxis(profile.unit, placement);
  const keep = (): void =>
    profile &&
    setOverlays(
      [...fitting, { label, values: profile.intensity, axis: axisKey }].slice(-MOST_OVERLAYS),
    );
  const tools = (
    <>
      {placement && params.value.poni === undefined && (
        <span class="caption" title="It may not be calibrated. A PONI file gives another.">
          header geometry
        </span>
      )}
      <button
        class="quiet"
        title="Keep this curve to compare with others on the same axis"
        disabled={!profile || loading.isBusy}
        onClick={keep}
      >
        Overlay
      </button>
      {fitting.length > 0 && (
        <button class="quiet" onClick={() => setOverlays([])}>
          Clear
        </button>
      )}
    </>
  );
  return (
    <Plot
      title="Profile"
      area="second"
      tools={tools}
      empty={NO_GEOMETRY}
      yLabel="intensity"
      loading={{ ...loading, value: curves }}
      xLabel={axis ? `${axis.quantity} (${axis.unit})` : ''}
      marker={cursor.value && axis?.of(cursor.value.twoTheta)}
      onHover={(radial) =>
        (cursor.value =
          radial === undefined || !axis ? undefined : { twoTheta: axis.twoTheta(radial) })
      }
    />
  );
}

export function FrameView({ source, info }: { source: Source; info: StackInfo }): JSX.Element {
  const number = info.numbers?.includes(frame.value) ? frame.value : (info.numbers?.[0] ?? 0);
  const described = Object.fromEntries(DETECTOR_OPTIONS.map((key) => [key, params.value[key]]));
  const detector = useLoad(described, () => call('detector', { params: described }), { delay: 50 });
  const { moving, facts, notices } = detector.value ?? {};
  const placement =
    moving?.placements[moving.places[info.numbers?.indexOf(number) ?? 0]] ??
    detector.value?.placement;

  const options = ofFrame(params.value, number);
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
  const cake = useLoad(options, placement && ((): Promise<Cake> => previewCake(options)), PAUSE);
  const unplaced = {
    isBusy: detector.isBusy,
    error: detector.error ?? detector.value?.geometryError,
  };
  return (
    <div class="views frame">
      <FrameImage
        source={source}
        info={info}
        detector={detector}
        placement={placement?.hasPanels ? undefined : placement}
        spots={spots}
      />
      <CakeView loading={placement ? cake : unplaced} placement={placement} />
      <ProfileView loading={placement ? profile : unplaced} placement={placement} />
      <AccountPanel loading={{ isBusy: detector.isBusy }} facts={facts} notices={notices} />
    </div>
  );
}
