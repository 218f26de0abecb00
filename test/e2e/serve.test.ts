import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { beambench } from '../support/command.js';
import { startServer } from '../support/window.js';

function ask(url, { body = undefined, headers = {} } = {}) {
  return new Promise((resolve, reject) => {
    const asking = request(
      url,
      { method: body === undefined ? 'GET' : 'POST', headers },
      async (response) =>
        resolve({
          status: response.statusCode,
          text: Buffer.concat(await response.toArray()).toString(),
        }),
    );
    asking.on('error', reject).end(body);
  });
}

test('only a request with the token, from the page itself, is answered', async () => {
  const { url, home } = await startServer();
  const { origin, search, port, hostname } = new URL(url);
  const statusOf = async (...args) => (await ask(...args)).status;
  expect(hostname).toBe('127.0.0.1');
  for (const path of ['/', '/app.js', '/nothing', `/${search.slice(0, -1)}x`])
    expect(await statusOf(origin + path)).toBe(401);
  expect(await statusOf(`${origin}/api/state`, { body: '{}' })).toBe(401);
  expect(await statusOf(url)).toBe(200);
  expect(await statusOf(url, { headers: { host: 'localhost:9' } })).toBe(200);
  expect(await statusOf(url, { headers: { host: `example.test:${port}` } })).toBe(403);
  expect(await statusOf(url, { headers: { origin: 'http://example.test' } })).toBe(403);
  expect(await statusOf(`${origin}/package.json${search}`)).toBe(404);

  for (const [method, body] of [
    ['constructor', '{}'],
    ['cancel', '{"id":"all"}'],
    ['keepShader', '{"name":"../a","code":""}'],
  ]) {
    expect((await ask(`${origin}/api/${method}${search}`, { body })).text).toContain(
      'not a valid request',
    );
  }
  expect(await statusOf(`${origin}/api/state${search}`, { body: '{' })).toBe(400);
  await ask(`${origin}/drop${search}&drop=one&name=../../a.h5`, { body: 'x' });
  expect(existsSync(join(home, 'workbench/dropped/one/a.h5'))).toBe(true);
  expect(await beambench('serve', '--port', port)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('in use'),
  });
});

test("without Electron's runtime the workbench is served, and the reason is given", async () => {
  const { url, output, child, done } = await startServer([], {
    DISPLAY: ':999',
    ELECTRON_OVERRIDE_DIST_PATH: '/absent',
  });
  expect((await ask(url)).status).toBe(200);
  expect(output.stderr).toContain("Electron's runtime is not installed");
  child.kill('SIGINT');
  expect((await done).status).toBe(0);
});
