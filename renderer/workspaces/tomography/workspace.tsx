import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { StackInfo } from '../../../main/bridge/replies.js';
import type { Source } from '../../../main/bridge/requests.js';
import { clamp } from '../../../main/common/numbers.js';
import { filesReadBy } from '../../../main/jobs/roles.js';
import type { Arrangement } from '../../../main/jobs/tomography/plan/scan-plan.js';
import { reconstruct } from '../../../main/jobs/tomography/reconstruct/schema.js';
import { call } from '../../bridge.js';
import type { Use } from '../../documents/documents.js';
import { useKept } from '../../documents/kept.js';
import { ResultLabel } from '../../documents/results.js';
import { CopyCommand, Fields, MoreFields } from '../../forms/job-form.js';
import { Sidebar } from '../../forms/sidebar.js';
import { paramsFor } from '../../forms/values.js';
import { DocumentPage } from '../../shell/document-page.js';
import { openPaths } from '../../shell/open.js';
import { attempt, starting, submitForm } from '../../state.js';
import { Choices, Panel, Toggle } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad } from '../../widgets/hooks.js';
import { preview } from '../../widgets/preview.js';
import { chooseBatch } from './batch.js';
import { CentreView } from './centre-view.js';
import { follow, FollowView } from './follow-view.js';
import { IterationsView } from './iterations-view.js';
import { ScanView } from './scan-view.js';
import { sliceParams } from './slice-preview.js';
import { documents, params, pathsOf, step, volume, type Step } from './state.js';
import { VolumeView } from './volume-view.js';

const INSPECTING_PAUSE_MS = 250;
const STEPS: Record<Step, string> = {
  scan: 'Scan',
  centre: 'Centre',
  iterations: 'Iterations',
  volume: 'Volume',
};
const SCAN_VIEWS = {
  scan: ScanView,
  centre: CentreView,
  iterations: IterationsView,
  volume: ScanView,
};
/** These follow the method while it is one that has them. */
const METHOD_FIELDS: Readonly<Record<string, readonly string[] | undefined>> = {
  sirt: ['iterations', 'nonnegative'],
  cgls: ['iterations', 'nonnegative'],
  tv: ['iterations', 'regularization', 'nonnegative'],
};
const MAIN_FIELDS = [
  'filter',
  'rings',
  'paganin',
  'halfAcquisition',
  'bin',
  'rows',
  'type',
  'angles',
  'flats',
  'darks',
  'out',
];

function ScanSteps({ input }: { input: string | undefined }): JSX.Element {
  const options = { ...paramsFor('inspect', sliceParams(params.value)), scan: true };
  const screen = step.value;
  const inspection = useLoad(
    [options, screen],
    input === undefined ? undefined : () => preview('inspect', options, 'plan', screen),
    { delay: INSPECTING_PAUSE_MS },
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
  const [chosenRow, onRow] = useKept<number | undefined>('row', undefined);
  if (!scan.value) {
    return (
      <div class="views">
        <Panel title="Scan" loading={scan} empty="Open a scan, or drop one here." />
      </div>
    );
  }
  const { source, info } = scan.value;
  const View = SCAN_VIEWS[step.value];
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

async function choose(title: string, use: Use): Promise<void> {
  await openPaths(await pick({ title, mode: 'files' }), use);
}

function Steps(): JSX.Element {
  const input = params.value.input as string | undefined;
  const paths = pathsOf(volume.value);
  const follows = input !== undefined && follow.isOn;
  const isVolume = !follows && step.value === 'volume';
  return (
    <>
      <div class="bar">
        <Choices
          label="View"
          options={STEPS}
          value={follows ? undefined : step.value}
          onChange={(next) => {
            follow.set(false);
            step.value = next;
          }}
        />
        {input && <Toggle label="Follow" isOn={follows} onChange={follow.set} />}
        {isVolume && <ResultLabel kind="reconstruct" made={volume.value} params={params.value} />}
        <button class="quiet end" onClick={() => attempt(() => choose('Open a volume', 'volume'))}>
          Open volume…
        </button>
      </div>
      {follows ? (
        <FollowView path={input} />
      ) : isVolume ? (
        <VolumeView key={JSON.stringify(volume.value)} paths={paths} />
      ) : (
        <ScanSteps key={input} input={input} />
      )}
    </>
  );
}

export function Tomography(): JSX.Element {
  const run = (): Promise<void> => {
    documents.touch();
    return submitForm('reconstruct', params.value, params);
  };
  const names = [
    'center',
    'method',
    ...(METHOD_FIELDS[String(params.value.method)] ?? []),
    ...MAIN_FIELDS,
  ];
  return (
    <>
      <Sidebar
        paths={documents.subject.value.paths}
        title="No scan"
        onOpen={() => attempt(() => choose('Open a scan', 'scan'))}
      >
        <div class="form">
          <Fields kind="reconstruct" values={params} names={names} />
          <MoreFields kind="reconstruct" values={params} names={['input', ...names]} />
        </div>
        <div class="actions">
          <button class="primary" disabled={!params.value.input} onClick={starting(run)}>
            Reconstruct
          </button>
          <button onClick={() => attempt(chooseBatch)}>Batch…</button>
          <CopyCommand kind="reconstruct" params={() => params.value} />
        </div>
      </Sidebar>
      <DocumentPage
        documents={documents}
        files={[volume.value.path, ...filesReadBy(reconstruct, params.value)]}
      >
        <Steps />
      </DocumentPage>
    </>
  );
}
