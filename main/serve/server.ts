// Gives the workbench to a browser on this machine, or at the end of an SSH tunnel.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError, messageOf } from '../common/errors.js';
import { sumOf } from '../common/numbers.js';
import { errorCode } from '../system/file-errors.js';
import { workbenchFolder } from '../system/home.js';
import { builtScript } from '../system/installation.js';
import type { Workbench } from '../workbench/workbench.js';

/** Any port, since a tunnel may change it. Another name is a page that has rebound its own. */
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;
const MAX_REQUEST_BYTES = 2 ** 25;

const ASSETS: Readonly<Record<string, readonly [string, string]>> = {
  '/': ['index.html', 'text/html; charset=utf-8'],
  '/app.js': ['app.js', 'text/javascript; charset=utf-8'],
  '/app.css': ['app.css', 'text/css; charset=utf-8'],
};

const HEADERS = {
  'Cache-Control': 'no-store',
  'Content-Security-Policy': "frame-ancestors 'none'",
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

interface Answer {
  readonly status?: number;
  readonly type?: string;
  readonly body: string | readonly Uint8Array[];
}

export interface Server {
  /** With the token. */
  readonly url: string;
  close(): void;
}

async function readJson(request: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    if ((length += chunk.length) > MAX_REQUEST_BYTES)
      throw new InputError('The request is too large.');
    chunks.push(chunk);
  }
  return JSON.parse(Buffer.concat(chunks).toString());
}

/** A browser cannot tell where a dropped file is, so it is copied. Those of one drop share a folder. */
async function receiveFile(request: IncomingMessage, query: URLSearchParams): Promise<Answer> {
  const [drop, name] = [query.get('drop') ?? '', basename(query.get('name') ?? '')];
  if (!/^\w{1,40}$/.test(drop) || /^\.*$/.test(name))
    return { status: 400, body: 'That is no name for a file.' };
  const folder = join(workbenchFolder(), 'dropped', drop);
  const partial = join(folder, `.${name}.partial`);
  await mkdir(folder, { recursive: true });
  try {
    await pipeline(request, createWriteStream(partial));
    await rename(partial, join(folder, name));
  } finally {
    await rm(partial, { force: true });
  }
  return { body: join(folder, name) };
}

async function route(
  workbench: Workbench,
  token: string,
  request: IncomingMessage,
): Promise<Answer> {
  const { host = '', origin } = request.headers;
  const { pathname, searchParams } = new URL(request.url ?? '/', 'http://localhost');
  const given = Buffer.from(searchParams.get('token') ?? '');
  if (given.length !== token.length || !timingSafeEqual(given, Buffer.from(token))) {
    return { status: 401, body: 'Open the whole address that `beambench serve` has printed.' };
  }
  if (!LOOPBACK_HOST.test(host) || (origin !== undefined && origin !== `http://${host}`)) {
    return { status: 403, body: "Only the workbench's own page on localhost may ask." };
  }
  if (request.method === 'GET' && Object.hasOwn(ASSETS, pathname)) {
    const [name, type] = ASSETS[pathname];
    const text = await readFile(builtScript(`window/${name}`), 'utf8');
    return {
      type,
      body: pathname === '/' ? text.replace(/"(app\.\w+)"/g, `"$1?token=${token}"`) : text,
    };
  }
  if (request.method === 'POST' && pathname === '/drop') return receiveFile(request, searchParams);
  if (request.method === 'POST' && pathname.startsWith('/api/')) {
    return {
      type: 'application/octet-stream',
      body: await workbench.answerInPieces(pathname.slice('/api/'.length), await readJson(request)),
    };
  }
  return { status: 404, body: 'There is no such page.' };
}

/** Port 0 takes any that is free. */
export async function serve(workbench: Workbench, port: number): Promise<Server> {
  const token = randomBytes(24).toString('hex');
  const respond = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const answer = await route(workbench, token, request).catch((error: unknown): Answer => ({
      status: 400,
      body: messageOf(error),
    }));
    const { status = 200, type = 'text/plain; charset=utf-8', body } = answer;
    const pieces = typeof body === 'string' ? [Buffer.from(body)] : body;
    const length = sumOf(pieces.map((piece) => piece.length));
    response.writeHead(status, { ...HEADERS, 'Content-Type': type, 'Content-Length': length });
    for (const piece of pieces) response.write(piece);
    response.end();
  };
  // A dropped scan may take hours to arrive.
  const server = createServer(
    { requestTimeout: 0 },
    (request, response) => void respond(request, response),
  );
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    const cause = errorCode(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
    throw new InputError(`Cannot listen on port ${port}: ${cause}. Choose another with --port.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
