// Slurm's commands are stand-ins here, since several clusters need its accounting database. As the
// real ones do, they know a job only if they are told its cluster.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startJob } from '../support/crashes.js';
import { newFolder } from '../support/files.js';
import { queue } from '../support/jobs.js';
import { contentsOf, jobInParts } from '../support/parts.js';

const SCRIPTS = {
  sbatch: `
    echo submitted >> "$here/log"
    while [ "\${1#-}" != "$1" ]; do shift; done
    touch "$here/queued"
    [ -n "$HOLD" ] || (SLURM_ARRAY_TASK_ID=0 sh "$@"; rm "$here/queued") > /dev/null 2>&1 &
    echo '77;north'`,
  squeue: `
    case "$*" in *--clusters=north\\ *) ;; *) exit 0 ;; esac
    echo asked > "$here/asked"
    echo 'CLUSTER: north'
    [ ! -e "$here/queued" ] || echo '0 RUNNING None'`,
  scancel: `
    case "$*" in *--clusters=north) rm "$here/queued" ;; esac`,
};

function cluster() {
  const folder = newFolder();
  for (const [name, script] of Object.entries(SCRIPTS)) {
    writeFileSync(join(folder, name), `#!/bin/sh\nhere=$(dirname "$0")${script}\n`, {
      mode: 0o755,
    });
  }
  return {
    PATH: `${folder}:${process.env.PATH}`,
    has: (name) => existsSync(join(folder, name)),
    log: () => readFileSync(join(folder, 'log'), 'utf8'),
  };
}

test('an array is followed on the cluster that took it', async () => {
  const job = await jobInParts('slime', queue);
  const { PATH, log } = cluster();
  const words = ['--slurm=1', '--sbatch=--clusters=north,south'];
  const { stderr } = await startJob(job, words, { env: { PATH } }).ended();
  expect([log(), contentsOf(job.folder)], stderr).toEqual(['submitted\n', job.contents]);
  expect(stderr).toContain('Submitted Slurm job 77 to north');
});

test.each(['SIGINT', 'SIGKILL'])('and is cancelled there after %s', async (signal) => {
  const job = await jobInParts('slime', queue);
  const { PATH, has, log } = cluster();
  const command = startJob(job, ['--slurm=1'], {
    env: { PATH, HOLD: '1', SBATCH_CLUSTERS: 'all' },
  });
  await expect.poll(() => has('asked') || command.child.exitCode !== null).toBe(true);
  command.child.kill(signal);
  await command.ended();
  expect([log(), has('queued')]).toEqual(['submitted\n', false]);
});
