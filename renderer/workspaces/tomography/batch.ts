import type { Replies } from '../../../main/bridge/replies.js';
import { ZARR_NAME } from '../../../main/common/file-names.js';
import { forPreview, SET_UP } from '../../../main/jobs/roles.js';
import { reconstruct } from '../../../main/jobs/tomography/reconstruct/schema.js';
import { call } from '../../bridge.js';
import { fileName } from '../../format.js';
import { labelsOf, withLabels } from '../../forms/labels.js';
import { valuesWith } from '../../forms/next-file.js';
import { message, type Params } from '../../state.js';
import { pick } from '../../widgets/file-picker.js';
import { params } from './state.js';

type Row = Replies['batch']['scans'][number];

/** No more files are offered for replacing than the banner names. */
const MOST_NAMED = 8;

function failureWords({ input, error = '' }: Row): string {
  const cause = error.replace(/ (Move it away, or add|Add) --force.*/, '');
  return `${fileName(input)}: ${withLabels('reconstruct', cause)}`;
}

async function runBatch(inputs: string[], options: Params, replaces?: string[]): Promise<void> {
  const { scans } = await call('batch', { inputs, params: options, replaces });
  const having = (status: Row['status']): Row[] => scans.filter((scan) => scan.status === status);
  const failed = having('failed');
  const named = failed.slice(0, MOST_NAMED);
  const existing = named.flatMap((scan) => scan.existing ?? []);
  const lines = [
    `Batch: ${having('done').length} reconstructed, ${having('skipped').length} there already, ${failed.length} failed.`,
    ...named.map(failureWords),
    ...(failed.length > named.length ? [`And ${failed.length - named.length} more.`] : []),
    ...(existing.length > 0 ? [`To be replaced: ${existing.map(fileName).join(', ')}`] : []),
  ];
  const replace = {
    label: existing.length > 1 ? 'Replace them' : 'Replace it',
    run: (): Promise<void> => runBatch(inputs, options, existing),
  };
  message.value = {
    text: lines.join('\n'),
    isError: failed.length > 0,
    stays: failed.length > 0,
    actions: existing.length > 0 ? [replace] : [],
  };
}

/**
 * Each scan gets its own centre, and a volume beside it in the format of the form's output. Only the
 * user knows whether what was typed about one scan holds for the others.
 */
export async function chooseBatch(): Promise<void> {
  const inputs = await pick({ title: 'Scans to reconstruct with these settings', mode: 'files' });
  if (inputs.length === 0) return;
  const { input, center, ...settings } = forPreview(reconstruct, params.value);
  const out = String(params.value.out);
  const ending = (ZARR_NAME.exec(out) ?? /(\.\w+|[/\\])$/.exec(out))?.[0] ?? '.tif';
  const { resume } = params.value;
  const run = (options: Params): Promise<void> =>
    runBatch(inputs, { ...options, resume, out: `{folder}/{name}_volume${ending}` });
  const own = valuesWith('reconstruct', settings, ['measurement', ...SET_UP]);
  if (Object.keys(own).length === 0) return run(settings);
  const others = Object.fromEntries(Object.entries(settings).filter(([key]) => !(key in own)));
  message.value = {
    text: `The form has ${labelsOf('reconstruct', Object.keys(own))} of one scan. Does that hold for the whole batch?`,
    isError: false,
    actions: [
      { label: 'Use for all', run: (): Promise<void> => run(settings) },
      { label: "Use each scan's own", run: (): Promise<void> => run(others) },
    ],
  };
}
