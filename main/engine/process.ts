// The device process. Dawn cannot hand out mapped memory inside Electron, and a driver's crash
// should cost one job and no more, so the queue runs this in a stock Node of its own.
import type { JobName, JobParams } from '../jobs/kinds.js';
import { Engine } from './engine.js';
import type { Command, Report } from './messages.js';

function send(report: Report): void {
  // A failure means that the queue has gone, which `disconnect` deals with.
  if (process.connected) process.send?.(report, () => undefined);
}

const engine = new Engine(send);

process.on('message', (command: Command) => {
  if (command.type === 'cancel') return engine.cancel();
  void engine
    .run(command.kind, command.params as JobParams<JobName>, command.recalled)
    .then((ending) => send({ type: 'ended', ending }));
});

// A terminal sends these to the whole group. The queue decides what they mean.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);

process.on('disconnect', () => {
  engine.removeTemporaries();
  // An orderly exit would wait for the driver to finish what nobody wants any more.
  process.kill(process.pid, 'SIGKILL');
});
