// The row that times calls from Python. It needs a Python with NumPy, and so runs only if it is named.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { shellWord } from '../../../dist/lib/main/common/text.js';
import { root } from '../project.js';

const SCRIPT = join(root, 'resources/scripts/benchmark/python_calls.py');

async function measure({ product, inputs, repeats, checks }) {
  // Another release may have no `pipe`.
  if (!checks) return [];
  const command = product.path('beambench');
  const words = [process.execPath, product.script].map(shellWord).join(' ');
  writeFileSync(command, `#!/bin/sh\nexec ${words} "$@"\n`, { mode: 0o755 });
  const env = {
    ...product.env,
    BEAMBENCH_COMMAND: command,
    PYTHONPATH: join(root, 'resources/python'),
  };
  const { stdout } = await promisify(execFile)(
    process.env.BEAMBENCH_PYTHON ?? 'python3',
    [SCRIPT, String(inputs.sizes.frame), String(repeats)],
    { env, cwd: product.folder },
  );
  return JSON.parse(stdout);
}

export const pythonRows = [{ name: 'python', needs: [], isOnRequest: true, measure }];
