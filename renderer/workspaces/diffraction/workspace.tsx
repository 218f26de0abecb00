import type { JSX } from 'preact';
import type { Source } from '../../../main/bridge/requests.js';
import { integrate } from '../../../main/jobs/diffraction/integrate/schema.js';
import { filesReadBy } from '../../../main/jobs/roles.js';
import { call } from '../../bridge.js';
import { ResultLabel } from '../../documents/results.js';
import { CopyCommand, Fields, MoreFields } from '../../forms/job-form.js';
import { Sidebar } from '../../forms/sidebar.js';
import { inputsOf } from '../../forms/values.js';
import { DocumentPage } from '../../shell/document-page.js';
import { openPaths } from '../../shell/open.js';
import { attempt, starting, submitForm, type Params } from '../../state.js';
import { Choices, Panel } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad } from '../../widgets/hooks.js';
import { FrameView } from './frame-view.js';
import { masksDrawn } from './mask-drawing.js';
import { integrateOptions, SHARED_FIELDS, spotOptions } from './previews.js';
import {
  documents,
  overlays,
  params,
  profiles,
  spotList,
  spotParams,
  step,
  task,
} from './state.js';
import { SweepView } from './sweep-view.js';

const DETECTOR_FIELDS = ['poni', 'flipRows', 'mask', 'polarization'];
const INTEGRATE_FIELDS = [
  'bins',
  'unit',
  'range',
  'split',
  'sector',
  'sigmaClip',
  'background',
  'out',
];
const SPOT_FIELDS = ['method', 'sigmas', 'threshold', 'minPixels', 'resolution', 'hitSpots', 'out'];

/** Strokes that are still on their way to the mask count. */
async function jobParams(): Promise<Params> {
  const id = documents.front.value;
  await masksDrawn();
  const read = documents.readerFor(id);
  return read(task) === 'spots'
    ? spotOptions(read(params), read(spotParams))
    : integrateOptions(read(params));
}

async function chooseFrames(): Promise<void> {
  await openPaths(await pick({ title: 'Open frames', mode: 'files' }), 'frames');
}

function Frames({ source }: { source: Source }): JSX.Element {
  const stack = useLoad(
    source,
    source.paths.length === 0 ? undefined : () => call('stack', { source }),
  );
  if (stack.value) return <FrameView source={source} info={stack.value} />;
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
  const kind = task.value;
  const read = [...filesReadBy(integrate, params.value), ...overlays.value.map(({ path }) => path)];
  const [values, names] = kind === 'spots' ? [spotParams, SPOT_FIELDS] : [params, INTEGRATE_FIELDS];
  const run = async (): Promise<void> => {
    documents.touch();
    await submitForm(kind, await jobParams(), values);
  };
  return (
    <>
      <Sidebar
        paths={documents.subject.value.paths}
        title="No frames"
        onOpen={() => attempt(chooseFrames)}
      >
        <div class="form">
          <Fields kind="integrate" values={params} names={DETECTOR_FIELDS} />
          <Choices
            label="Task"
            options={{ integrate: 'Profiles', spots: 'Spots' }}
            value={kind}
            onChange={(next) => (task.value = next)}
          />
          <Fields key={kind} kind={kind} values={values} names={names} />
          <MoreFields
            kind={kind}
            values={values}
            names={[
              ...names,
              ...(kind === 'spots' ? SHARED_FIELDS : ['input', ...DETECTOR_FIELDS]),
            ]}
          />
        </div>
        <div class="actions">
          <button class="primary" disabled={paths.length === 0} onClick={starting(run)}>
            {kind === 'spots' ? 'Find spots in all frames' : 'Integrate all frames'}
          </button>
          <CopyCommand kind={kind} params={jobParams} />
        </div>
      </Sidebar>
      <DocumentPage
        documents={documents}
        files={[profiles.value.path, spotList.value.path, ...read]}
      >
        <div class="bar">
          <Choices
            label="View"
            options={{ frame: 'Frame', sweep: 'Sweep' }}
            value={step.value}
            onChange={(next) => (step.value = next)}
          />
          {step.value === 'sweep' && (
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
        </div>
        {step.value === 'sweep' ? (
          <SweepView />
        ) : (
          <Frames key={JSON.stringify(source)} source={source} />
        )}
      </DocumentPage>
    </>
  );
}
