// A race of B, over a grid of constants, against A.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { SHADER_NAME } from '../../../main/jobs/lab/ab/schema.js';
import { gridText, heatMapOf } from '../../../main/jobs/lab/grid/grid-text.js';
import type { GridEntry, GridResult } from '../../../main/jobs/lab/grid/schema.js';
import { tuningText } from '../../../main/jobs/lab/tune/report.js';
import type { TuneResult } from '../../../main/jobs/lab/tune/schema.js';
import { ResultLabel, useFinished, type Finished } from '../../documents/results.js';
import { useWatch } from '../../documents/watch.js';
import { fileName } from '../../format.js';
import { change, paramsFor } from '../../forms/values.js';
import { runJob, starting } from '../../state.js';
import { Notes, Panel } from '../../widgets/controls.js';
import { Views } from '../../widgets/views.js';
import { edits } from './edits.js';
import { FigureTable } from './figure-table.js';
import { gridJobParams, gridParams, gridRun } from './grid-state.js';
import { editedStem, params, partsOf, view } from './state.js';

const NO_GRID = 'Give the constants to vary, such as THREADS=64,128,256, and press Race.';

/** Makes a contender side B. Its label has only the name of its file, so the forms give the path. */
function takeUp({ base, label }: GridEntry): void {
  const others = (gridParams.value.b ?? []) as readonly string[];
  const isIt = (side: string): boolean =>
    [fileName(side), `${editedStem(side)}.wgsl`].includes(base);
  const path = [partsOf('b').base, ...others].find(isIt) ?? base;
  change(params, { b: path + label.slice(base.length) });
  view.value = 'compare';
}

function HeatMap({ result }: { result: GridResult }): JSX.Element {
  const { columns, rows } = heatMapOf(result);
  return (
    <table class="heat">
      <thead>
        <tr>
          <th>A / B</th>
          {columns.map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ label, cells }) => (
          <tr key={label}>
            <th>{label}</th>
            {cells.map(({ entry, text, tint }) => (
              <td key={entry.label} style={{ background: tint }}>
                <button
                  class={`quiet ${entry.standing}`}
                  title={entry.fault ?? `Compare ${entry.label}`}
                  onClick={() => takeUp(entry)}
                >
                  {text}
                </button>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** A tuning goes by a size, and holds no file. */
function canBeKept({ conditions, contenders }: GridResult): boolean {
  const winner = contenders.find(({ standing }) => standing === 'winner');
  return winner !== undefined && !SHADER_NAME.test(winner.base) && 'size' in conditions;
}

async function keepWinner({
  params: given,
  result,
}: Finished<'grid'>): Promise<string | undefined> {
  const options = { size: result.conditions.size, variant: result.winner?.label };
  const job = await runJob('tune', { ...paramsFor('tune', given), ...options });
  return job && tuningText((job.result as TuneResult).kernels[0]);
}

export function GridView(): JSX.Element {
  const { run } = gridRun.value;
  const finished = useFinished('grid', { run });
  const current = finished.value;
  const text = current && gridText(current.result, '');
  useWatch((gridParams.value.b ?? []) as readonly string[]);
  const [kept, setKept] = useState<{ run?: number; text?: string }>({});
  return (
    <Views name="grid">
      <Panel
        title="Heat map"
        area="plot"
        loading={finished}
        empty={!current && NO_GRID}
        tools={
          current &&
          canBeKept(current.result) && (
            <button
              class="quiet"
              onClick={starting(async () => setKept({ run, text: await keepWinner(current) }))}
            >
              Keep the winner as a tuning
            </button>
          )
        }
        footer={
          current && (
            <footer>
              <ResultLabel
                kind="grid"
                made={{ run }}
                params={params.value}
                resolve={{ more: [edits.value, gridParams.value], params: gridJobParams }}
              />
            </footer>
          )
        }
      >
        {current && text && (
          <div class="page race">
            <p class="caption">{text.title}</p>
            <HeatMap result={current.result} />
            <Notes notes={kept.run === run && kept.text ? [kept.text] : []} />
            {text.findings.map((finding) => (
              <p key={finding}>{finding}</p>
            ))}
          </div>
        )}
      </Panel>
      <Panel
        title="Contenders"
        area="table"
        empty={!current && 'They are listed from the fastest down.'}
      >
        {text && (
          <div class="page">
            <FigureTable rows={text.rows} />
          </div>
        )}
      </Panel>
    </Views>
  );
}
