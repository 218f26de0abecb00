import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { StackInfo } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { clamp } from '../../../main/common/numbers.js';
import type { Arrangement } from '../../../main/jobs/tomography/plan/scan-plan.js';
import { call } from '../../bridge.js';
import { fileName } from '../../format.js';
import { CopyCommand, Fields, MoreFields } from '../../forms/job-form.js';
import { Subject } from '../../forms/subject.js';
import { paramsFor } from '../../forms/values.js';
import { attempt, starting, submitForm } from '../../state.js';
import { Choices, Panel } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad } from '../../widgets/hooks.js';
import { preview } from '../../widgets/preview.js';
import { chooseBatch } from './batch.js';
import { CentreView } from './centre-view.js';
import { ScanView, sliceParams, TYPING_PAUSE_MS } from './scan-view.js';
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
  const options = { ...paramsFor('inspect', sliceParams(params.value)), scan: true };
  const screen = step.value;
  const inspection = useLoad(
    [options, screen],
    input === undefined ? undefined : () => preview('inspect', options, 'plan', screen),
    { delay: TYPING_PAUSE_MS },
  );
  // A slip in typing an option leaves the pictures as they are.
  const arrangement = useRef<Arrangement>();
  arrangement.current = inspection.value?.result.scan?.arrangement ?? arrangement.current;
  const datasets = Object.entries(options).filter(([key]) => key.endsWith('Path'));
  const wanted: Source = {
    role: 'scan',
    paths: [input ?? ''],
    scan: { ...Object.fromEntries(datasets), arrangement: arrangement.current },
  };
  const open = async (): Promise<{ source: Source; info: StackInfo }> => ({
    source: wanted,
    info: await call('stack', { source: wanted }),
  });
  const scan = useLoad(wanted, input === undefined ? undefined : open);
  const [chosenRow, onRow] = useState<number>();
  if (!scan.value) {
    return (
      <div class="views">
        <Panel title="Scan" loading={scan} empty="Open a scan, or drop one here." />
      </div>
    );
  }
  const { source, info } = scan.value;
  const View = step.value === 'scan' ? ScanView : CentreView;
  return (
    <View
      source={source}
      info={info}
      inspection={inspection}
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
            onClick={starting(() => submitForm('reconstruct', params.value, params))}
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
