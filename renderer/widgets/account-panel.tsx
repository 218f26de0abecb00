// What is understood of an input, and how.
import type { JSX } from 'preact';
import type { Fact } from '../../main/common/fact.js';
import { wordsOf } from '../format.js';
import { withLabels } from '../forms/labels.js';
import { Facts, Notes, Panel } from './controls.js';
import type { Loading } from './hooks.js';

interface AccountProps {
  /** The job whose options the facts speak of. */
  readonly kind: string;
  readonly summary?: string;
  readonly loading: Loading<unknown>;
  readonly facts: readonly Fact[] | undefined;
  readonly notices?: readonly string[];
}

function factRow(kind: string, { name, value, origin, source }: Fact): [string, string] {
  const words = origin === 'read' ? value : `${value} (${origin}: ${source})`;
  return [wordsOf(name), withLabels(kind, words)];
}

export function AccountPanel({
  kind,
  loading,
  summary,
  facts,
  notices,
}: AccountProps): JSX.Element {
  return (
    <Panel
      title="Account"
      area="third"
      loading={loading}
      tools={<span class="caption">{summary}</span>}
    >
      {facts && (
        <div class="page">
          <Notes notes={notices?.map((notice) => withLabels(kind, notice))} />
          <Facts rows={facts.map((fact) => factRow(kind, fact))} />
        </div>
      )}
    </Panel>
  );
}
