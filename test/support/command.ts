import { spawn } from 'node:child_process';
import { builtScript } from '../../main/system/installation.js';

/** Starts the built command. `done` gives its status and output. */
export function start(args, { env = {}, cwd = undefined, prefix = [] } = {}) {
  const [program, ...words] = [
    ...prefix,
    process.execPath,
    builtScript('main/cli/beambench.js'),
    ...args,
  ];
  const child = spawn(program, words.map(String), { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].on('data', (chunk) => (output[name] += chunk));
  const done = new Promise((resolve) =>
    child.on('close', (status) => resolve({ status, ...output })),
  );
  return { child, output, done };
}

export function beambench(...args) {
  return start(args).done;
}

export async function beambenchJson(...args) {
  const { status, stdout, stderr } = await beambench(...args, '--json');
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}
