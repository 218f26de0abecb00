import type { JSX } from 'preact';
import type { StackInfo } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { useKept } from '../../documents/kept.js';
import { shortNumber } from '../../format.js';
import { themeColour } from '../../state.js';
import { AccountPanel } from '../../widgets/account-panel.js';
import { Slider } from '../../widgets/controls.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import type { Overlay } from '../../widgets/image-figure.js';
import { ImageView } from '../../widgets/image-view.js';
import { strokeLine, type Point } from '../../widgets/paint-image.js';
import { pixelOf, readPlane } from '../../widgets/planes.js';
import type { Preview } from '../../widgets/preview.js';
import { Views } from '../../widgets/views.js';
import { FramesPanel } from './frames-panel.js';
import { SlicePreview, useSlice } from './slice-preview.js';

/** A picture of fewer rows than this share of its width is stretched. */
const THIN = 0.1;
/** These are left to the Inspect workspace. */
const FILE_FACTS = ['kind', 'format'];

export interface ScanProps {
  readonly source: Source;
  readonly info: StackInfo;
  /** What is understood of the scan with the form's options. */
  readonly inspection: Loading<Preview<'inspect'>>;
  readonly row: number;
  readonly onRow: (row: number) => void;
}

function lineOverlay(from: Point, to: Point): Overlay {
  return (context, viewport) => {
    context.strokeStyle = themeColour('mark');
    strokeLine(context, viewport, [from, to]);
  };
}

export function ScanView({ source, info, inspection, row, onRow }: ScanProps): JSX.Element {
  const { frames, height, width } = info;
  const [chosenFrame, setFrame] = useKept('projection', 0);
  const frame = Math.min(chosenFrame, frames - 1);
  const { result, notices } = inspection.value ?? {};
  const entries = result?.scan?.frames;
  const projections = entries?.filter(({ stored }) => stored === 'projection');
  const failure = inspection.error ?? (entries ? undefined : notices?.at(-1));
  const projection = useLoad([source, frame], () => readPlane(source, 0, frame, 'projection'));
  const sinogram = useLoad([source, row], () => readPlane(source, 1, row, 'sinogram'));
  const slice = useSlice(info, row);
  const center = slice.value?.center;
  const degrees = (index: number): string => {
    const entry = projections?.at(Math.floor(index));
    return entry ? `${shortNumber(entry.angle)}°` : `frame ${Math.floor(index)}`;
  };
  return (
    <Views name="scan">
      <ImageView
        title="Projection"
        area="first"
        detail={frame}
        loading={projection}
        pixel={pixelOf(info)}
        isToScale={true}
        stretches={height < THIN * width}
        overlay={lineOverlay({ x: 0, y: row + 0.5 }, { x: width, y: row + 0.5 })}
        onClick={({ y }) => onRow(Math.floor(y))}
        controls={
          <Slider
            label="Angle"
            value={frame}
            count={frames}
            text={degrees(frame)}
            onChange={setFrame}
          />
        }
      />
      <ImageView
        title="Sinogram"
        area="second"
        detail={row}
        loading={sinogram}
        pixel={pixelOf(info)}
        stretches={true}
        overlay={
          center === undefined
            ? undefined
            : lineOverlay({ x: center + 0.5, y: 0 }, { x: center + 0.5, y: frames })
        }
        describe={({ x, y }) => `column ${Math.floor(x)}, ${degrees(y)}`}
        onClick={({ y }) => setFrame(Math.floor(y))}
        controls={<Slider label="Row" value={row} count={height} onChange={onRow} />}
      />
      <SlicePreview slice={slice} info={info} row={row} />
      <FramesPanel
        frames={{ ...inspection, value: entries, error: failure }}
        frame={frame}
        onFrame={setFrame}
      />
      <AccountPanel
        kind="reconstruct"
        loading={inspection}
        facts={result?.facts.filter(({ name }) => !FILE_FACTS.includes(name))}
      />
    </Views>
  );
}
