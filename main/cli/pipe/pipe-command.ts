import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { History } from '../../history/history.js';
import { JobQueue } from '../../queue/queue.js';
import { absolutePath } from '../../system/paths.js';
import type { Shell } from '../shell.js';
import { Conversation } from './conversation.js';
import { parseRequest, type Reply } from './protocol.js';

interface PipeOptions {
  readonly history?: string | false;
}

function queueFor(shell: Shell, { history }: PipeOptions): JobQueue {
  if (history === undefined) return shell.queue;
  return new JobQueue(history === false ? undefined : new History(absolutePath(history)));
}

function send(reply: Reply): void {
  process.stdout.write(`${JSON.stringify(reply)}\n`);
}

/** The input ends when the client does, even if that is killed. */
async function answerUntilInputEnds(shell: Shell, options: PipeOptions): Promise<void> {
  const conversation = new Conversation(queueFor(shell, options), send);
  const lines = createInterface({ input: process.stdin, crlfDelay: Infinity });
  void shell.interrupted.then(() => lines.close());
  try {
    for await (const line of lines) conversation.answer(parseRequest(line));
  } finally {
    process.stdin.destroy();
    await conversation.end();
  }
}

export function addPipeCommand(program: Command, shell: Shell): void {
  program
    .command('pipe')
    .description('run jobs for another program, such as Python, over standard input and output')
    .option('--history <FILE>', 'a history file in place of your own')
    .option('--no-history', 'record nothing')
    .action((options: PipeOptions) => answerUntilInputEnds(shell, options));
}
