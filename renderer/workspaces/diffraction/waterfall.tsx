// A sweep's profiles one behind the other, in three.js.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import {
  BufferAttribute,
  BufferGeometry,
  CanvasTexture,
  Color,
  Group,
  LineBasicMaterial,
  LineSegments,
  MathUtils,
  Sprite,
  SpriteMaterial,
  SRGBColorSpace,
  Vector3,
} from 'three';
import type { Profiles } from '../../../main/bridge/replies.js';
import { call } from '../../bridge.js';
import { useKept } from '../../documents/kept.js';
import { shortNumber, tickLabel, ticksBetween } from '../../format.js';
import { attempt, isDark, themeColour } from '../../state.js';
import { colourTable, LEVELS } from '../../widgets/colour-maps.js';
import { Panel, Toggle } from '../../widgets/controls.js';
import { saveCsv, savePng } from '../../widgets/download.js';
import type { Loading } from '../../widgets/hooks.js';
import { NO_WEBGL, useStage, type Stage } from '../../widgets/stage.js';

const EYE = [0.8, -3.9, 2.1] as const;
/** Half of the plot's width and depth, and its floor and height. */
const BOX = { x: 0.8, y: 0.45, floor: -0.25, height: 0.7 };
const MOST_CURVES = 100;
/** A label's height in its texture and on the screen, and its width in heights. */
const LABEL = { pixels: 32, shownPixels: 16, aspect: 10 };

function label(text: string, x: number, y: number, z: number): Sprite {
  const canvas = Object.assign(document.createElement('canvas'), {
    width: LABEL.aspect * LABEL.pixels,
    height: LABEL.pixels,
  });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  Object.assign(context, {
    font: `${0.72 * LABEL.pixels}px system-ui, sans-serif`,
    textAlign: 'center',
    textBaseline: 'middle',
    fillStyle: themeColour('text'),
  });
  context.fillText(text, canvas.width / 2, canvas.height / 2);
  const map = Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace });
  const sprite = new Sprite(new SpriteMaterial({ map, depthTest: false, sizeAttenuation: false }));
  sprite.position.set(x, y, z);
  return sprite;
}

/** Labels keep their size on the screen, whatever the panel's size and the zoom. */
function sizeLabels({ scene, camera, renderer }: Stage): void {
  const viewHeight = 2 * Math.tan(MathUtils.degToRad(camera.getEffectiveFOV() / 2));
  const height = (viewHeight * LABEL.shownPixels) / Math.max(renderer.domElement.clientHeight, 1);
  scene.traverse((part) => {
    if (part instanceof Sprite) part.scale.set(LABEL.aspect * height, height, 1);
  });
}

function spread(value: number, values: readonly number[], half: number): number {
  const [first, last] = [values[0], values[values.length - 1]];
  return first === last ? 0 : half * ((2 * (value - first)) / (last - first) - 1);
}

function axes({ radial, frames, label: name }: Profiles, top: string): Group {
  const { x, y, floor, height } = BOX;
  const group = new Group();
  const points = [new Vector3(-x, -y, floor), new Vector3(-x, -y, floor + height)];
  for (const tick of ticksBetween(radial[0], radial[radial.length - 1], 3)) {
    const at = spread(tick, radial, x);
    points.push(new Vector3(at, -y - 0.02, floor), new Vector3(at, y, floor));
    group.add(label(tickLabel(tick), at, -y - 0.12, floor));
  }
  for (const tick of ticksBetween(frames[0], frames[frames.length - 1], 2, 1)) {
    const at = spread(tick, frames, y);
    points.push(new Vector3(-x, at, floor), new Vector3(x + 0.02, at, floor));
    group.add(label(String(tick), x + 0.1, at, floor));
  }
  const grid = new LineSegments(
    new BufferGeometry().setFromPoints(points),
    new LineBasicMaterial({ color: themeColour('line') }),
  );
  return group.add(
    grid,
    label(name, 0, -y - 0.38, floor),
    label('frame', x + 0.1, y + 0.3, floor),
    label(top, 0.12 - x, -y, floor + height + 0.04),
  );
}

