// Runs a built checkout's command and server, with a home and outputs of its own.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { openEnvelope } from '../../../dist/lib/main/bridge/open-envelope.js';

function readReply(response) {
  const bytes = new Uint8Array(Number(response.headers['content-length'] ?? 0));
  const chunks = [];
  let filled = 0;
  response.on('data', (chunk) => {
    if (bytes.length === 0) return chunks.push(chunk);
    bytes.set(chunk, filled);
    filled += chunk.length;
  });
  const whole = () => (bytes.length > 0 ? bytes : new Uint8Array(Buffer.concat(chunks)));
  return once(response, 'end').then(() => openEnvelope(whole().buffer));
}

export class Product {
  constructor(checkout, folder) {
    this.script = join(checkout, 'dist/main/cli/beambench.js');
    this.folder = folder;
    this.env = { ...process.env, BEAMBENCH_HOME: join(folder, 'home') };
  }

  /** A name for an output. */
  path(name) {
    mkdirSync(this.folder, { recursive: true });
    return join(this.folder, name);
  }

  /** Gives the command's answer, and the wall time from its start to its end. */
  async run(...words) {
    const began = performance.now();
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [this.script, ...words.map(String), '--json'],
      { env: this.env, maxBuffer: 2 ** 28 },
    );
    return { ...JSON.parse(stdout), wall: (performance.now() - began) / 1000 };
  }

  /** Lends `work` a function that sends the window's requests. */
  async serve(work) {
    const stdio = ['ignore', 'pipe', 'ignore'];
    const server = spawn(process.execPath, [this.script, 'serve'], { env: this.env, stdio });
    const ended = once(server, 'exit');
    try {
      const [line] = await once(server.stdout, 'data');
      const { origin, search } = new URL(String(line).trim());
      return await work(async (method, body) => {
        const sent = request(`${origin}/api/${method}${search}`, { method: 'POST' });
        const [response] = await once(sent.end(JSON.stringify(body)), 'response');
        return readReply(response);
      });
    } finally {
      server.kill();
      await ended;
    }
  }
}
