import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Source } from '../../../main/bridge/requests.js';
import { clamp } from '../../../main/common/numbers.js';
import { call } from '../../bridge.js';
import { fileName } from '../../format.js';
import { CopyCommand, Fields, MoreFields } from '../../forms/job-form.js';
import { Subject } from '../../forms/subject.js';
import { attempt, submitForm } from '../../state.js';
import { Choices, Panel } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad } from '../../widgets/hooks.js';
import { chooseBatch } from './batch.js';
import { CentreView } from './centre-view.js';
import { ScanView } from './scan-view.js';
import { openScan, openVolume, params, step, volume, type Step } from './state.js';
import { VolumeView } from './volume-view.js';

const STEPS: Record<Step, string> = { scan: 'Scan', centre: 'Centre', volume: 'Volume' };
const MAIN_FIELDS = [
  'center',
  'method',
  'filter',
  'rings',
  'paganin',
  'halfAcquisition',
  'bin',
  'rows',
  'type',
  'out',
];

function ScanSteps({ input }: { input: string | undefined }): JSX.Element {
  const source: Source = { role: 'scan', paths: [input ?? ''] };
  const scan = useLoad(input, input === undefined ? undefined : () => call('stack', { source }));
  const [chosenRow, onRow] = useState<number>();
  const info = scan.value;
  if (!info) {
    return (
      <div class="views">
        <Panel title="Scan" loading={scan} empty="Open a scan, or drop one here." />
      </div>
    );
  }
  const View = step.value === 'scan' ? ScanView : CentreView;
  return (
    <View
      source={source}
      info={info}
      onRow={onRow}
      row={clamp(chosenRow ?? info.height >> 1, 0, info.height - 1)}
    />
  );
}

export function Tomography(): JSX.Element {
  const input = params.value.input as string | undefined;
  const { path, run } = volume.value;
  const open = (title: string, use: (path: string) => void): void =>
    attempt(async () => (await pick({ title, mode: 'file' })).forEach((chosen) => use(chosen)));
  return (
    <>
      <aside>
        <Subject name={input} empty="No scan" onOpen={() => open('Open a scan', openScan)} />
        <div class="form">
          <Fields kind="reconstruct" values={params} names={MAIN_FIELDS} />
          <MoreFields kind="reconstruct" values={params} names={['input', ...MAIN_FIELDS]} />
        </div>
        <div class="actions">
          <button
            class="primary"
            disabled={!input}
            onClick={() => attempt(() => submitForm('reconstruct', params.value, params))}
          >
            Reconstruct
          </button>
          <button onClick={() => attempt(chooseBatch)}>Batch…</button>
          <CopyCommand kind="reconstruct" params={() => params.value} />
        </div>
      </aside>
      <main>
        <div class="bar">
          <Choices
            label="View"
            options={STEPS}
            value={step.value}
            onChange={(next) => (step.value = next)}
          />
          {step.value === 'volume' && (
            <span class="caption" title={path}>
              {path && fileName(path)}
            </span>
          )}
          <button class="quiet end" onClick={() => open('Open a volume', openVolume)}>
            Open volume…
          </button>
        </div>
        {step.value === 'volume' ? (
          <VolumeView key={`${path} ${run}`} path={path} />
        ) : (
          <ScanSteps key={input} input={input} />
        )}
      </main>
    </>
  );
}
