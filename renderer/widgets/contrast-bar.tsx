import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { clamp } from '../../main/common/numbers.js';
import { shortNumber, typedNumber } from '../format.js';
import { isDark, say, themeColour } from '../state.js';
import { COLOUR_MAPS, colourTable, LEVELS, type ColourMap } from './colour-maps.js';
import type { Contrast } from './contrast.js';
import { Toggle } from './controls.js';
import { DraftInput } from './draft-input.js';
import { drag, useSize } from './hooks.js';

const STRIP_HEIGHT = 4;
/** From here on, a whole number is too long for its field. */
const LONG_NUMBER = 1e7;

function endText(value: number): string {
  return Math.abs(value) < LONG_NUMBER ? shortNumber(value, 3) : value.toExponential(2);
}

/** A value's place along the histogram, from 0 to 1. */
function placeOf({ extent, forward }: Contrast, value: number): number {
  return (forward(value) - forward(extent[0])) / (forward(extent[1]) - forward(extent[0]));
}

function draw(canvas: HTMLCanvasElement, contrast: Contrast): void {
  const { width, height } = canvas;
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const counts = new Float32Array(width);
  for (const value of contrast.sorted) counts[Math.round((width - 1) * placeOf(contrast, value))]++;
  const tallest = Math.log1p(Math.max(...counts)) || 1;
  const [left, right] = contrast.window.map(
    (end) => (width - 1) * clamp(placeOf(contrast, end), 0, 1),
  );
  const colours = colourTable(contrast.map);
  const [bars, handles] = [themeColour('faint'), themeColour('accent')];
  context.clearRect(0, 0, width, height);
  counts.forEach((count, x) => {
    const bar = ((height - STRIP_HEIGHT - 1) * Math.log1p(count)) / tallest;
    context.fillStyle = bars;
    context.fillRect(x, height - STRIP_HEIGHT - 1 - bar, 1, bar);
    const level = Math.round((LEVELS - 1) * clamp((x - left) / (right - left || 1), 0, 1));
    context.fillStyle = `rgb(${colours.subarray(4 * level, 4 * level + 3).join()})`;
    context.fillRect(x, height - STRIP_HEIGHT, 1, STRIP_HEIGHT);
  });
  context.fillStyle = handles;
  for (const x of [left, right])
    context.fillRect(clamp(Math.round(x) - 1, 0, width - 2), 0, 2, height);
}

/** A histogram whose two handles set the window. */
export function ContrastBar({ contrast }: { contrast: Contrast }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const { window, extent, forward, inverse, set } = contrast;
  useLayoutEffect(() => {
    if (canvas.current && size.width > 0) draw(canvas.current, contrast);
  }, [contrast, size, isDark.value]);

  const setEnd = (end: number, value: number): void => {
    const next: [number, number] = end === 0 ? [value, window[1]] : [window[0], value];
    if (next[0] < next[1]) set({ window: next });
  };
  const onPress = (press: PointerEvent): void => {
    const { left, width } = (canvas.current as HTMLCanvasElement).getBoundingClientRect();
    const placeAt = (event: PointerEvent): number => clamp((event.clientX - left) / width, 0, 1);
    const [toLow, toHigh] = window.map((end) => Math.abs(placeOf(contrast, end) - placeAt(press)));
    const [first, last] = extent.map(forward);
    const move = (event: PointerEvent): void =>
      setEnd(Number(toHigh < toLow), inverse(first + placeAt(event) * (last - first)));
    move(press);
    drag(press, move);
  };
  const typeEnd = (end: number, typed: string): void => {
    const value = typedNumber(typed);
    const other = window[1 - end];
    if (Number.isFinite(value) && (end === 0 ? value < other : value > other)) setEnd(end, value);
    else say(`Type a number ${end === 0 ? 'below' : 'above'} ${shortNumber(other, 3)}.`, true);
  };
  const endField = (end: number, label: string): JSX.Element => (
    <DraftInput
      label={label}
      value={endText(window[end])}
      onCommit={(typed) => typeEnd(end, typed)}
    />
  );
  return (
    <div class="contrast">
      {endField(0, 'Window from')}
      <div class="histogram">
        <canvas ref={canvas} {...size} onPointerDown={onPress} />
      </div>
      {endField(1, 'Window to')}
      <Toggle
        label="Auto"
        isOn={contrast.isAutomatic}
        onChange={(isOn) => set({ window: isOn ? undefined : window })}
      />
      <Toggle label="Log" isOn={contrast.isLog} onChange={(isLog) => set({ isLog })} />
      <select
        aria-label="Colour map"
        title="Colour map"
        value={contrast.map}
        onChange={(event) => set({ map: event.currentTarget.value as ColourMap })}
      >
        {COLOUR_MAPS.map((map) => (
          <option key={map}>{map}</option>
        ))}
      </select>
    </div>
  );
}
