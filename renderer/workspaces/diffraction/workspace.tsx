import type { JSX } from 'preact';
import type { Source } from '../../../main/bridge/requests.js';
import { integrate } from '../../../main/jobs/diffraction/integrate/schema.js';
import { lines } from '../../../main/jobs/diffraction/lines/schema.js';
import { filesReadBy } from '../../../main/jobs/roles.js';
import { call } from '../../bridge.js';
import { ResultLabel } from '../../documents/results.js';
import { CopyCommand } from '../../forms/job-form.js';
import { Sidebar } from '../../forms/sidebar.js';
import { inputsOf } from '../../forms/values.js';
import { DocumentPage } from '../../shell/document-page.js';
import { openPaths } from '../../shell/open.js';
import { attempt, starting, submitForm, type Params } from '../../state.js';
import { Choices, Panel, Toggle } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad } from '../../widgets/hooks.js';
import { CalibrateView } from './calibrate-view.js';
import { follow, FollowView } from './follow-view.js';
import { FrameView } from './frame-view.js';
import { masksDrawn } from './mask-drawing.js';
import { MergeView } from './merge-view.js';
import { integrateOptions, spotOptions } from './previews.js';
import {
  calibration,
  documents,
  merged,
  overlays,
  params,
  phases,
  profiles,
  spotList,
  spotParams,
  step,
  task,
} from './state.js';
import { SweepView } from './sweep-view.js';
import { TaskForm, TASKS } from './tasks.js';

const STEPS = { frame: 'Frame', sweep: 'Sweep' };

/** Strokes that are still on their way to the mask count. */
async function jobParams(): Promise<Params> {
  const id = documents.front.value;
  await masksDrawn();
  const read = documents.readerFor(id);
  return TASKS[read(task)].options(read);
}

async function chooseFrames(): Promise<void> {
  await openPaths(await pick({ title: 'Open frames', mode: 'files' }), 'frames');
}

function Frames({ source }: { source: Source }): JSX.Element {
  const stack = useLoad(
    source,
    source.paths.length === 0 ? undefined : () => call('stack', { source }),
  );
  const View = task.value === 'calibrate' ? CalibrateView : FrameView;
  if (stack.value) return <View source={source} info={stack.value} />;
  return (
    <div class="views">
      <Panel title="Frame" loading={stack} empty="Open a detector's frames, or drop them here." />
    </div>
  );
}

export function Diffraction(): JSX.Element {
  const paths = inputsOf(params.value);
  const { dark, flat, mask, background, mesh } = params.value;
  const liesAmongFrames = (file: unknown): file is string =>
    typeof file === 'string' && paths.some((path) => file.startsWith(path) && file !== path);
  const source: Source = {
    role: 'frames',
    paths,
    channel: params.value.channel === undefined ? undefined : Number(params.value.channel) || 0,
    mesh: mesh === true || undefined,
    apart: [dark, flat, mask].filter(liesAmongFrames),
    apartIfOdd: liesAmongFrames(background) ? background : undefined,
  };
  const { kind, values, action, options } = TASKS[task.value];
  const given = options((field) => field.value);
  const read = [
    ...filesReadBy(integrate, params.value),
    ...phases.value.flatMap((own) => filesReadBy(lines, own)),
    ...overlays.value.map(({ path }) => path),
  ];
  const run = async (): Promise<void> => {
    documents.touch();
    await submitForm(kind, await jobParams(), values);
  };
  const hasSteps = task.value === 'integrate' || task.value === 'spots';
  const canFollow = hasSteps && paths.length > 0;
  const follows = canFollow && follow.isOn;
  const showsSweep = hasSteps && !follows && step.value === 'sweep';
  const showsMerge = task.value === 'merge' && paths.length > 0;
  return (
    <>
      <Sidebar
        paths={documents.subject.value.paths}
        title="No frames"
        onOpen={() => attempt(chooseFrames)}
      >
        <TaskForm />
        <div class="actions">
          <button class="primary" disabled={paths.length === 0} onClick={starting(run)}>
            {action}
          </button>
          <CopyCommand kind={kind} params={jobParams} />
        </div>
      </Sidebar>
      <DocumentPage
        documents={documents}
        files={[profiles.value.path, spotList.value.path, ...read]}
      >
        <div class="bar">
          {hasSteps && (
            <Choices
              label="View"
              options={STEPS}
              value={follows ? undefined : step.value}
              onChange={(next) => {
                follow.set(false);
                step.value = next;
              }}
            />
          )}
          {canFollow && <Toggle label="Follow" isOn={follows} onChange={follow.set} />}
          {showsSweep && (
            <>
              <ResultLabel
                kind="integrate"
                made={profiles.value}
                params={integrateOptions(params.value)}
              />
              <ResultLabel
                kind="spots"
                made={spotList.value}
                params={spotOptions(params.value, spotParams.value)}
              />
            </>
          )}
          {!hasSteps && (
            <ResultLabel
              key={kind}
              kind={kind}
              made={(showsMerge ? merged : calibration).value}
              params={given}
            />
          )}
        </div>
        {follows && <FollowView path={paths[0]} />}
        {showsSweep && <SweepView />}
        {showsMerge && <MergeView params={given} />}
        {!follows && !showsSweep && !showsMerge && (
          <Frames key={JSON.stringify(source)} source={source} />
        )}
      </DocumentPage>
    </>
  );
}
