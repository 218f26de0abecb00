import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { CHUNK_BLOCKS, isSlime, lowBitsOf, WORLD_EDGE } from '../../../gpu/slime/rule.js';
import { clamp } from '../../../main/common/numbers.js';
import type { Area } from '../../../main/jobs/slime/fields.js';
import { change } from '../../forms/values.js';
import { isDark, say } from '../../state.js';
import { Panel } from '../../widgets/controls.js';
import { savePng } from '../../widgets/download.js';
import { drag, useSize } from '../../widgets/hooks.js';
import { toImage, type Point } from '../../widgets/paint-image.js';
import { CHUNKS_FROM_SCALE, markOf, paintMap, viewportOf, visibleArea } from './paint-map.js';
import {
  found,
  HOME_VIEW,
  mapSeed,
  ownParams,
  scanParams,
  selected,
  task,
  view,
  type View,
} from './state.js';

/** From the whole world on a small screen to a few chunks, in pixels a chunk. */
const SCALES = { least: 1e-4, most: 80 };
const CLICK_PIXELS = 3;
const ZOOM_PER_WHEEL = 0.003;
const KEY_PIXELS = 60;
const KEYS: Readonly<Record<string, readonly [across: number, down: number, zoom: number]>> = {
  ArrowLeft: [-1, 0, 1],
  ArrowRight: [1, 0, 1],
  ArrowUp: [0, -1, 1],
  ArrowDown: [0, 1, 1],
  '+': [0, 0, 2],
  '=': [0, 0, 2],
  '-': [0, 0, 0.5],
};

function moveTo({ x, z, scale }: View): void {
  view.value = {
    x: clamp(x, -WORLD_EDGE, WORLD_EDGE),
    z: clamp(z, -WORLD_EDGE, WORLD_EDGE),
    scale: clamp(scale, SCALES.least, SCALES.most),
  };
}

function goTo(typed: string): void {
  const [, x, z] = /^\s*([+-]?\d+)[\s,]+([+-]?\d+)\s*$/.exec(typed)?.map(Number) ?? [];
  if (!(Math.max(Math.abs(x), Math.abs(z)) <= WORLD_EDGE)) {
    return say(`Type a chunk's x and z, each from ${-WORLD_EDGE} to ${WORLD_EDGE}.`, true);
  }
  moveTo({ x: x + 0.5, z: z + 0.5, scale: Math.max(view.value.scale, HOME_VIEW.scale) });
}

function onKey(event: KeyboardEvent): void {
  if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const [across, down, zoom] = KEYS[event.key];
  const { x, z, scale } = view.value;
  const step = KEY_PIXELS / scale;
  moveTo({ x: x + across * step, z: z + down * step, scale: zoom * scale });
}

function describe(seed: string, place: Point): string {
  const [x, z] = [place.x, place.y].map(Math.floor);
  const blocks = [place.x, place.y].map((chunks) => Math.floor(CHUNK_BLOCKS * chunks));
  const verdict = isSlime(lowBitsOf(BigInt(seed)), x, z) ? 'slime' : 'no slime';
  return `chunk ${x}, ${z} · block ${blocks.join(', ')} · ${verdict}`;
}

/** The slime chunks of a world, with the hits of the latest search on them. */
export function ChunkMap(): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const [pointer, setPointer] = useState<Point>();
  const seed = mapSeed.value;
  const current = { ...HOME_VIEW, ...view.value };
  const viewport = viewportOf(current, size);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext('2d');
    context?.reset();
    if (!context || seed === undefined || size.width * size.height === 0) return;
    context.scale(devicePixelRatio, devicePixelRatio);
    paintMap(context, viewport, size, { seed, found: found.value, selected: selected.value });
  }, [seed, view.value, size, found.value, selected.value, isDark.value]);

  const onScreen = ({ clientX, clientY }: MouseEvent): Point => {
    const corner = (canvas.current as HTMLCanvasElement).getBoundingClientRect();
    return { x: clientX - corner.left, y: clientY - corner.top };
  };
  const pick = (point: Point): void => {
    const search = found.value;
    const hit = search?.hits.findLast((candidate) => {
      const [left, top, width, height] = markOf(viewport, search, candidate);
      const [across, down] = [point.x - left, point.y - top];
      return candidate.seed === seed && across >= 0 && down >= 0 && across < width && down < height;
    });
    const { x, y } = toImage(viewport, point);
    if (hit) selected.value = hit;
    else if (task.value === 'slime-seeds') {
      change(ownParams['slime-seeds'], { x: Math.floor(x), z: Math.floor(y) });
    }
  };
  const onPress = (press: PointerEvent): void => {
    canvas.current?.focus();
    let isClick = true;
    const pan = ({ clientX, clientY }: PointerEvent): void => {
      const [across, down] = [clientX - press.clientX, clientY - press.clientY];
      isClick &&= Math.hypot(across, down) < CLICK_PIXELS;
      const { x, z, scale } = current;
      if (!isClick) moveTo({ x: x - across / scale, z: z - down / scale, scale });
    };
    drag(press, pan, () => isClick && pick(onScreen(press)));
  };
  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    const { x, z, scale: before } = view.value;
    const wanted = before * Math.exp(-ZOOM_PER_WHEEL * event.deltaY);
    const scale = clamp(wanted, SCALES.least, SCALES.most);
    const still = toImage(viewportOf(view.value, size), onScreen(event));
    const share = before / scale;
    moveTo({ x: still.x + (x - still.x) * share, z: still.y + (z - still.y) * share, scale });
  };
  const fit = ({ x0, z0, width, height }: Area): void => {
    const scale = 0.9 * Math.min(size.width / width, size.height / height);
    moveTo({ x: x0 + width / 2, z: z0 + height / 2, scale });
  };

  const area = found.value?.area;
  const tools = (
    <>
      <input
        class="go-to"
        aria-label="Go to chunk"
        placeholder="Go to chunk x, z"
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && goTo(currentTarget.value)}
      />
      <button class="quiet" disabled={!area} onClick={() => area && fit(area)}>
        Fit search
      </button>
      <button
        class="quiet"
        title="Put the area that the map shows into the form"
        onClick={() => change(scanParams, { world: undefined, ...visibleArea(viewport, size) })}
      >
        Use as area
      </button>
      <button class="quiet" onClick={() => savePng(`Slime chunks ${seed}`, canvas.current)}>
        PNG
      </button>
    </>
  );
  const footer = (
    <footer class="caption">
      {seed === undefined ? 'No seed' : `Seed ${seed}`}
      {current.scale < CHUNKS_FROM_SCALE && ' · zoom in to see its chunks'}
    </footer>
  );
  return (
    <Panel
      title="Map"
      tools={tools}
      footer={footer}
      empty={seed === undefined && 'Type a seed to see its world.'}
    >
      <canvas
        ref={canvas}
        class="image map"
        tabIndex={0}
        aria-label="Chunk map. The arrow keys move it, and plus and minus zoom."
        width={Math.round(devicePixelRatio * size.width)}
        height={Math.round(devicePixelRatio * size.height)}
        onPointerDown={onPress}
        onPointerMove={(event) => setPointer(onScreen(event))}
        onPointerLeave={() => setPointer(undefined)}
        onWheel={onWheel}
        onKeyDown={onKey}
        onDblClick={() => moveTo(HOME_VIEW)}
      />
      {pointer && seed !== undefined && (
        <output class="readout">{describe(seed, toImage(viewport, pointer))}</output>
      )}
    </Panel>
  );
}
