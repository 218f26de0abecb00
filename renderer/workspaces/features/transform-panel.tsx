import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { DataPath } from '../../documents/kept.js';
import { shortNumber } from '../../format.js';
import { Panel } from '../../widgets/controls.js';
import { saveCsv } from '../../widgets/download.js';
import type { Loading } from '../../widgets/hooks.js';
import type { Matches } from './previews.js';

/** The homography from A to B, as `match --json` gives it. */
export function TransformPanel({
  matches,
  empty,
}: {
  matches: Loading<Matches>;
  empty: string;
}): JSX.Element {
  const data = useContext(DataPath);
  const rows = matches.value?.result.homography;
  const save = (shown: NonNullable<typeof rows>): void => {
    const columns = [0, 1, 2].map((column) => shown.map((row) => row[column]));
    saveCsv('homography', ['x', 'y', 'one'], columns, data);
  };
  return (
    <Panel
      title="Homography"
      area="third"
      loading={{ isBusy: matches.isBusy }}
      empty={!rows && (matches.value ? 'No transform can be trusted.' : empty)}
      tools={
        <button class="quiet" disabled={!rows || matches.isBusy} onClick={() => rows && save(rows)}>
          CSV
        </button>
      }
    >
      <div class="page">
        <table class="figures matrix">
          <tbody>
            {rows?.map((row, place) => (
              <tr key={place}>
                {row.map((value) => (
                  <td>{shortNumber(value, 6)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        <p class="caption">It takes (x, y, 1) in A to B. The first pixel's middle is 0, 0.</p>
      </div>
    </Panel>
  );
}
