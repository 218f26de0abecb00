import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { DetectorInfo, Picture, Placement, StackInfo } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { beside } from '../../../main/common/file-names.js';
import { maskOf } from '../../../main/common/mask-runs.js';
import { call } from '../../bridge.js';
import { shortNumber } from '../../format.js';
import { attempt, say } from '../../state.js';
import { Choices, Notes, Slider, Toggle } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import type { Point } from '../../widgets/paint-image.js';
import { readPlane } from '../../widgets/planes.js';
import { frameOverlay } from './frame-overlay.js';
import {
  commitMask,
  maskRequest,
  redo,
  undo,
  withShape,
  type Shape,
  type Tool,
} from './mask-drawing.js';
import { anglesAt, radialAxis } from './scattering.js';
import { cursor, frame, maskHistory } from './state.js';

const TOOLS: Record<Tool, string> = {
  move: 'Move',
  rectangle: 'Box',
  circle: 'Circle',
  line: 'Line',
};

interface FrameImageProps {
  readonly source: Source;
  readonly info: StackInfo;
  readonly detector: Loading<DetectorInfo>;
  /** Of the frame that is shown. */
  readonly placement: Placement | undefined;
  readonly spots: Loading<readonly Point[]>;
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
  return [pixel, ...values, `χ ${azimuth.toFixed(1)} °`].join(' · ');
}

function useUndoKeys(): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (
        !(event.ctrlKey || event.metaKey) ||
        event.key.toLowerCase() !== 'z' ||
        event.target instanceof HTMLInputElement
      )
        return;
      (event.shiftKey ? redo : undo)();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}

export function FrameImage({
  source,
  info,
  detector,
  placement,
  spots,
}: FrameImageProps): JSX.Element {
  const [tool, setTool] = useState<Tool>('move');
  const [erases, setErases] = useState(false);
  const [showsRings, setShowsRings] = useState(true);
  const [shape, setShape] = useState<Shape>();
  const [isCommitting, setCommitting] = useState(false);
  useUndoKeys();
  const numbers = info.numbers ?? [];
  const index = Math.max(numbers.indexOf(frame.value), 0);
  const raw = useLoad([source, index], () => readPlane(source, 0, index, 'frame'));
  const known = detector.value;
  const mask = useMemo(() => maskOf(known?.maskRuns ?? [], info), [known]);
  const picture = useMemo(
    () => (raw.value && known ? withoutInvalid(raw.value, mask, known) : raw.value),
    [raw.value, mask],
  );

  // Drawing on or saving anything but the mask that the form names would lose that.
  const hasMask = known !== undefined && !detector.isBusy && !isCommitting;

  const onStroke = (from: Point, to: Point, isDone: boolean): void => {
    setShape(isDone ? undefined : { tool, from, to });
    if (!isDone) return;
    const drawn = withShape(mask, info, { tool, from, to }, Number(!erases));
    setCommitting(true);
    attempt(() => commitMask(drawn, info).finally(() => setCommitting(false)));
  };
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
        notes={[detector.error, known?.geometryError, spots.error]
          .filter((error) => error !== undefined)
          .slice(0, 1)}
      />
      <Slider
        label="Frame"
        value={index}
        count={info.frames}
        text={String(numbers[index])}
        onChange={(next) => (frame.value = numbers[next])}
      />
      <div class="row">
        <span class="caption">Mask</span>
        <Choices label="Mask tool" options={TOOLS} value={tool} onChange={setTool} />
        <Toggle label="Erase" isOn={erases} onChange={setErases} />
        <button class="quiet" disabled={maskHistory.value.past.length === 0} onClick={undo}>
          Undo
        </button>
        <button class="quiet" disabled={maskHistory.value.future.length === 0} onClick={redo}>
          Redo
        </button>
        <button
          class="quiet end"
          disabled={!hasMask || !raw.value}
          onClick={() => attempt(saveMask)}
        >
          Save…
        </button>
      </div>
    </>
  );
  const tools = (
    <>
      {spots.value && <span class="caption">{spots.value.length} spots</span>}
      <Toggle label="Rings" isOn={showsRings} onChange={setShowsRings} />
    </>
  );
  return (
    <ImageView
      title="Frame"
      area="main"
      tools={tools}
      controls={controls}
      look={{ map: 'inferno', isLog: true }}
      loading={{
        ...raw,
        value: picture,
        isBusy: raw.isBusy || detector.isBusy || isCommitting || spots.isBusy,
      }}
      pixel={placement && { size: 1000 * Math.hypot(...placement.column), unit: 'mm' }}
      overlay={frameOverlay({
        size: info,
        placement,
        showsRings,
        shape,
        spots: spots.value ?? [],
        cursor: cursor.value,
      })}
      describe={(place) => describe(placement, place)}
      onHover={(place) => (cursor.value = place && placement && anglesAt(placement, place))}
      onStroke={tool === 'move' || !hasMask ? undefined : onStroke}
    />
  );
}
