import type { JSX } from 'preact';
import type { Source } from '../../../main/bridge/requests.js';
import { parseSpan } from '../../../main/common/numbers.js';
import { align } from '../../../main/jobs/features/align/schema.js';
import { DEFAULT_FEATURES } from '../../../main/jobs/features/fields.js';
import { isSpan } from '../../../main/jobs/fields.js';
import { jobKind } from '../../../main/jobs/kinds.js';
import { filesReadBy } from '../../../main/jobs/roles.js';
import { call } from '../../bridge.js';
import { ResultLabel, useFinished } from '../../documents/results.js';
import { CopyCommand, Fields, MoreFields } from '../../forms/job-form.js';
import { Sidebar } from '../../forms/sidebar.js';
import { inputsOf } from '../../forms/values.js';
import { DocumentPage } from '../../shell/document-page.js';
import { attempt, starting, submitForm } from '../../state.js';
import { Choices, Panel, Slider } from '../../widgets/controls.js';
import { pick } from '../../widgets/file-picker.js';
import { useLoad, type Loading } from '../../widgets/hooks.js';
import { PairView } from './pair-view.js';
import { StackView } from './stack-view.js';
import {
  aligned,
  documents,
  frame,
  framePairParams,
  openImages,
  pairOf,
  pairParams,
  stackParams,
  step,
  task,
} from './state.js';

const FIELDS = {
  align: ['method', 'model', 'reference', 'frameToFrame', 'frames', 'mask', 'out', 'transforms'],
  match: ['a', 'b', 'method', 'model', 'maxFeatures', 'ratio', 'crossCheck', 'mask', 'out', 'draw'],
};

async function chooseImages(): Promise<void> {
  const paths = await pick({ title: 'Open a stack, or two images', mode: 'files' });
  if (paths.length > 0) await openImages(paths);
}

function Empty({ text, loading }: { text: string; loading?: Loading<unknown> }): JSX.Element {
  return (
    <div class="views">
      <Panel title="Images" loading={loading} empty={text} />
    </div>
  );
}

/** One frame of the stack, matched with the one that it would be aligned to. */
function FramePair(): JSX.Element {
  const options = stackParams.value;
  const source: Source = { role: 'images', paths: inputsOf(options) };
  const stack = useLoad(
    source,
    source.paths.length === 0 ? undefined : () => call('stack', { source }),
  );
  const all = stack.value?.numbers;
  if (!all) return <Empty loading={stack} text="Open a stack of images, or drop it here." />;
  if (source.paths.length > 1 && all.length !== source.paths.length) {
    return <Empty text="Several stacks are aligned as one, but have no preview." />;
  }
  const chosen = typeof options.frames === 'string' ? options.frames : ':';
  const { start, end } = parseSpan(chosen, Infinity);
  const numbers = isSpan(chosen) ? all.filter((number) => number >= start && number < end) : [];
  if (numbers.length === 0)
    return <Empty text={`“Frames” leaves none of the ${all.length} frames.`} />;
  if (options.reference !== undefined && !numbers.includes(Number(options.reference)))
    return <Empty text="“Reference” is not among the frames that are aligned." />;
  const place = numbers.includes(frame.value)
    ? numbers.indexOf(frame.value)
    : Math.min(1, numbers.length - 1);
  const fixed = Number(options.reference ?? numbers[0]);
  const anchor = options.frameToFrame ? numbers[Math.max(place - 1, 0)] : fixed;
  const params = {
    model: align.schema.shape.model.parse(undefined),
    maxFeatures: DEFAULT_FEATURES.align,
    ...framePairParams(options, anchor, numbers[place]),
  };
  const slider = (
    <Slider
      label={`Frame ${anchor} and frame`}
      value={place}
      count={numbers.length}
      text={String(numbers[place])}
      onChange={(next) => (frame.value = numbers[next])}
    />
  );
  return <PairView params={params} controls={slider} />;
}

function Aligned(): JSX.Element {
  const made = aligned.value;
  const finished = useFinished('align', made);
  if (!finished.value || made.path === undefined)
    return <Empty loading={finished} text="Align the stack to see its drift." />;
  const { params, result } = finished.value;
  return <StackView input={inputsOf(params)} out={made.path} run={made.run} result={result} />;
}

function Steps(): JSX.Element {
  if (task.value === 'match') {
    const params = pairParams.value;
    return params.a ? (
      <PairView params={params} />
    ) : (
      <Empty text="Open two images, or drop them here." />
    );
  }
  return (
    <>
      <div class="bar">
        <Choices
          label="View"
          options={{ matches: 'Matches', stack: 'Before and after' }}
          value={step.value}
          onChange={(next) => (step.value = next)}
        />
        {step.value === 'stack' && (
          <ResultLabel kind="align" made={aligned.value} params={stackParams.value} />
        )}
      </div>
      {step.value === 'matches' ? (
        <FramePair key={inputsOf(stackParams.value).join()} />
      ) : (
        <Aligned />
      )}
    </>
  );
}

export function Features(): JSX.Element {
  const kind = task.value;
  const values = kind === 'align' ? stackParams : pairParams;
  const isReady =
    kind === 'align' ? inputsOf(values.value).length > 0 : pairOf(values.value).length === 2;
  const run = (): Promise<void> => {
    documents.touch();
    return submitForm(kind, values.value, values);
  };
  return (
    <>
      <Sidebar
        paths={documents.subject.value.paths}
        title="No images"
        onOpen={() => attempt(chooseImages)}
      >
        <div class="form">
          <Choices
            label="Task"
            options={{ align: 'Stack', match: 'Pair' }}
            value={kind}
            onChange={(next) => (task.value = next)}
          />
          <Fields key={kind} kind={kind} values={values} names={FIELDS[kind]} />
          <MoreFields kind={kind} values={values} names={['input', ...FIELDS[kind]]} />
        </div>
        <div class="actions">
          <button class="primary" disabled={!isReady} onClick={starting(run)}>
            {kind === 'align' ? 'Align all frames' : 'Write the matches'}
          </button>
          <CopyCommand kind={kind} params={() => values.value} />
        </div>
      </Sidebar>
      <DocumentPage
        documents={documents}
        files={[aligned.value.path, ...filesReadBy(jobKind(kind), values.value)]}
      >
        <Steps />
      </DocumentPage>
    </>
  );
}
