// The device process. Dawn cannot hand out mapped memory inside Electron, and a driver's crash
// should cost one job and no more, so the queue runs this in a stock Node of its own.
import { Socket } from 'node:net';
import type { Ending } from '../bridge/runs.js';
import type { ArrayHeader, Arrays } from '../common/arrays.js';
import { Decoders } from '../formats/workers/protocol.js';
import { ArrayReceiver, sendArrays } from '../io/array-pipe.js';
import { ARRAY_PIPES, type Announcing, type Command, type Report } from './messages.js';

let receiver: ArrayReceiver | undefined;
let resultPipe: Socket | undefined;

function send(report: Announcing<Report>): void {
  // A failure means that the queue has gone, which `disconnect` deals with.
  if (process.connected) process.send?.(report, () => undefined);
}

function receiveInput(headers: readonly ArrayHeader[]): Promise<Arrays> {
  receiver ??= new ArrayReceiver(new Socket({ fd: ARRAY_PIPES.input, writable: false }));
  return receiver.receive(headers);
}

function sendEnding(ending: Ending): void {
  if (ending.status !== 'done' || !ending.arrays) return send({ type: 'ended', ending });
  const { arrays, ...bare } = ending;
  resultPipe ??= new Socket({ fd: ARRAY_PIPES.result, readable: false }).on(
    'error',
    () => undefined,
  );
  send({ type: 'ended', ending: bare, headers: sendArrays(resultPipe, arrays) });
}

// The library takes as long to load as all the rest, and does so meanwhile.
if (process.argv.includes('hdf5')) Decoders.startAhead('hdf5');
const starting = import('./runner.js').then(({ Runner }) => new Runner(send));

async function obey(command: Announcing<Command>): Promise<void> {
  const runner = await starting;
  if (command.type === 'cancel') return runner.cancel();
  if (command.type === 'delegated') return runner.onDelegated(command.ending);
  sendEnding(await runner.run(command, command.headers && receiveInput(command.headers)));
}

process.on('message', (command: Announcing<Command>) => void obey(command));

// A terminal sends these to the whole group. The queue decides what they mean.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);

process.on('disconnect', () => void starting.then((runner) => runner.abandon()));
