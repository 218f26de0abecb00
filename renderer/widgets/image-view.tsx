import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Picture } from '../../main/bridge/replies.js';
import { clamp } from '../../main/common/numbers.js';
import { shortNumber } from '../format.js';
import { useContrast, type Contrast, type Look } from './contrast.js';
import { ContrastBar } from './contrast-bar.js';
import { Panel } from './controls.js';
import { savePng } from './download.js';
import { drag, useSize, type Loading, type Size } from './hooks.js';
import {
  aspectOf,
  drawScaleBar,
  fitted,
  renderPicture,
  toImage,
  zoomed,
  type PixelSize,
  type Point,
  type Viewport,
} from './paint-image.js';

const GREY: Look = { map: 'grey', isLog: false };
const PIXELS: PixelSize = { size: 1, unit: 'px' };
const CLICK_PIXELS = 3;
const ZOOM_PER_WHEEL = 0.002;

export type Overlay = (context: CanvasRenderingContext2D, viewport: Viewport) => void;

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
  /** A place in words; by default its column and row, and its distance from the corner. */
  readonly describe?: (place: Point) => string;
  readonly onHover?: (place: Point | undefined) => void;
  readonly onClick?: (place: Point) => void;
  /** Takes the left button over from panning, which the other buttons still do. */
  readonly onStroke?: (from: Point, to: Point, isDone: boolean) => void;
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
  const { title, loading, overlay, onStroke, stretches = false, pixel = PIXELS } = props;
  const picture = loading.value;
  const extent = props.extent ?? picture ?? { width: 1, height: 1 };
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const own = useContrast(props.contrast ? undefined : picture?.values, props.look ?? GREY);
  const contrast = props.contrast ?? own;
  const [moved, setMoved] = useState<Viewport>();
  const [hover, setHover] = useState<Point>();
  useEffect(() => setMoved(undefined), [extent.width, extent.height]);
  const aspect = aspectOf(pixel);
  const fit = useMemo(
    () => fitted(extent, size, stretches, aspect),
    [extent.width, extent.height, size, aspect],
  );
  const viewport = moved ?? fit;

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
    context.putImageData(rendered, 0, 0);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.save();
    overlay?.(context, viewport);
    context.restore();
    drawScaleBar(context, viewport, size, pixel);
  }, [rendered, overlay, pixel.size]);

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
    const strokes = onStroke && press.button === 0;
    const move = (event: PointerEvent): void => {
      last = event;
      const offset = {
        x: viewport.offset.x + event.clientX - press.clientX,
        y: viewport.offset.y + event.clientY - press.clientY,
      };
      if (strokes) onStroke(from, inImage(event), false);
      else setMoved({ ...viewport, offset });
    };
    drag(press, move, () => {
      const isClick =
        Math.hypot(last.clientX - press.clientX, last.clientY - press.clientY) < CLICK_PIXELS;
      if (strokes) onStroke(from, inImage(last), true);
      else if (isClick && isInside(from)) props.onClick?.(from);
    });
  };
  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    const zoom = viewport.scale.x / fit.scale.x;
    const wanted = clamp(zoom * Math.exp(-ZOOM_PER_WHEEL * event.deltaY), 0.25, extent.width);
    setMoved(zoomed(viewport, onScreen(event), wanted / zoom));
  };

  const exporting = (
    <button
      class="quiet"
      disabled={!picture || loading.isBusy}
      onClick={() => savePng(title, canvas.current)}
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
