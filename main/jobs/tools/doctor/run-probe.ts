import { fork } from 'node:child_process';
import { builtScript } from '../../../system/installation.js';
import type { ProbeMessage, ProbeName, PROBES } from './probes.js';

/** For one step, such as compiling a kernel on a busy software device. */
const PATIENCE_SECONDS = 120;
const KEPT_OUTPUT = 4000;

type Probe<Name extends ProbeName> = (typeof PROBES)[Name];
type Arguments<Name extends ProbeName> =
  Parameters<Probe<Name>> extends [unknown, ...infer Rest] ? Rest : [];

/** `printed` is what the probe and its drivers wrote to standard error. */
export type Answer<Value> = ({ value: Value } | { error: string }) & { printed: string };

/** A probe that throws, crashes or hangs gives an error. Only a cancelled job rejects. */
export async function runProbe<Name extends ProbeName>(
  signal: AbortSignal,
  name: Name,
  ...args: Arguments<Name>
): Promise<Answer<Awaited<ReturnType<Probe<Name>>>>> {
  const child = fork(
    builtScript('lib/main/jobs/tools/doctor/probe-process.js'),
    [JSON.stringify([name, args])],
    {
      execArgv: [],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      signal,
      killSignal: 'SIGKILL',
    },
  );
  let printed = '';
  let doing = '';
  let answer: Exclude<ProbeMessage, { step: string }> | undefined;
  child.stderr?.on('data', (chunk: Buffer) => {
    printed = (printed + chunk.toString()).slice(-KEPT_OUTPUT);
  });

  let watchdog: NodeJS.Timeout | undefined;
  await new Promise<void>((end) => {
    const giveUp = (error: string): void => {
      answer ??= { error: error + doing };
      // One that is stuck in a driver may never go.
      end();
    };
    watchdog = setTimeout(giveUp, 1000 * PATIENCE_SECONDS, `no answer in ${PATIENCE_SECONDS} s`);
    child.on('error', ({ message }) => giveUp(message));
    child.on('close', (status, crash) =>
      giveUp(crash ? `a crash (${crash})` : `an exit with status ${status}`),
    );
    child.on('message', (message: ProbeMessage) => {
      watchdog?.refresh();
      if ('step' in message) doing = ` while ${message.step}`;
      else {
        answer = message;
        child.kill('SIGKILL');
      }
    });
  });
  clearTimeout(watchdog);
  child.kill('SIGKILL');
  signal.throwIfAborted();
  return { ...answer, printed } as Answer<Awaited<ReturnType<Probe<Name>>>>;
}

/** An error as the end of a sentence. */
export function causeOf({ error }: { error: string }): string {
  return error.split('\n')[0].replace(/\.$/, '');
}
