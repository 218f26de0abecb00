// Why a side takes the time that it does: its dispatches, and its place under the device's ceilings.
import type { JSX } from 'preact';
import { rooflineOf, ROOFLINE_SIZE, type Roofline } from '../../../main/jobs/lab/ab/roofline.js';
import { clocksText, dispatchRows } from '../../../main/jobs/lab/ab/session-text.js';
import { useFinished } from '../../documents/results.js';
import { paramsFor } from '../../forms/values.js';
import { attempt, runJob } from '../../state.js';
import { Panel } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { Views } from '../../widgets/views.js';
import { FigureTable } from './figure-table.js';
import { VerdictPanel } from './session-view.js';
import { jobParams, session, SIDE_KEYS, type SideKey } from './state.js';

const NO_SESSION = 'A session that passes its checks is shown here.';

function RooflinePicture({ grid, roof, dots, labels }: Roofline): JSX.Element {
  const { width, height } = ROOFLINE_SIZE;
  return (
    <svg
      class="roofline"
      role="img"
      aria-label="The sides under the ceilings"
      viewBox={`0 0 ${width} ${height}`}
    >
      {grid.map((line) => (
        <polyline key={line} points={line} />
      ))}
      <polyline class="roof" points={roof} />
      {dots.map(({ side, x, y }) => (
        <circle key={side} class={side} cx={x} cy={y} r={side === 'A' ? 6 : 4} />
      ))}
      {labels.map(({ x, y, anchor, text }, place) => (
        <text key={place} x={x} y={y} text-anchor={anchor}>
          {text}
        </text>
      ))}
    </svg>
  );
}

async function saveGeneratedCode(side: SideKey): Promise<void> {
  const [out] = await pick({
    title: `Save the generated code of ${side.toUpperCase()}`,
    mode: 'save',
  });
  if (!out) return;
  const given = await jobParams();
  await runJob(
    'compile',
    { ...paramsFor('compile', given), side: given[side], out, force: false },
    [out],
  );
}

export function ProfileView(): JSX.Element {
  const result = useFinished('ab', { run: session.value.run }).value?.result;
  const roofline = result && rooflineOf(result);
  const dispatches = result ? dispatchRows(result) : [];
  const isTimed = Boolean(result?.verdict);
  return (
    <Views name="profile">
      <VerdictPanel />
      <Panel
        title="Roofline"
        area="plot"
        empty={!roofline && (isTimed ? "This kernel's arithmetic is not counted." : NO_SESSION)}
        tools={
          <>
            <span class="key accent">A</span>
            <span class="key second">B</span>
          </>
        }
      >
        {roofline && <RooflinePicture {...roofline} />}
      </Panel>
      <Panel
        title="Dispatches"
        area="table"
        empty={
          dispatches.length === 0 && (isTimed ? 'This session has not stored them.' : NO_SESSION)
        }
        tools={SIDE_KEYS.map((side) => (
          <button
            key={side}
            class="quiet"
            title="Save what Dawn makes of the present source for the driver"
            onClick={() => attempt(() => saveGeneratedCode(side))}
          >
            Generated code of {side.toUpperCase()}…
          </button>
        ))}
      >
        {dispatches.length > 0 && (
          <div class="page">
            <FigureTable rows={dispatches} />
            <p class="caption">
              {result?.clocks
                ? clocksText(result.clocks)
                : 'Clocks are shown for a card that nvidia-smi lists.'}
            </p>
          </div>
        )}
      </Panel>
    </Views>
  );
}
