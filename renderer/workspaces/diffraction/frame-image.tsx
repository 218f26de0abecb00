import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { DetectorInfo, Picture, Placement, StackInfo } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { beside } from '../../../main/common/file-names.js';
import { maskOf } from '../../../main/common/mask-runs.js';
import { call } from '../../bridge.js';
import { useKept } from '../../documents/kept.js';
import { shortNumber, unbroken } from '../../format.js';
import { attempt, say } from '../../state.js';
import { Notes, Slider, Toggle } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import { ImageView, type ImageProps } from '../../widgets/image-view.js';
import type { Point } from '../../widgets/paint-image.js';
import { readPlane } from '../../widgets/planes.js';
import { frameOverlay } from './frame-overlay.js';
import { maskRequest } from './mask-drawing.js';
import { useMaskTools } from './mask-tools.js';
import type { DrawnPhase } from './phases.js';
import { sectorOf } from './previews.js';
import { anglesAt, radialAxis } from './scattering.js';
import { cursor, frame, params } from './state.js';

interface FrameImageProps {
  readonly source: Source;
  readonly info: StackInfo;
  readonly detector: Loading<DetectorInfo>;
  /** Of the frame that is shown. */
  readonly placement: Placement | undefined;
  readonly spots?: Loading<readonly Point[]>;
  readonly phases: Loading<readonly DrawnPhase[]>;
  /** A view's own. Its gestures give way to those of a mask tool. */
  readonly more?: Pick<ImageProps, 'controls' | 'overlay' | 'handles' | 'onHandle' | 'onClick'>;
}

function withoutInvalid(
  picture: Picture,
  mask: Uint8Array,
  { lowest, highest, dummy }: DetectorInfo,
): Picture {
  const isDummy = (value: number): boolean =>
    dummy !== undefined && value >= dummy[0] && value <= dummy[1];
  return {
    ...picture,
    values: picture.values.map((value, pixel) =>
      mask[pixel] || value < lowest || value > highest || isDummy(value) ? NaN : value,
    ),
  };
}

function describe(placement: Placement | undefined, place: Point): string {
  const pixel = `${Math.floor(place.x)}, ${Math.floor(place.y)}`;
  if (!placement) return pixel;
  const { twoTheta, azimuth } = anglesAt(placement, place);
  const values = (placement.wavelength ? ['2th_deg', 'q_nm^-1', 'd_A'] : ['2th_deg']).map(
    (name) => {
      const { quantity, unit, of } = radialAxis(name, placement);
      return `${quantity} ${shortNumber(of(twoTheta))} ${unit}`;
    },
  );
  return [pixel, ...values, `χ ${azimuth.toFixed(1)} °`].map(unbroken).join(' · ');
}

export function FrameImage({
  source,
  info,
  detector,
  placement,
  spots = { isBusy: false },
  phases,
  more,
}: FrameImageProps): JSX.Element {
  const [showsRings, setShowsRings] = useKept('rings', true);
  const numbers = info.numbers ?? [];
  const index = Math.max(numbers.indexOf(frame.value), 0);
  const raw = useLoad([source, index], () => readPlane(source, 0, index, 'frame'));
  const known = detector.value;
  const mask = useMemo(() => maskOf(known?.maskRuns ?? [], info), [known]);
  const picture = useMemo(
    () => (raw.value && known ? withoutInvalid(raw.value, mask, known) : raw.value),
    [raw.value, mask],
  );

  const masking = useMaskTools(info, raw.isBusy ? undefined : raw.value, placement);
  // Saving anything but the mask that the form names would lose that.
  const hasMask = known !== undefined && !detector.isBusy && !masking.isBusy;
  const saveMask = async (): Promise<void> => {
    const [out] = await pick({
      title: 'Save the mask as .edf, .npy, .tif or .mask',
      mode: 'save',
      start: beside(source.paths[0], '_mask.edf'),
    });
    // Other programs know nothing of markers, so the file has all that is shown as left out.
    const shown = mask.map((flag, pixel) => flag | Number(Number.isNaN(picture?.values[pixel])));
    if (out) say(`Wrote ${(await call('writeMask', { ...maskRequest(shown, info), out })).path}`);
  };
  const controls = (
    <>
      <Notes
        notes={[detector.error, spots.error].filter((error) => error !== undefined).slice(0, 1)}
      />
      {more?.controls}
      <Slider
        label="Frame"
        value={index}
        count={info.frames}
        text={String(numbers[index])}
        onChange={(next) => (frame.value = numbers[next])}
      />
      <div class="row wraps">
        {masking.choices}
        <button
          class="quiet end"
          disabled={!hasMask || !raw.value}
          onClick={() => attempt(saveMask)}
        >
          Save mask…
        </button>
      </div>
      {masking.settings}
    </>
  );
  const { handles, onHandle, onClick } = more ?? {};
  const tools = (
    <>
      {spots.value && <span class="caption">{spots.value.length} spots</span>}
      {!phases.value && <Toggle label="Rings" isOn={showsRings} onChange={setShowsRings} />}
    </>
  );
  return (
    <ImageView
      title="Frame"
      area="main"
      detail={numbers[index]}
      tools={tools}
      controls={controls}
      look={{ map: 'inferno', isLog: true }}
      loading={{
        ...raw,
        value: picture,
        isBusy: raw.isBusy || detector.isBusy || masking.isBusy || spots.isBusy || phases.isBusy,
      }}
      pixel={placement && { size: 1000 * Math.hypot(...placement.column), unit: 'mm' }}
      overlay={frameOverlay({
        size: info,
        placement,
        showsRings,
        shapes: masking.shapes,
        sector: params.value.sector ? sectorOf(params.value) : undefined,
        spots: spots.value ?? [],
        cursor: cursor.value,
        phases: phases.value ?? [],
        more: more?.overlay,
      })}
      describe={(place) => describe(placement, place)}
      onHover={(place) => (cursor.value = place && placement && anglesAt(placement, place))}
      {...(masking.gestures.onStroke ? masking.gestures : { handles, onHandle, onClick })}
    />
  );
}
