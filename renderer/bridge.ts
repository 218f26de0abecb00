// The page's one way out: through Electron's preload script, or else by HTTP.
import { openEnvelope } from '../main/bridge/open-envelope.js';
import type { Desktop, Replies } from '../main/bridge/replies.js';
import type { Method, Request, Source } from '../main/bridge/requests.js';
import { withLabels } from './forms/labels.js';

export const desktop = (window as { desktop?: Desktop }).desktop;

const token = new URLSearchParams(location.search).get('token') ?? '';

/** A browser lets a request outlive its page, up to 64 KiB for all such requests together. */
const MOST_OUTLIVING_CHARACTERS = 30_000;

async function post(
  path: string,
  query: Record<string, string>,
  body: BodyInit,
  keepalive = false,
): Promise<Response> {
  const address = `${path}?${new URLSearchParams({ ...query, token }).toString()}`;
  const response = await fetch(address, { method: 'POST', body, keepalive }).catch(() => {
    throw new Error('The connection to beambench is lost. Its jobs go on.');
  });
  if (!response.ok) throw new Error(await response.text(), { cause: response.status });
  return response;
}

async function send(method: Method, request: unknown): Promise<ArrayBuffer> {
  if (desktop) return new Uint8Array(await desktop.call(method, request)).buffer;
  const body = JSON.stringify(request);
  const isSaving = method === 'saveState' || method === 'saveEdit';
  const outlivesPage = isSaving && body.length <= MOST_OUTLIVING_CHARACTERS;
  return (await post(`api/${method}`, {}, body, outlivesPage)).arrayBuffer();
}

const KINDS: Partial<Record<Method, string>> = {
  batch: 'reconstruct',
  lines: 'lines',
  draftPoni: 'calibrate',
};

/** The kind of job whose options a request's errors speak of. */
function kindIn(method: Method, request: object): string {
  if ('kind' in request) return String(request.kind);
  if ('source' in request)
    return (request.source as Source).role === 'scan' ? 'reconstruct' : 'integrate';
  return KINDS[method] ?? 'integrate';
}

export async function call<Name extends Method>(
  method: Name,
  request: Request<Name>,
): Promise<Replies[Name]> {
  const envelope = await send(method, request);
  try {
    return openEnvelope(envelope) as Replies[Name];
  } catch (error) {
    if (error instanceof Error) error.message = withLabels(kindIn(method, request), error.message);
    throw error;
  }
}

/** Where dropped files are on beambench's machine. A browser has to copy them there. */
export async function pathsOf(files: readonly File[]): Promise<string[]> {
  const drop = Date.now().toString(36);
  const paths: string[] = [];
  for (const file of files) {
    paths.push(
      desktop?.pathOf(file) ?? (await (await post('drop', { drop, name: file.name }, file)).text()),
    );
  }
  return paths;
}
