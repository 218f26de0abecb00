import type { JSX } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Vector } from '../../../main/bridge/replies.js';
import { clamp } from '../../../main/common/numbers.js';
import { DataPath, useKept } from '../../documents/kept.js';
import { isDark } from '../../state.js';
import type { Contrast } from '../../widgets/contrast.js';
import { ContrastBar } from '../../widgets/contrast-bar.js';
import { Choices, Panel } from '../../widgets/controls.js';
import { savePng } from '../../widgets/download.js';
import { drag, type Loading } from '../../widgets/hooks.js';
import { NO_WEBGL, useStage } from '../../widgets/stage.js';
import { VolumeScene, type Level, type Mode } from './volume-scene.js';

const MODES: Record<Mode, string> = { rays: 'Rays', maximum: 'Maximum', planes: 'Planes' };
const FIRST_OPACITIES = [0, 0, 0.06, 0.14, 0.22, 0.4, 0.65, 0.85, 1];
const NO_CUTS = [0, 0, 0];
const EYE = [1.6, -2.4, 1.7] as const;
const CLIP_STEPS = 100;

function OpacityCurve({
  opacities,
  onChange,
}: {
  opacities: readonly number[];
  onChange: (opacities: number[]) => void;
}): JSX.Element {
  const last = opacities.length - 1;
  const onPress = (press: PointerEvent): void => {
    const { left, top, width, height } = (press.currentTarget as Element).getBoundingClientRect();
    const drawn = [...opacities];
    const move = ({ clientX, clientY }: PointerEvent): void => {
      drawn[clamp(Math.round((last * (clientX - left)) / width), 0, last)] = clamp(
        1 - (clientY - top) / height,
        0,
        1,
      );
      onChange([...drawn]);
    };
    move(press);
    drag(press, move);
  };
  const points = opacities.map((opacity, place) => `${place},${1 - opacity}`).join(' ');
  return (
    <svg
      class="opacity"
      role="img"
      aria-label="Opacity curve"
      viewBox={`0 0 ${last} 1`}
      preserveAspectRatio="none"
      onPointerDown={onPress}
    >
      <title>Draw the opacity across the window</title>
      <polygon points={`0,1 ${points} ${last},1`} />
    </svg>
  );
}

interface Volume3dProps {
  readonly loading: Loading<Level>;
  /** In voxels, and in a unit of length. */
  readonly sides: Vector;
  readonly lengths: Vector;
  readonly cursor: Vector;
  readonly contrast: Contrast;
}

export function Volume3d({
  loading,
  sides,
  lengths,
  cursor,
  contrast,
}: Volume3dProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const stage = useStage(canvas, EYE);
  const [scene, setScene] = useState<VolumeScene>();
  const [mode, setMode] = useKept<Mode>('3d.mode', 'rays');
  const [opacities, setOpacities] = useKept('3d.opacities', FIRST_OPACITIES);
  /** How much of each axis is cut away; from its start if negative. */
  const [cuts, setCuts] = useKept('3d.cuts', NO_CUTS);
  const data = useContext(DataPath);

  useEffect(() => {
    const made =
      stage && loading.value
        ? new VolumeScene(stage, loading.value, lengths, contrast.extent)
        : undefined;
    setScene(made);
    return () => made?.dispose();
  }, [stage, loading.value, lengths.join()]);
  useEffect(() => {
    const each = (place: (axis: number) => number): Vector => [place(0), place(1), place(2)];
    scene?.show({
      mode,
      contrast,
      opacities,
      cursor: each((axis) => (cursor[axis] + 0.5) / sides[axis]),
      clipLow: each((axis) => Math.max(-cuts[axis], 0) / CLIP_STEPS),
      clipHigh: each((axis) => 1 - Math.max(cuts[axis], 0) / CLIP_STEPS),
    });
  }, [scene, mode, contrast, opacities, cuts, mode === 'planes' && cursor, isDark.value]);

  const tools = (
    <>
      <Choices label="Rendering" options={MODES} value={mode} onChange={setMode} />
      <button
        class="quiet"
        disabled={!scene}
        onClick={() => savePng('3D', stage?.enlarged(), data)}
      >
        PNG
      </button>
    </>
  );
  const footer = (
    <footer>
      <div class="row">
        <span class="caption">Opacity</span>
        <OpacityCurve opacities={opacities} onChange={setOpacities} />
        {['X', 'Y', 'Z'].map((name, axis) => (
          <label key={name} class="slider clip" title={`Cut away from either end of ${name}`}>
            <span>Clip {name}</span>
            <input
              type="range"
              min={1 - CLIP_STEPS}
              max={CLIP_STEPS - 1}
              value={cuts[axis]}
              onInput={(event) => setCuts(cuts.with(axis, event.currentTarget.valueAsNumber))}
            />
          </label>
        ))}
      </div>
      <ContrastBar contrast={contrast} />
    </footer>
  );
  return (
    <Panel
      title="3-D"
      area="main"
      loading={loading}
      tools={tools}
      footer={footer}
      empty={stage === null ? NO_WEBGL : !scene && 'Reading…'}
    >
      <canvas ref={canvas} class="image" />
    </Panel>
  );
}
