// What Linux programs need of the system that they are installed on.
import { execFileSync } from 'node:child_process';

/** The newest symbol versions in libc6 2.34 and libstdc++6 12, on which the .deb depends. */
const NEWEST = { GLIBC: '2.34', GLIBCXX: '3.4.30' };

export function headersOf(program) {
  return execFileSync('objdump', ['-p', program], { encoding: 'utf8' });
}

/** The symbol versions in a program's headers that the oldest supported system lacks. */
export function tooNew(headers) {
  const versions = [...headers.matchAll(/\b(GLIBC|GLIBCXX)_([\d.]+)/g)];
  return versions
    .filter(
      ([, library, version]) => version.localeCompare(NEWEST[library], 'en', { numeric: true }) > 0,
    )
    .map(([name]) => name);
}

export function checkLinkage(programs) {
  for (const program of programs) {
    const needed = tooNew(headersOf(program));
    if (needed.length === 0) continue;
    throw new Error(
      `${program} needs ${needed.join(', ')}, which the systems that the installer is for do not have. ` +
        'Build on Debian 12 or Ubuntu 22.04, with SQLite compiled there.',
    );
  }
}