function curves(profiles: Profiles, isLog: boolean): Group {
  const { radial, frames, values, width } = profiles;
  const highest = values.reduce((most, value) => Math.max(most, value), Number.MIN_VALUE);
  const scaled = (value: number): number =>
    isLog ? Math.log1p(Math.max((1000 * value) / highest, 0)) / Math.log1p(1000) : value / highest;
  const colours = colourTable('viridis');
  const positions: number[] = [];
  const tints: number[] = [];
  const colour = new Color();
  for (let row = 0; row < frames.length; row += Math.ceil(frames.length / MOST_CURVES)) {
    const level =
      4 * Math.round((LEVELS - 1) * ((isDark.value ? 0.35 : 0.1) + (0.65 * row) / frames.length));
    colour.setRGB(
      colours[level] / 255,
      colours[level + 1] / 255,
      colours[level + 2] / 255,
      SRGBColorSpace,
    );
    for (let bin = 1; bin < width; bin++) {
      // An empty bin holds 0, and breaks the curve.
      if (values[row * width + bin - 1] === 0 || values[row * width + bin] === 0) continue;
      for (const end of [bin - 1, bin]) {
        positions.push(
          spread(radial[end], radial, BOX.x),
          spread(frames[row], frames, BOX.y),
          BOX.floor + BOX.height * scaled(values[row * width + end]),
        );
        tints.push(colour.r, colour.g, colour.b);
      }
    }
  }
  const geometry = new BufferGeometry()
    .setAttribute('position', new BufferAttribute(Float32Array.from(positions), 3))
    .setAttribute('color', new BufferAttribute(Float32Array.from(tints), 3));
  return axes(profiles, `intensity ${shortNumber(highest)}`).add(
    new LineSegments(geometry, new LineBasicMaterial({ vertexColors: true })),
  );
}

function dispose(group: Group): void {
  for (const { geometry, material } of group.children as LineSegments<
    BufferGeometry,
    LineBasicMaterial
  >[]) {
    geometry.dispose();
    material.map?.dispose();
    material.dispose();
  }
  group.removeFromParent();
}

/** Every frame of the file, of which the view may have only some. A followed folder has no file. */
async function exportCsv(path: string | undefined, shown: Profiles): Promise<void> {
  const all = path === undefined ? shown : await call('profiles', { path });
  const { label: name, radial, frames, values, width } = all;
  saveCsv(
    'waterfall',
    [name, ...frames.map((frame) => `frame ${frame}`)],
    [radial, ...frames.map((_, row) => values.subarray(row * width, (row + 1) * width))],
    path,
  );
}

export function Waterfall({
  path,
  loading,
  empty,
  tools: more,
}: {
  path: string | undefined;
  loading: Loading<Profiles>;
  empty: string;
  tools: ComponentChildren;
}): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const stage = useStage(canvas, EYE);
  const [isLog, setLog] = useKept('waterfall.log', false);
  const profiles = loading.value;
  useEffect(() => {
    if (stage) stage.beforeDraw = (): void => sizeLabels(stage);
  }, [stage]);
  useEffect(() => {
    const group = profiles && curves(profiles, isLog);
    if (group) stage?.scene.add(group);
    stage?.redraw();
    return () => group && dispose(group);
  }, [stage, profiles, isLog, isDark.value]);

  const tools = (
    <>
      {profiles && profiles.total > MOST_CURVES && (
        <span class="caption">a selection of {profiles.total} frames</span>
      )}
      {more}
      <Toggle label="Log" isOn={isLog} onChange={setLog} />
      <button
        class="quiet"
        disabled={!profiles}
        onClick={() => profiles && attempt(() => exportCsv(path, profiles))}
      >
        CSV
      </button>
      <button
        class="quiet"
        disabled={!profiles}
        onClick={() => savePng('waterfall', stage?.enlarged(), path)}
      >
        PNG
      </button>
    </>
  );
  return (
    <Panel
      title="Waterfall"
      area="main"
      loading={loading}
      tools={tools}
      empty={stage === null ? NO_WEBGL : !profiles && empty}
    >
      <canvas ref={canvas} class="scene" />
    </Panel>
  );
}
