import type { JSX } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { CHUNK_BLOCKS } from '../../../gpu/slime/rule.js';
import type { Hit } from '../../../main/jobs/slime/fields.js';
import { ResultLabel } from '../../documents/results.js';
import { Panel } from '../../widgets/controls.js';
import { found, isSame, jobParams, selected, showHit, type Found } from './state.js';

/** The others are in the file, and the selected hit's are under the list. */
const COLUMNS = ['seed', 'x', 'z', 'count', 'distance'];
const STEPS: Readonly<Record<string, number | undefined>> = { ArrowDown: 1, ArrowUp: -1 };

function summaryOf({ hits, total, isRunning }: Found): string {
  if (total === undefined)
    return isRunning ? `${hits.length} shown so far` : 'the search did not end';
  return hits.length < total ? `the first ${hits.length} of ${total}` : String(total);
}

function blocksOf({ x, z, ...columns }: Hit): string {
  const block = `Block ${columns.block_x ?? CHUNK_BLOCKS * x}, ${columns.block_z ?? CHUNK_BLOCKS * z}`;
  return 'slime_blocks' in columns
    ? `${block} · ${columns.slime_blocks} slime blocks in the ring`
    : block;
}

function emptyNote(search: Found | undefined): string | false {
  if (!search) return 'Run a search to list its hits.';
  return search.hits.length === 0 && (search.total === 0 ? 'There are none.' : 'None were found.');
}

export function HitList(): JSX.Element {
  const search = found.value;
  const hits = search?.hits ?? [];
  const chosen = hits.findIndex((hit) => isSame(hit, selected.value));
  const body = useRef<HTMLTableSectionElement>(null);
  useEffect(() => body.current?.rows[chosen]?.scrollIntoView({ block: 'nearest' }), [chosen]);
  const columns = COLUMNS.filter((name) => name in (hits.at(0) ?? {}));
  const rows = useMemo(
    () =>
      hits.map((hit, index) => (
        <tr key={index} aria-selected={index === chosen} onClick={() => showHit(hit)}>
          {columns.map((name) => (
            <td key={name}>{name === 'distance' ? Number(hit[name]).toFixed(1) : hit[name]}</td>
          ))}
        </tr>
      )),
    [hits, chosen],
  );
  const onKey = (event: KeyboardEvent): void => {
    const next = hits[chosen + (STEPS[event.key] ?? NaN)] as Hit | undefined;
    if (!next) return;
    event.preventDefault();
    showHit(next);
  };
  return (
    <Panel
      title="Hits"
      loading={{ isBusy: search?.isRunning ?? false }}
      empty={emptyNote(search)}
      tools={search && <span class="caption">{summaryOf(search)}</span>}
      footer={
        search && (
          <footer>
            {chosen >= 0 && <span>{blocksOf(hits[chosen])}</span>}
            {search.total !== undefined && (
              <ResultLabel
                kind={search.kind}
                made={{ path: search.out, run: search.run }}
                params={{ ...jobParams(search.kind), out: search.out }}
              />
            )}
          </footer>
        )
      }
    >
      <div class="page flush" tabIndex={0} onKeyDown={onKey}>
        <table class="runs hits">
          <thead>
            <tr>
              {columns.map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody ref={body}>{rows}</tbody>
        </table>
      </div>
    </Panel>
  );
}
