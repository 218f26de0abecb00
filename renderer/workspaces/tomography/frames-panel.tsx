// Each frame's mean against its angle, and what the frame is used as.
import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { FrameEntry } from '../../../main/jobs/tomography/plan/scan-plan.js';
import { change } from '../../forms/values.js';
import { attempt } from '../../state.js';
import type { Loading } from '../../widgets/hooks.js';
import { Plot, type Curves } from '../../widgets/plot.js';
import { withUse, type Use } from './frame-uses.js';
import { params } from './state.js';

const SERIES: readonly [FrameEntry['role'], string][] = [
  ['projection', 'Projections'],
  ['left out', 'Left out'],
  ['flat', 'Flats'],
  ['dark', 'Darks'],
];
const BUTTONS: readonly [Use, string][] = [
  ['keep', 'Use'],
  ['exclude', 'Leave out'],
  ['asFlats', 'As flats'],
  ['asDarks', 'As darks'],
  ['automatic', 'Automatic'],
];

interface FramesProps {
  readonly frames: Loading<readonly FrameEntry[]>;
  /** The projection that is shown. */
  readonly frame: number;
  readonly onFrame: (frame: number) => void;
}

function curvesOf(frames: readonly FrameEntry[]): Curves {
  const sorted = frames.toSorted((a, b) => a.angle - b.angle);
  const series = SERIES.map(([wanted, label]) => ({
    label,
    values: sorted.map(({ role, mean }) => (role === wanted ? (mean ?? 0) : null)),
  }));
  return { x: sorted.map(({ angle }) => angle), series };
}

export function FramesPanel({ frames, frame, onFrame }: FramesProps): JSX.Element {
  const entries = frames.value;
  const curves = useMemo(() => entries && curvesOf(entries), [entries]);
  const [chosen, setChosen] = useState(String(frame));
  useEffect(() => setChosen(String(frame)), [frame]);
  const projections = entries?.filter(({ stored }) => stored === 'projection') ?? [];
  const shown = projections.at(frame);
  const pickAt = (angle: number): void => {
    const distances = projections.map((entry) => Math.abs(entry.angle - angle));
    onFrame(distances.indexOf(distances.reduce((least, own) => Math.min(least, own))));
  };
  const apply = (use: Use): void =>
    attempt(() =>
      Promise.resolve().then(() =>
        change(params, withUse(params.value, entries ?? [], chosen, use)),
      ),
    );
  const footer = (
    <div class="frame-uses">
      <input
        aria-label="Frames to change"
        title="Such as 70:73,90. f0:3 are flats, and d1 is a dark."
        value={chosen}
        onInput={(event) => setChosen(event.currentTarget.value)}
      />
      {BUTTONS.map(([use, label]) => (
        <button key={use} disabled={!entries} onClick={() => apply(use)}>
          {label}
        </button>
      ))}
      <span class="caption">
        {shown && `Frame ${frame}: ${shown.role}${shown.reason ? ` (${shown.reason})` : ''}`}
      </span>
    </div>
  );
  return (
    <Plot
      title="Frames"
      area="plot"
      style="points"
      xLabel="Angle (°)"
      yLabel="Mean"
      loading={{ ...frames, value: curves }}
      marker={shown?.angle}
      onClick={pickAt}
      footer={footer}
    />
  );
}
