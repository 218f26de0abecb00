// What is understood of an input, and how.
import type { JSX } from 'preact';
import type { Fact } from '../../main/common/fact.js';
import { wordsOf } from '../format.js';
import { Facts, Notes, Panel } from './controls.js';
import type { Loading } from './hooks.js';

interface AccountProps {
  readonly loading: Loading<unknown>;
  readonly facts: readonly Fact[] | undefined;
  readonly notices?: readonly string[];
}

function factRow({ name, value, origin, source }: Fact): [string, string] {
  return [wordsOf(name), origin === 'read' ? value : `${value} (${origin}: ${source})`];
}

export function AccountPanel({ loading, facts, notices }: AccountProps): JSX.Element {
  return (
    <Panel title="Account" area="third" loading={loading}>
      {facts && (
        <div class="page">
          <Notes notes={notices} />
          <Facts rows={facts.map(factRow)} />
        </div>
      )}
    </Panel>
  );
}
