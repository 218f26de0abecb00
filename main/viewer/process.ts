// The viewer process. It reads files for the window, so that neither a slow disk nor a decoder's
// crash holds up the window's own process or a job.
import { Socket } from 'node:net';
import { envelopePieces } from '../bridge/envelope.js';
import type { ViewMethod } from '../bridge/requests.js';
import { sumOf } from '../common/numbers.js';
import { dropUnfinishedCopies } from './column-copy.js';
import { VIEWS } from './views.js';

export interface ViewQuestion {
  readonly id: number;
  readonly method: ViewMethod;
  readonly request: unknown;
}

/** Each reply goes down this pipe after its id and its length. */
const replies = new Socket({ fd: 4, readable: false });

async function answer({ id, method, request }: ViewQuestion): Promise<void> {
  const pieces = await envelopePieces(() => VIEWS[method](request as never));
  const length = sumOf(pieces.map((piece) => piece.length));
  replies.write(new Uint8Array(Uint32Array.of(id, length).buffer));
  for (const piece of pieces) replies.write(piece);
}

process.on('message', (question: ViewQuestion) => void answer(question));
process.on('disconnect', () => {
  dropUnfinishedCopies();
  process.kill(process.pid, 'SIGKILL');
});
// A terminal sends these to the whole group. The workbench decides what they mean.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);
