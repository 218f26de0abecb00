import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { shellWord } from '../../main/common/text.js';
import { builtScript } from '../../main/system/installation.js';
import { newFolder } from '../support/files.js';
import { codeIn, outputOf } from '../support/programs.js';

const UNRECORDED = /^beambench (doctor|history)/;

test.each([
  '../README.md',
  'features.md',
  'calibration.md',
  'iterative-and-cone.md',
  'coming-from-pyfai.md',
  'coming-from-tomopy.md',
])(
  'every command in %s works',
  async (page) => {
    const folder = newFolder();
    const words = [process.execPath, builtScript('main/cli/beambench.js')].map(shellWord);
    writeFileSync(join(folder, 'beambench'), `#!/bin/sh\nexec ${words.join(' ')} "$@"\n`, {
      mode: 0o755,
    });
    const options = {
      cwd: folder,
      env: {
        ...process.env,
        BEAMBENCH_HOME: newFolder(),
        PATH: folder + delimiter + process.env.PATH,
      },
    };
    const blocks = codeIn(page, 'sh').filter((block) => !block.startsWith('npm'));
    const script = blocks.join('');
    await outputOf('sh', ['-ec', script], options);
    const { runs } = JSON.parse(await outputOf('beambench', ['history', '--json'], options));
    expect(runs.map(({ status }) => status)).toEqual(
      script
        .match(/^beambench .*/gm)
        .filter((line) => !UNRECORDED.test(line))
        .map(() => 'done'),
    );
  },
  600_000,
);
