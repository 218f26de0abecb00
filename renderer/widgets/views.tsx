// A grid of panels, which are resized by dragging the gaps between them.
import type { ComponentChildren, JSX } from 'preact';
import { clamp } from '../../main/common/numbers.js';
import { remembered } from '../state.js';
import { drag } from './hooks.js';

const LEAST_TRACK = 60;
const DIRECTIONS = [
  { tracks: 'gridTemplateColumns', start: 'left', place: 'clientX', cursor: 'col-resize' },
  { tracks: 'gridTemplateRows', start: 'top', place: 'clientY', cursor: 'row-resize' },
] as const;

type Direction = (typeof DIRECTIONS)[number];

/** By a grid's name, the styles that take the place of its own. */
const layouts = remembered<Readonly<Record<string, Record<string, string> | undefined>>>(
  'layout.views',
  {},
);

interface Gap {
  readonly direction: Direction;
  readonly sizes: readonly number[];
  /** The track before it. */
  readonly track: number;
}

/** Where two gaps cross, both. */
function gapsAt(event: PointerEvent): Gap[] {
  if (event.target !== event.currentTarget) return [];
  const grid = event.currentTarget as HTMLElement;
  const style = getComputedStyle(grid);
  const gap = parseFloat(style.columnGap);
  return DIRECTIONS.flatMap((direction) => {
    const sizes = style[direction.tracks].split(' ').map(parseFloat);
    let distance = event[direction.place] - grid.getBoundingClientRect()[direction.start];
    const track = sizes.slice(0, -1).findIndex((size) => {
      distance -= size + gap;
      return distance >= -gap - 1 && distance <= 1;
    });
    return track < 0 ? [] : [{ direction, sizes, track }];
  });
}

function withGapMoved({ sizes, track }: Gap, distance: number): string {
  const least = Math.min(LEAST_TRACK - sizes[track], 0);
  const moved = clamp(distance, least, Math.max(sizes[track + 1] - LEAST_TRACK, 0));
  const resized = sizes.with(track, sizes[track] + moved).with(track + 1, sizes[track + 1] - moved);
  return resized.map((size) => `minmax(0, ${Math.round(size)}fr)`).join(' ');
}

/** `name` is its class in views.css. A double click on a gap brings that layout back. */
export function Views({
  name,
  children,
}: {
  name: string;
  children: ComponentChildren;
}): JSX.Element {
  const set = (styles: Record<string, string> | undefined): void =>
    void (layouts.value = { ...layouts.value, [name]: styles });
  const onPress = (press: PointerEvent): void => {
    const gaps = gapsAt(press);
    if (gaps.length === 0) return;
    drag(press, (event) => {
      for (const gap of gaps) {
        const { tracks, place } = gap.direction;
        set({ ...layouts.value[name], [tracks]: withGapMoved(gap, event[place] - press[place]) });
      }
    });
  };
  const showCursor = (event: PointerEvent): void => {
    const gaps = gapsAt(event);
    const cursor = gaps.length > 1 ? 'move' : (gaps.at(0)?.direction.cursor ?? '');
    (event.currentTarget as HTMLElement).style.cursor = cursor;
  };
  return (
    <div
      class={`views ${name}`}
      style={layouts.value[name]}
      onPointerDown={onPress}
      onPointerMove={showCursor}
      onDblClick={({ target, currentTarget }) => target === currentTarget && set(undefined)}
    >
      {children}
    </div>
  );
}
