import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Picture } from '../../../main/bridge/replies.js';
import { useKept } from '../../documents/kept.js';
import { useContrast } from '../../widgets/contrast.js';
import { Choices, Toggle } from '../../widgets/controls.js';
import type { Loading } from '../../widgets/hooks.js';
import { ImageView } from '../../widgets/image-view.js';
import { checkerboard, laidOver, squareSide } from './compose.js';
import { gridOverlay } from './overlays.js';
import type { Matches } from './previews.js';

const BLINK_MS = 500;

interface ComparisonProps {
  readonly a: Picture | undefined;
  readonly b: Picture | undefined;
  readonly matches: Loading<Matches>;
  readonly empty: string;
}

/** The two images in one place, with the transform or without. */
export function Comparison({ a, b, matches, empty }: ComparisonProps): JSX.Element {
  const [style, setStyle] = useKept<'checkerboard' | 'blink'>('comparison.style', 'checkerboard');
  const [wantsAligned, setAligned] = useKept('comparison.isAligned', true);
  const [showsB, setShowsB] = useState(false);
  useEffect(() => {
    if (style !== 'blink') return undefined;
    const timer = setInterval(() => setShowsB((shown) => !shown), BLINK_MS);
    return () => clearInterval(timer);
  }, [style]);

  const found = matches.value?.result.homography ?? undefined;
  const homography = wantsAligned ? found : undefined;
  const over = useMemo(() => a && b && laidOver(a, b, homography), [a, b, homography]);
  const board = useMemo(() => a && over && checkerboard(a, over), [a, over]);
  const blinked = over && (showsB ? over : a);
  const contrast = useContrast('comparison', a?.values, { map: 'grey', isLog: false });
  return (
    <ImageView
      title="Comparison"
      area="second"
      empty={empty}
      contrast={contrast}
      loading={{ value: style === 'blink' ? blinked : board, isBusy: matches.isBusy }}
      overlay={a && style === 'checkerboard' ? gridOverlay(a, squareSide(a)) : undefined}
      tools={
        <>
          {style === 'blink' && <span class="caption">{showsB ? 'B' : 'A'}</span>}
          {found ? (
            <Toggle label="Aligned" isOn={wantsAligned} onChange={setAligned} />
          ) : (
            matches.value && <span class="caption flag">not aligned</span>
          )}
        </>
      }
      controls={
        <Choices
          label="Comparison"
          options={{ checkerboard: 'Checkerboard', blink: 'Blink' }}
          value={style}
          onChange={setStyle}
        />
      }
    />
  );
}
