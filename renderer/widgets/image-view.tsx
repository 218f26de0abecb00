import type { ComponentChildren, JSX } from 'preact';
import { useContext, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Picture } from '../../main/bridge/replies.js';
import { clamp } from '../../main/common/numbers.js';
import { DataPath } from '../documents/kept.js';
import { shortNumber } from '../format.js';
import { attempt, isDark, themeColour } from '../state.js';
import { useContrast, type Contrast, type Look } from './contrast.js';
import { ContrastBar } from './contrast-bar.js';
import { Panel } from './controls.js';
import { savePng } from './download.js';
import { drag, useSize, type Loading, type Size } from './hooks.js';
import type { ImageAxes } from './image-axes.js';
import { fittedFigure, paintFigure, wholeFigure, type Overlay } from './image-figure.js';
import {
  aspectOf,
  refitted,
  renderPicture,
  toImage,
  toScreen,
  zoomed,
  type PixelSize,
  type Point,
  type Viewport,
} from './paint-image.js';

const GREY: Look = { map: 'grey', isLog: false };
const PIXELS: PixelSize = { size: 1, unit: 'px' };
const CLICK_PIXELS = 3;
const HANDLE_RADIUS = 4;
const GRIP_PIXELS = 9;
const ZOOM_PER_WHEEL = 0.002;

export interface ImageProps {
  readonly title: string;
  readonly loading: Loading<Picture>;
  readonly empty?: string;
  readonly area?: string;
  /** The image's full size, if the picture may be a reduced one. */
  readonly extent?: Size;
  /** For images whose two axes measure different things. */
  readonly stretches?: boolean;
  /** Set if both axes are lengths, so that stretching has to be said. */
  readonly isToScale?: boolean;
  readonly pixel?: PixelSize;
  readonly look?: Look;
  /** Given if several images share one; they then have no bar of their own. */
  readonly contrast?: Contrast;
  readonly tools?: ComponentChildren;
  readonly controls?: ComponentChildren;
  readonly overlay?: Overlay;
  /** These take the place of the scale bar. */
  readonly axes?: ImageAxes;
  /** For a picture that leaves rows out: what is saved in its place. */
  readonly whole?: () => Promise<{ picture: Picture; axes: ImageAxes }>;
  /** Which of several pictures it is, for the name of its file. */
  readonly detail?: string | number;
  /** A place in words; by default its column and row, and its distance from the corner. */
  readonly describe?: (place: Point) => string;
  readonly onHover?: (place: Point | undefined) => void;
  readonly onClick?: (place: Point) => void;
  /** Takes the left button over from panning, which the other buttons still do. */
  readonly onStroke?: (from: Point, to: Point, isDone: boolean) => void;
  /** Places that can be dragged. */
  readonly handles?: readonly Point[];
  readonly onHandle?: (handle: number, to: Point, isDone: boolean) => void;
}

function describePixel({ x, y }: Point, { size, height = size, unit }: PixelSize): string {
  const [column, row] = [x, y].map(Math.floor);
  const lengths = [column * size, row * (height ?? NaN)].map((length) => shortNumber(length));
  return `${column}, ${row}${unit === 'px' ? '' : ` (${lengths.join(', ')} ${unit})`}`;
}

function valueAt({ width, height, values }: Picture, extent: Size, { x, y }: Point): number {
  return values[
    Math.floor((y * height) / extent.height) * width + Math.floor((x * width) / extent.width)
  ];
}

