// One row's slice, which follows the options, and the centre's slider while it is dragged.
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Picture, StackInfo } from '../../../main/bridge/replies.js';
import { forPreview } from '../../../main/jobs/roles.js';
import {
  reconstruct,
  type ReconstructResult,
} from '../../../main/jobs/tomography/reconstruct/schema.js';
import { asTyping } from '../../documents/undo.js';
import { edit } from '../../forms/values.js';
import type { Params } from '../../state.js';
import { Notes, Slider } from '../../widgets/controls.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import { pixelOf } from '../../widgets/planes.js';
import { preview } from '../../widgets/preview.js';
import { params } from './state.js';

const TYPING_PAUSE_MS = 100;
/** In pixels: the slider goes this far both ways, in such steps. */
const CENTRES = { reach: 16, step: 0.25 };
/** Sending a wider slice takes longer than making it, so it is binned while the centre is dragged. */
const DRAFT_WIDTH = 1024;

export type Slice = Picture & ReconstructResult & { readonly notices: readonly string[] };

export interface PreviewedSlice extends Loading<Slice & { readonly isDraft: boolean }> {
  readonly setDragging: (isDragging: boolean) => void;
}

/** The options that shape a slice, without those of the output. */
export function sliceParams(all: Params): Params {
  const { rows, type, window, percentiles, ...others } = forPreview(reconstruct, all);
  return others.turn === 'each' ? { ...others, turn: 0 } : others;
}

export async function previewSlice(options: Params): Promise<Slice> {
  const { result, arrays, notices } = await preview('reconstruct', options, 'slice');
  const [, height, width] = result.shape;
  return { ...result, notices, height, width, values: arrays.volume as Float32Array };
}

/** Undefined if the slice is small enough, or if binning would change what another option means. */
function draftBin(
  { bin, roi, ringWidth }: Params,
  { width, height }: StackInfo,
  row: number,
): number | undefined {
  const factor = 2 ** Math.floor(Math.log2(width / DRAFT_WIDTH) + 0.5);
  const isInBin = height === 1 || row < height - (height % factor);
  const isFree = (bin ?? roi ?? ringWidth) === undefined;
  return factor > 1 && isInBin && isFree ? factor : undefined;
}

export function useSlice(info: StackInfo, row: number): PreviewedSlice {
  const [isDragging, setDragging] = useState(false);
  const full = { ...sliceParams(params.value), rows: `${row}:${row + 1}` };
  const bin = isDragging ? draftBin(full, info, row) : undefined;
  const options = bin === undefined ? full : { ...full, bin };
  const loading = useLoad(
    options,
    async () => ({ ...(await previewSlice(options)), isDraft: bin !== undefined }),
    { delay: isDragging ? 0 : TYPING_PAUSE_MS },
  );
  return { ...loading, setDragging };
}

/** Its middle stays where it is until the centre is put beyond its ends. */
function CentreSlider({ slice, info }: { slice: PreviewedSlice; info: StackInfo }): JSX.Element {
  const middle = useRef(NaN);
  const typed = Number(params.value.center);
  const center = Number.isFinite(typed) ? typed : (slice.value?.center ?? (info.width - 1) / 2);
  if (!(Math.abs(center - middle.current) <= CENTRES.reach)) middle.current = Math.round(center);
  const first = middle.current - CENTRES.reach;
  const move = (place: number): void => {
    slice.setDragging(true);
    const moved = String(first + place * CENTRES.step);
    asTyping('center', () => edit('reconstruct', params, 'center', moved));
  };
  return (
    <Slider
      label="Move centre"
      value={Math.round((center - first) / CENTRES.step)}
      count={(2 * CENTRES.reach) / CENTRES.step + 1}
      text={String(center)}
      onChange={move}
      onRelease={() => slice.setDragging(false)}
    />
  );
}

export function SlicePreview({
  slice,
  info,
  row,
}: {
  slice: PreviewedSlice;
  info: StackInfo;
  row: number;
}): JSX.Element {
  const { value } = slice;
  // A draft is stretched to the slice that it stands for, so that the zoom stays.
  const whole = useRef(value);
  if (!value?.isDraft) whole.current = value;
  return (
    <ImageView
      title="Preview"
      area="main"
      detail={row}
      loading={slice}
      extent={whole.current}
      pixel={pixelOf({ pixelMicrons: (whole.current ?? value)?.voxelMicrons })}
      tools={
        value && (
          <span class="caption">
            row {row}, centre {value.center}
            {value.isDraft && ', binned'}
          </span>
        )
      }
      controls={
        <>
          <Notes notes={value?.notices} />
          <CentreSlider slice={slice} info={info} />
        </>
      }
    />
  );
}
