// Runs the one probe that its arguments name.
import { messageOf } from '../../../common/errors.js';
import { PROBES, type ProbeMessage, type ProbeName } from './probes.js';

function send(message: ProbeMessage): void {
  process.send?.(message, () => undefined);
}

process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

const [name, args] = JSON.parse(process.argv[2]) as [ProbeName, unknown[]];
const probes = PROBES as Record<ProbeName, (...args: unknown[]) => Promise<unknown>>;
try {
  send({ value: (await probes[name]((step: string) => send({ step }), ...args)) ?? null });
} catch (error) {
  send({ error: messageOf(error) });
}
