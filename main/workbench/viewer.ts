import { fork, type ChildProcess } from 'node:child_process';
import { envelopeOf } from '../bridge/envelope.js';
import type { ViewMethod } from '../bridge/requests.js';
import { builtScript } from '../system/installation.js';
import type { ViewQuestion } from '../viewer/process.js';

const HEAD_BYTES = 8;
const CLEARING_MS = 3000;

/** Cuts the viewer's pipe into replies. */
class ReplyReader {
  private target = Buffer.alloc(HEAD_BYTES);
  private filled = 0;
  private id: number | undefined;

  constructor(private readonly onReply: (id: number, envelope: Buffer) => void) {}

  take(chunk: Buffer): void {
    for (let at = 0; at < chunk.length;) {
      const copied = chunk.copy(this.target, this.filled, at);
      at += copied;
      this.filled += copied;
      if (this.filled === this.target.length) this.advance();
    }
  }

  private advance(): void {
    const { id, target } = this;
    if (id !== undefined) this.onReply(id, target);
    this.id = id === undefined ? target.readUInt32LE(0) : undefined;
    this.target = Buffer.alloc(id === undefined ? target.readUInt32LE(4) : HEAD_BYTES);
    this.filled = 0;
  }
}

/** Starts the viewer process when it is first needed, and again if it has gone. */
export class Viewer {
  private child: ChildProcess | undefined;
  private readonly waiting = new Map<number, (envelope: Buffer | Promise<Buffer>) => void>();
  private nextId = 0;

  constructor(private readonly node = process.execPath) {}

  ask(method: ViewMethod, request: unknown): Promise<Buffer> {
    const question: ViewQuestion = { id: this.nextId++, method, request };
    return new Promise((resolve) => {
      this.waiting.set(question.id, resolve);
      (this.child ??= this.start()).send(question, () => undefined);
    });
  }

  /** The process clears up and ends by itself, unless a disk holds it. */
  close(): void {
    const { child } = this;
    if (child?.connected) child.disconnect();
    setTimeout(() => child?.kill('SIGKILL'), CLEARING_MS).unref();
  }

  private start(): ChildProcess {
    const child = fork(builtScript('lib/main/viewer/process.js'), {
      execPath: this.node,
      execArgv: [],
      stdio: [
        'ignore',
        'ignore',
        process.env.BEAMBENCH_DEBUG ? 'inherit' : 'ignore',
        'ipc',
        'pipe',
      ],
    });
    const reader = new ReplyReader((id, envelope) => {
      this.waiting.get(id)?.(envelope);
      this.waiting.delete(id);
    });
    child.stdio[4]?.on('data', (chunk: Buffer) => reader.take(chunk));
    const onGone = (): void => {
      if (this.child !== child) return;
      this.child = undefined;
      const failure = envelopeOf(() =>
        Promise.reject(new Error('The process that reads files has stopped. Try again.')),
      );
      for (const resolve of this.waiting.values()) resolve(failure);
      this.waiting.clear();
    };
    return child.on('close', onGone).on('error', onGone);
  }
}
