import type { JSX } from 'preact';
import type { Fact } from '../../../main/jobs/tools/inspect/schema.js';
import { fileName, wordsOf } from '../../format.js';
import { CopyCommand } from '../../forms/job-form.js';
import { attempt, remembered } from '../../state.js';
import { Notes, Panel } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad } from '../../widgets/hooks.js';
import { preview, type Preview } from '../../widgets/preview.js';

export const input = remembered('inspect.input', '');

function FactTable({ facts }: { facts: readonly Fact[] }): JSX.Element {
  return (
    <table class="details facts-table">
      <thead>
        <tr>
          {['', 'Value', 'Origin', 'From'].map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {facts.map(({ name, value, origin, source }) => (
          <tr key={`${name} ${source}`}>
            <th>{wordsOf(name)}</th>
            <td>{value}</td>
            <td class={origin}>{origin}</td>
            <td class="caption">{source}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Inspect(): JSX.Element {
  const params = { input: input.value };
  const inspection = useLoad(
    params,
    params.input
      ? (): Promise<Preview<'inspect'>> => preview('inspect', params, 'facts')
      : undefined,
  );
  // What is known of the file before would pass for this one's.
  const found = inspection.isBusy ? undefined : inspection.value;
  const choose = (mode: 'file' | 'folder'): void =>
    attempt(async () => {
      const [path] = await pick({ title: 'Inspect', mode });
      if (path) input.value = path;
    });
  const tools = (
    <>
      <button onClick={() => choose('file')}>File…</button>
      <button onClick={() => choose('folder')}>Folder…</button>
      {params.input && <CopyCommand kind="inspect" params={() => params} />}
    </>
  );
  return (
    <main>
      <div class="views">
        <Panel
          title={params.input ? fileName(params.input) : 'Inspect'}
          loading={inspection}
          tools={tools}
          empty={!found && 'Drop any file or folder here, to see what beambench makes of it.'}
        >
          {found && (
            <div class="page">
              <Notes notes={found.notices} />
              <FactTable facts={found.result.facts} />
            </div>
          )}
        </Panel>
      </div>
    </main>
  );
}
