// The device process. Dawn cannot hand out mapped memory inside Electron, and a driver's crash
// should cost one job and no more, so the queue runs this in a stock Node of its own.
import { Engine } from './engine.js';
import type { Command, Report } from './messages.js';

function send(report: Report): void {
  // A failure means that the queue has gone, which `disconnect` deals with.
  if (process.connected) process.send?.(report, () => undefined);
}

const engine = new Engine(send);

process.on('message', (command: Command) => {
  if (command.type === 'cancel') return engine.cancel();
  if (command.type === 'delegated') return engine.onDelegated(command.ending);
  void engine.run(command).then((ending) => send({ type: 'ended', ending }));
});

// A terminal sends these to the whole group. The queue decides what they mean.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);

process.on('disconnect', () => void engine.abandon());
