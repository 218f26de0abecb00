// The tools that draw on a frame's mask.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Picture, Placement } from '../../../main/bridge/replies.js';
import { useKept } from '../../documents/kept.js';
import { attempt } from '../../state.js';
import { Choices, Toggle } from '../../widgets/controls.js';
import { NumberInput } from '../../widgets/draft-input.js';
import type { Size } from '../../widgets/hooks.js';
import type { ImageProps } from '../../widgets/image-view.js';
import type { Point } from '../../widgets/paint-image.js';
import { drawOnMask } from './mask-drawing.js';
import { shapePaint, thresholdPaint, type Paint, type Shape } from './mask-shapes.js';

const TOOLS = {
  move: 'Move',
  rectangle: 'Box',
  circle: 'Circle',
  line: 'Line',
  polygon: 'Polygon',
  ring: 'Ring',
  threshold: 'Threshold',
};

export interface MaskTools {
  /** The one that is being drawn, and those that the mask does not have yet. */
  readonly shapes: readonly Shape[];
  readonly isBusy: boolean;
  readonly gestures: Pick<ImageProps, 'onStroke' | 'handles' | 'onHandle'>;
  readonly choices: JSX.Element;
  /** What the chosen tool needs besides. */
  readonly settings: JSX.Element | false;
}

function Threshold({
  frame,
  onPaint,
}: {
  frame: Picture | undefined;
  onPaint: (paint: Paint) => void;
}): JSX.Element {
  const [limits, setLimits] = useKept<{ below?: number; above?: number }>('mask.limits', {});
  const input = (key: keyof typeof limits): JSX.Element => (
    <label>
      {key}
      <NumberInput
        label={`Mask ${key}`}
        value={limits[key]}
        onCommit={(value) => setLimits({ ...limits, [key]: value })}
        onClear={() => setLimits({ ...limits, [key]: undefined })}
      />
    </label>
  );
  return (
    <div class="inputs">
      {input('below')}
      {input('above')}
      <button
        disabled={!frame}
        onClick={() => frame && onPaint(thresholdPaint(frame, limits.below, limits.above))}
      >
        Apply to this frame's values
      </button>
    </div>
  );
}

/** `frame` is undefined while it is being read. */
export function useMaskTools(
  size: Size,
  frame: Picture | undefined,
  placement: Placement | undefined,
): MaskTools {
  const [tool, setTool] = useState<keyof typeof TOOLS>('move');
  const [erases, setErases] = useState(false);
  const [draft, setDraft] = useState<Shape>();
  const [waiting, setWaiting] = useState<readonly { shape?: Shape }[]>([]);

  const commit = (paint: Paint, shape?: Shape): void => {
    const entry = { shape };
    setDraft(undefined);
    setWaiting((before) => [...before, entry]);
    const done = (): void => setWaiting((before) => before.filter((other) => other !== entry));
    attempt(() => drawOnMask(size, paint, erases).finally(done));
  };
  const finish = (shape: Shape): void => commit(shapePaint(shape, size), shape);
  const corners = draft?.tool === 'polygon' ? draft.points : [];
  const closePolygon = (): void => void (draft && corners.length > 2 && finish(draft));
  const draws =
    tool !== 'move' && tool !== 'threshold' && (tool !== 'ring' || placement !== undefined);
  const onStroke = (from: Point, to: Point, isDone: boolean): void => {
    if (!draws) return;
    if (tool === 'polygon') return void (isDone && setDraft({ tool, points: [...corners, to] }));
    const shape = { tool, points: [from, to], placement };
    if (isDone) finish(shape);
    else setDraft(shape);
  };
  const choose = (next: typeof tool): void => {
    setDraft(undefined);
    setTool(next);
  };

  const settings = {
    threshold: <Threshold frame={frame} onPaint={commit} />,
    ring: (
      <span class="caption">
        {placement
          ? 'Drag from one edge of the ring to the other.'
          : 'A ring needs a geometry of one panel.'}
      </span>
    ),
    polygon: (
      <div class="row">
        <span class="caption">Click each corner, then the first.</span>
        <button class="quiet" disabled={corners.length === 0} onClick={() => setDraft(undefined)}>
          Start again
        </button>
      </div>
    ),
  };
  return {
    shapes: [draft, ...waiting.map(({ shape }) => shape)].filter((shape) => shape !== undefined),
    isBusy: waiting.length > 0,
    gestures: {
      onStroke: draws ? onStroke : undefined,
      handles: corners.slice(0, 1),
      onHandle: (_, __, isDone) => isDone && closePolygon(),
    },
    choices: (
      <>
        <Choices label="Mask tool" options={TOOLS} value={tool} onChange={choose} />
        <Toggle label="Erase" isOn={erases} onChange={setErases} />
      </>
    ),
    settings: tool in settings && settings[tool as keyof typeof settings],
  };
}
