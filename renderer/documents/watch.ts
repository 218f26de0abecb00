// Notices when the files that are shown change on the disk.
import { useEffect } from 'preact/hooks';
import { spreadOver } from '../../main/common/numbers.js';
import { call } from '../bridge.js';
import { filesChanged } from '../widgets/hooks.js';

const POLL_MS = 1500;
const MOST_WATCHED = 100;

/** The views are loaded again whenever one of the files has changed, come or gone. */
export function useWatch(files: readonly (string | undefined)[]): void {
  const named = files.filter((path): path is string => Boolean(path));
  const paths = [
    ...named.slice(0, MOST_WATCHED),
    ...spreadOver(named.slice(MOST_WATCHED), MOST_WATCHED),
  ];
  useEffect(() => {
    let isCurrent = true;
    const follow = async (): Promise<void> => {
      for (let known: string | undefined; isCurrent && paths.length > 0;) {
        const reply = await call('stamps', { paths }).catch(() => undefined);
        const stamps = reply?.stamps.join() ?? known;
        if (isCurrent && known !== undefined && stamps !== known) filesChanged.value++;
        known = stamps;
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
    };
    void follow();
    return () => void (isCurrent = false);
  }, [paths.join('\n')]);
}
