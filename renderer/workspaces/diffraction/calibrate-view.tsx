// A calibrant's predicted rings over its frame, with the cake and the fit's residuals beside it.
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Replies, StackInfo } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { tuplesIn } from '../../../main/jobs/diffraction/calibrate/schema.js';
import { call } from '../../bridge.js';
import { useFinished } from '../../documents/results.js';
import { withLabels } from '../../forms/labels.js';
import { change } from '../../forms/values.js';
import { attempt, themeColour, type Params } from '../../state.js';
import { Toggle } from '../../widgets/controls.js';
import { NumberInput } from '../../widgets/draft-input.js';
import { useLoad } from '../../widgets/hooks.js';
import type { Overlay } from '../../widgets/image-figure.js';
import { toScreen, type Point } from '../../widgets/paint-image.js';
import { Views } from '../../widgets/views.js';
import { CakeView } from './cake-view.js';
import { FitPanel, Residuals } from './calibration-fit.js';
import { FrameImage } from './frame-image.js';
import { usePhaseLines } from './phases.js';
import {
  cakeOptions,
  calibrateOptions,
  detectorOptions,
  previewCake,
  type Cake,
} from './previews.js';
import { placementOf, placeOf } from './scattering.js';
import {
  calibrateParams,
  calibration,
  documents,
  draggedBeam,
  frame,
  params,
  takeGeometry,
} from './state.js';

/** The options that give the document's geometry, or an upright one, for `draftPoni`. */
function draftOptions(): Params {
  const { out, picture, fix, rings, beam, calibrant, ...options } = calibrateOptions(
    params.value,
    calibrateParams.value,
  );
  const { poni, flipRows, wavelength } = params.value;
  return poni === undefined ? options : { wavelength, ...options, poni, flipRows };
}

/** A lasting copy of the geometry that is shown. */
async function keepShown(): Promise<string> {
  return (
    await call('draftPoni', { params: draftOptions(), beam: draggedBeam.value.place, isKept: true })
  ).path;
}

function pointMarks(rings: unknown): Overlay {
  return (context, viewport) => {
    context.strokeStyle = context.fillStyle = themeColour('drawn');
    context.font = '12px system-ui, sans-serif';
    for (const [x, y, ring] of tuplesIn(typeof rings === 'string' ? rings : '')) {
      const [left, top] = toScreen(viewport, { x, y });
      context.strokeRect(left - 4, top - 4, 8, 8);
      context.fillText(String(ring), left + 7, top - 5);
    }
  };
}

function addPoint({ x, y }: Point, ring: number): void {
  const points = [calibrateParams.value.rings, `${x.toFixed(1)}:${y.toFixed(1)}:${ring}`];
  change(calibrateParams, { rings: points.filter(Boolean).join() });
}

function dropBeam(place: Point): void {
  draggedBeam.value = { place };
  change(calibrateParams, { beam: `${place.x.toFixed(1)}:${place.y.toFixed(1)}` });
}

export function CalibrateView({ source, info }: { source: Source; info: StackInfo }): JSX.Element {
  const place = Math.max(info.numbers?.indexOf(frame.value) ?? 0, 0);
  const number = info.numbers?.[place] ?? 0;
  const [held, setHeld] = useState<Point>();
  const [picks, setPicks] = useState(false);
  const [ring, setRing] = useState(1);
  const beam = held ?? draggedBeam.value.place;
  const request = { params: draftOptions(), beam };
  const draft = useLoad(
    request,
    beam && ((): Promise<Replies['draftPoni']> => call('draftPoni', request)),
  );
  // A rough geometry must not be put right behind the user's back.
  const drafted = draft.value && {
    poni: draft.value.path,
    fixedGeometry: true,
    flipRows: undefined,
    wavelength: undefined,
  };
  const values = { ...params.value, ...drafted };
  const described = detectorOptions(values);
  const detector = useLoad(described, () => call('detector', { params: described }));
  const placement = detector.value && placementOf(detector.value, place);
  const caking = cakeOptions(
    { ...detectorOptions(values), background: undefined, unit: '2th_deg' },
    number,
  );
  const cake = useLoad(caking, placement && ((): Promise<Cake> => previewCake(caking)));

  const { calibrant, rings } = calibrateParams.value;
  const hasDistance = draft.value?.hasDistance ?? true;
  const lines = usePhaseLines(
    calibrant && placement && hasDistance ? [{ phase: calibrant }] : [],
    placement,
    info,
  );
  const fit = useFinished('calibrate', calibration.value);
  const overlay = useMemo(() => pointMarks(rings), [rings]);
  const middle = { x: info.width / 2, y: info.height / 2 };
  const centre = beam ?? (placement && placeOf(placement, 0, 0)) ?? middle;
  const useDragged = async (): Promise<void> => {
    const [id, path] = [documents.front.value, await keepShown()];
    documents.within(id, () => takeGeometry(path));
  };
  const controls = (
    <div class="inputs">
      <Toggle label="Click a ring" isOn={picks} onChange={setPicks} />
      {picks && (
        <NumberInput
          label="Its line, counted from 1"
          value={ring}
          onCommit={(typed) => setRing(Math.max(Math.round(typed), 1))}
        />
      )}
      {!picks && !beam && <span>Drag the yellow dot to move the beam.</span>}
      {draggedBeam.value.place && (
        <>
          <button
            class="quiet"
            disabled={!draft.value?.hasDistance}
            onClick={() => attempt(useDragged)}
          >
            Use this geometry
          </button>
          <button class="quiet" onClick={() => (draggedBeam.value = {})}>
            Put back
          </button>
        </>
      )}
      {lines.value?.[0].error && <p class="note">{lines.value[0].error}</p>}
    </div>
  );
  const fault = draft.error ?? detector.error ?? detector.value?.geometryError;
  const unplaced = {
    isBusy: detector.isBusy || draft.isBusy,
    error: fault && withLabels('calibrate', fault),
  };
  return (
    <Views name="calibrate">
      <FrameImage
        source={source}
        info={info}
        detector={detector}
        placement={placement?.hasPanels || !hasDistance ? undefined : placement}
        phases={lines}
        more={{
          controls,
          overlay,
          handles: [centre],
          onHandle(_, to, isDone): void {
            setHeld(isDone ? undefined : to);
            if (isDone) dropBeam(to);
          },
          onClick(point): void {
            if (!picks) return;
            addPoint(point, ring);
            setRing(ring + 1);
          },
        }}
      />
      <CakeView
        loading={
          placement && !draft.error ? { ...cake, isBusy: cake.isBusy || unplaced.isBusy } : unplaced
        }
        placement={placement}
        phases={lines.value}
        number={number}
        options={caking}
        caption={beam && (hasDistance ? 'dragged geometry' : 'dragged, at an assumed 1 m')}
        empty="Press Calibrate, or drag the beam into place."
      />
      <Residuals fit={fit} />
      <FitPanel fit={fit} keepShown={keepShown} />
    </Views>
  );
}