/** An image with a window, wheel zoom, panning, a readout, a scale bar and export. */
export function ImageView(props: ImageProps): JSX.Element {
  const {
    title,
    loading,
    overlay,
    onStroke,
    stretches = false,
    pixel = PIXELS,
    axes,
    handles = [],
  } = props;
  const figure = { pixel, overlay, axes };
  const data = useContext(DataPath);
  const picture = loading.value;
  const extent = props.extent ?? picture ?? { width: 1, height: 1 };
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const own = useContrast(title, props.contrast ? undefined : picture?.values, props.look ?? GREY);
  const contrast = props.contrast ?? own;
  const [moved, setMoved] = useState<{ viewport: Viewport; fit: Viewport }>();
  const [hover, setHover] = useState<Point>();
  useEffect(() => setMoved(undefined), [extent.width, extent.height]);
  const aspect = aspectOf(pixel);
  const fit = useMemo(
    () => fittedFigure(figure, extent, size, stretches),
    [extent.width, extent.height, size, aspect, stretches, axes === undefined],
  );
  const viewport = useMemo(
    () => (moved ? refitted(moved.viewport, moved.fit, fit) : fit),
    [moved, fit],
  );

  const screen = {
    width: Math.round(devicePixelRatio * size.width),
    height: Math.round(devicePixelRatio * size.height),
  };
  const rendered = useMemo(() => {
    const sharp = zoomed(viewport, { x: 0, y: 0 }, devicePixelRatio);
    return picture && screen.width * screen.height > 0
      ? renderPicture(picture, extent, sharp, contrast, screen)
      : undefined;
  }, [picture, viewport, contrast, size]);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext('2d');
    context?.reset();
    if (!context || !rendered) return;
    paintFigure(context, figure, rendered, viewport, devicePixelRatio);
    context.fillStyle = themeColour('drawn');
    context.strokeStyle = 'black';
    for (const handle of handles) {
      context.beginPath();
      context.arc(...toScreen(viewport, handle), HANDLE_RADIUS, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
  }, [rendered, overlay, pixel.size, axes, JSON.stringify(handles), isDark.value]);

  const onScreen = ({ clientX, clientY }: MouseEvent): Point => {
    const { left, top } = (canvas.current as HTMLCanvasElement).getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const inImage = (event: MouseEvent): Point => toImage(viewport, onScreen(event));
  const isInside = ({ x, y }: Point): boolean =>
    x >= 0 && y >= 0 && x < extent.width && y < extent.height;
  const setPlace = (place: Point | undefined): void => {
    const inside = place && picture && isInside(place) ? place : undefined;
    setHover(inside);
    props.onHover?.(inside);
  };
  const onPress = (press: PointerEvent): void => {
    const from = inImage(press);
    let last = press;
    const { x, y } = onScreen(press);
    const held = handles.findIndex((handle) => {
      const [left, top] = toScreen(viewport, handle);
      return Math.hypot(left - x, top - y) <= GRIP_PIXELS;
    });
    const follow: ImageProps['onStroke'] =
      held < 0 ? onStroke : (_, to, isDone): void => props.onHandle?.(held, to, isDone);
    const strokes = follow && press.button === 0;
    const move = (event: PointerEvent): void => {
      last = event;
      const offset = {
        x: viewport.offset.x + event.clientX - press.clientX,
        y: viewport.offset.y + event.clientY - press.clientY,
      };
      if (strokes) follow(from, inImage(event), false);
      else setMoved({ viewport: { ...viewport, offset }, fit });
    };
    drag(press, move, () => {
      const isClick =
        Math.hypot(last.clientX - press.clientX, last.clientY - press.clientY) < CLICK_PIXELS;
      if (strokes) follow(from, inImage(last), true);
      else if (isClick && isInside(from)) props.onClick?.(from);
    });
  };
  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    const zoom = viewport.scale.x / fit.scale.x;
    const wanted = clamp(zoom * Math.exp(-ZOOM_PER_WHEEL * event.deltaY), 0.25, extent.width);
    setMoved({ viewport: zoomed(viewport, onScreen(event), wanted / zoom), fit });
  };

  const save = async (shown: Picture): Promise<void> => {
    const whole = (await props.whole?.()) ?? { picture: shown, axes };
    const painted = wholeFigure(
      { ...figure, axes: whole.axes },
      whole.picture,
      contrast,
      stretches && !props.isToScale,
    );
    savePng(`${title} ${props.detail ?? ''}`.trim(), painted, data);
  };
  const exporting = (
    <button
      class="quiet"
      disabled={picture?.width !== extent.width || loading.isBusy || loading.error !== undefined}
      onClick={() => picture && attempt(() => save(picture))}
    >
      PNG
    </button>
  );
  return (
    <Panel
      title={title}
      loading={loading}
      area={props.area}
      empty={!picture && (props.empty ?? 'Nothing to show yet.')}
      tools={
        <>
          {props.isToScale && stretches && picture && (
            <span class="caption">
              height ×{shortNumber(fit.scale.y / fit.scale.x / aspect, 2)}
            </span>
          )}
          {props.tools}
          {exporting}
        </>
      }
      footer={
        <footer>
          {props.controls}
          {!props.contrast && <ContrastBar contrast={contrast} />}
        </footer>
      }
    >
      <canvas
        ref={canvas}
        class={onStroke ? 'image drawing' : 'image'}
        {...screen}
        onPointerDown={onPress}
        onPointerMove={(event) => setPlace(inImage(event))}
        onPointerLeave={() => setPlace(undefined)}
        onWheel={onWheel}
        onDblClick={() => setMoved(undefined)}
        onContextMenu={(event) => event.preventDefault()}
      />
      {hover && picture && (
        <output class="readout">
          {props.describe?.(hover) ?? describePixel(hover, pixel)}:{' '}
          <b>{shortNumber(valueAt(picture, extent, hover))}</b>
        </output>
      )}
    </Panel>
  );
}
