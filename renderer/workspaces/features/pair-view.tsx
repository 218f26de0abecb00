import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Picture } from '../../../main/bridge/replies.js';
import type { MatchResult } from '../../../main/jobs/features/match/schema.js';
import { useKept } from '../../documents/kept.js';
import type { Params } from '../../state.js';
import { Notes, Toggle } from '../../widgets/controls.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import { Views } from '../../widgets/views.js';
import { Comparison } from './comparison.js';
import { inLevelsOf, leftOfSecond, sideBySide } from './compose.js';
import { keypointOverlay, matchOverlay } from './overlays.js';
import { previewKeypoints, previewMatches, readSide, sideParams, type Side } from './previews.js';
import { TransformPanel } from './transform-panel.js';

const TYPING_PAUSE = { delay: 250 };

/** What rounds to 0 has no sign. */
function hundredths(value: number): string {
  return Number(value.toFixed(2)).toFixed(2);
}
const NO_B = 'Choose an image B to match with A.';

function summaryOf({ matches, inliers, residual, motion }: MatchResult): string {
  if (!motion) return `${matches} matches, and no transform`;
  const { dx, dy, rotation, scale } = motion;
  return (
    `${inliers} inliers of ${matches}, ${residual?.toFixed(2)} px RMS · ` +
    `moved ${hundredths(dx)}, ${hundredths(dy)} px · turned ${hundredths(rotation)}° · × ${scale.toFixed(3)}`
  );
}

function useSide(params: Params, side: Side): Loading<Picture> {
  const own = sideParams(params, side);
  const read = (): Promise<Picture> => readSide(own, `image ${side}`);
  return useLoad([own.input, own.frame], own.input ? read : undefined, TYPING_PAUSE);
}

interface KeypointProps {
  readonly params: Params;
  readonly images: Record<Side, Loading<Picture>>;
}

function Keypoints({ params, images }: KeypointProps): JSX.Element {
  const [wanted, setSide] = useKept<Side>('keypoints.side', 'a');
  const side = params.b ? wanted : 'a';
  const options = sideParams(params, side);
  const found = useLoad(options, () => previewKeypoints(options), TYPING_PAUSE);
  const overlay = useMemo(() => found.value && keypointOverlay(found.value), [found.value]);
  const { value, error = found.error, isBusy } = images[side];
  return (
    <ImageView
      title="Keypoints"
      area="first"
      loading={{ value, error, isBusy: isBusy || found.isBusy }}
      overlay={found.isBusy ? undefined : overlay}
      controls={
        <span class="caption">
          {found.value?.x.length ?? '…'} in {side.toUpperCase()}
        </span>
      }
      tools={
        <>
          <Toggle label="A" isOn={side === 'a'} onChange={() => setSide('a')} />
          <Toggle label="B" isOn={side === 'b'} onChange={() => setSide('b')} />
        </>
      }
    />
  );
}

interface PairProps {
  /** Those of `match`. */
  readonly params: Params;
  readonly controls?: ComponentChildren;
}

export function PairView({ params: given, controls }: PairProps): JSX.Element {
  const { out, draw, force, ...params } = given;
  const images = { a: useSide(params, 'a'), b: useSide(params, 'b') };
  const matches = useLoad(
    params,
    params.b ? () => previewMatches(params) : undefined,
    TYPING_PAUSE,
  );
  const a = images.a.value;
  const b = useMemo(
    () => a && images.b.value && inLevelsOf(a, images.b.value),
    [a, images.b.value],
  );
  const both = useMemo(() => a && b && sideBySide(a, b), [a, b]);
  const left = a ? leftOfSecond(a) : 0;
  const lines = useMemo(
    () => matches.value && matchOverlay(matches.value.columns, left),
    [matches.value, left],
  );
  return (
    <Views name="pair">
      <ImageView
        title="Matches"
        area="main"
        empty={NO_B}
        loading={{
          value: both,
          error: images.a.error ?? images.b.error ?? matches.error,
          isBusy: images.b.isBusy || matches.isBusy,
        }}
        overlay={matches.isBusy ? undefined : lines}
        describe={({ x, y }) =>
          x < left
            ? `A ${Math.floor(x)}, ${Math.floor(y)}`
            : `B ${Math.floor(x - left)}, ${Math.floor(y)}, in A's levels`
        }
        tools={matches.value && <span class="caption">{summaryOf(matches.value.result)}</span>}
        controls={
          <>
            {controls}
            <Notes notes={matches.value?.notices} />
          </>
        }
      />
      <Keypoints params={params} images={images} />
      <Comparison a={a} b={b} matches={matches} empty={NO_B} />
      <TransformPanel matches={matches} empty={NO_B} />
    </Views>
  );
}
