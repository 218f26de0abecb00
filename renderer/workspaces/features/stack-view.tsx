import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { AlignResult } from '../../../main/jobs/features/align/schema.js';
import { useContrast } from '../../widgets/contrast.js';
import { ContrastBar } from '../../widgets/contrast-bar.js';
import { Slider, Toggle } from '../../widgets/controls.js';
import { useLoad } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import { Plot } from '../../widgets/plot.js';
import { Views } from '../../widgets/views.js';
import { gridOverlay } from './overlays.js';
import { readFrame } from './previews.js';
import { frame } from './state.js';

const PLAY_PAUSE_MS = 80;
const FLAGS_NAMED = 6;

interface StackProps {
  readonly input: readonly string[];
  readonly out: string;
  /** Tells it from an earlier stack under the same name. */
  readonly run?: number;
  readonly result: AlignResult;
}

/** An aligned stack beside its original, over the drift of its frames. */
export function StackView({ input, out, run, result }: StackProps): JSX.Element {
  const { perFrame, unaligned, shape } = result;
  const place = Math.max(
    perFrame.findIndex((row) => row.frame === frame.value),
    0,
  );
  const shown = perFrame[place];
  const before = useLoad([input, shown.frame], () => readFrame(input, shown.frame, 'before'));
  const after = useLoad([out, run, place], () => readFrame([out], place, 'after'));
  const contrast = useContrast('stack', before.value?.values, { map: 'grey', isLog: false });

  const [isPlaying, setPlaying] = useState(false);
  const isBusy = before.isBusy || after.isBusy;
  const goTo = (next: number): void => void (frame.value = perFrame[next % perFrame.length].frame);
  useEffect(() => {
    if (!isPlaying || isBusy) return undefined;
    const timer = setTimeout(() => goTo(place + 1), PLAY_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, isBusy, place]);

  const curves = useMemo(
    () => ({
      x: perFrame.map((row) => row.frame),
      series: (['dx', 'dy', 'residual'] as const).map((label) => ({
        label,
        values: perFrame.map((row) => row[label]),
      })),
    }),
    [perFrame],
  );
  const [, height, width] = shape;
  const overlay = gridOverlay({ width, height }, Math.ceil(Math.max(width, height) / 4));
  const flagged = unaligned.slice(0, FLAGS_NAMED).join(', ');
  return (
    <Views name="stack">
      <ImageView
        title="Before"
        detail={shown.frame}
        area="first"
        loading={before}
        contrast={contrast}
        overlay={overlay}
        tools={<Toggle label="Play" isOn={isPlaying} onChange={setPlaying} />}
        controls={
          <Slider
            label="Frame"
            value={place}
            count={perFrame.length}
            text={String(shown.frame)}
            onChange={goTo}
          />
        }
      />
      <ImageView
        title="After"
        detail={shown.frame}
        area="second"
        loading={after}
        contrast={contrast}
        overlay={overlay}
        tools={
          shown.dx === null ? (
            <span class="caption flag">not aligned: shown as it was</span>
          ) : (
            <span class="caption">
              drift {shown.dx.toFixed(2)}, {shown.dy?.toFixed(2)} px · {shown.inliers} inliers
            </span>
          )
        }
        controls={<ContrastBar contrast={contrast} />}
      />
      <Plot
        title="Drift"
        area="plot"
        xLabel="frame"
        yLabel="pixels"
        loading={{ value: curves, isBusy: false }}
        marker={shown.frame}
        onClick={(number) => (frame.value = number)}
        tools={
          unaligned.length > 0 && (
            <span class="caption flag">
              not aligned: {flagged}
              {unaligned.length > FLAGS_NAMED && ` and ${unaligned.length - FLAGS_NAMED} more`}
            </span>
          )
        }
      />
    </Views>
  );
}
