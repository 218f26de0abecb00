import type { JSX } from 'preact';
import type { Picture, StackInfo } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { forPreview } from '../../../main/jobs/roles.js';
import {
  reconstruct,
  type ReconstructResult,
} from '../../../main/jobs/tomography/reconstruct/schema.js';
import { useKept } from '../../documents/kept.js';
import { shortNumber } from '../../format.js';
import { themeColour, type Params } from '../../state.js';
import { AccountPanel } from '../../widgets/account-panel.js';
import { Notes, Slider } from '../../widgets/controls.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import type { Overlay } from '../../widgets/image-figure.js';
import { ImageView } from '../../widgets/image-view.js';
import { strokeLine, type Point } from '../../widgets/paint-image.js';
import { pixelOf, readPlane } from '../../widgets/planes.js';
import { preview, type Preview } from '../../widgets/preview.js';
import { Views } from '../../widgets/views.js';
import { FramesPanel } from './frames-panel.js';
import { params } from './state.js';

export const TYPING_PAUSE_MS = 250;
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

/** The options that shape a slice, without those of the output. */
export function sliceParams(all: Params): Params {
  const { rows, type, window, percentiles, ...others } = forPreview(reconstruct, all);
  return others.turn === 'each' ? { ...others, turn: 0 } : others;
}

async function previewSlice(
  options: Params,
): Promise<Picture & ReconstructResult & { notices: readonly string[] }> {
  const { result, arrays, notices } = await preview('reconstruct', options, 'slice');
  const [, height, width] = result.shape;
  return { ...result, notices, height, width, values: arrays.volume as Float32Array };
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
  const options = { ...sliceParams(params.value), rows: `${row}:${row + 1}` };
  const slice = useLoad(options, () => previewSlice(options), { delay: TYPING_PAUSE_MS });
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
      <ImageView
        title="Preview"
        area="main"
        detail={row}
        loading={slice}
        pixel={pixelOf({ pixelMicrons: slice.value?.voxelMicrons })}
        tools={
          center !== undefined && (
            <span class="caption">
              row {row}, centre {center}
            </span>
          )
        }
        controls={<Notes notes={slice.value?.notices} />}
      />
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
