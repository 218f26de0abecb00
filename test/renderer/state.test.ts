// The window's state, with a stand-in for the workbench behind it.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';

let answers;
let requests;

vi.mock('../../renderer/bridge.js', () => ({
  call: async (method, request) => {
    requests.push([method, request]);
    return answers[method]?.(request) ?? {};
  },
}));

const requestsOf = (wanted) =>
  requests.filter(([method]) => method === wanted).map(([, request]) => request);

/** A page that has just been loaded, with the state that an earlier one has saved. */
async function newPage(saved = {}) {
  answers = { state: () => ({ state: saved }), jobs: () => new Promise(() => {}) };
  const [state, shell, tomography, diffraction, features] = await Promise.all([
    import('../../renderer/state.js'),
    import('../../renderer/shell/workspaces.js'),
    import('../../renderer/workspaces/tomography/state.js'),
    import('../../renderer/workspaces/diffraction/state.js'),
    import('../../renderer/workspaces/features/state.js'),
  ]);
  await state.connect();
  return { ...state, ...shell, tomography, diffraction, features };
}

beforeEach(() => {
  requests = [];
  vi.resetModules();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  vi.stubGlobal('matchMedia', () => ({ matches: false, addEventListener() {} }));
  vi.stubGlobal('addEventListener', () => {});
  vi.stubGlobal('document', { documentElement: { dataset: {} } });
});
afterEach(() => vi.useRealTimers());

test('what is saved comes back, but for consent and values of another type', async () => {
  const form = { filter: 'hann', force: true, resume: true };
  const page = await newPage({ 'tomography.params': form, recent: 'no list', theme: 'dark' });
  expect(page.tomography.params.value).toEqual({ filter: 'hann' });
  expect([page.recent.value, page.isDark.value]).toEqual([[], true]);
});

test('only what has changed is saved, once it has come to rest', async () => {
  const { tomography } = await newPage({ theme: 'dark' });
  tomography.params.value = { bin: '2' };
  tomography.params.value = { bin: '4', force: true };
  await vi.runOnlyPendingTimersAsync();
  expect(requestsOf('saveState')).toEqual([{ state: { 'tomography.params': { bin: '4' } } }]);
});

test('a job uses up the consent of its form', async () => {
  const { submitForm, tomography } = await newPage();
  tomography.params.value = { bin: '2', force: true };
  await submitForm('reconstruct', tomography.params.value, tomography.params);
  expect(requestsOf('submit')[0].params.force).toBe(true);
  expect(tomography.params.value).toEqual({ bin: '2' });
});

test('the next file keeps the method and the instrument, and nothing of the one before', async () => {
  const { tomography, diffraction, features } = await newPage();
  const own = { center: '9', rows: '1:2', flats: 'f', roi: ':,:', preview: 'p', force: true };
  tomography.params.value = { ...own, filter: 'hann', energy: '20', memory: '99' };
  tomography.openScan('/d/b.h5');
  expect(tomography.params.value).toEqual({
    filter: 'hann',
    energy: '20',
    memory: '99',
    input: '/d/b.h5',
    out: '/d/b_volume.tif',
  });

  diffraction.params.value = { mask: 'm', background: 'b', backgroundScale: '2', bins: '5' };
  diffraction.openFrames(['/d/c.h5'], undefined);
  expect(diffraction.params.value).toEqual({
    bins: '5',
    input: ['/d/c.h5'],
    out: '/d/c_profiles.h5',
  });

  features.pairParams.value = { frameB: '3', window: '0:9', draw: 'd.png', ratio: '0.7' };
  features.openPair('/d/a.png', '/d/b.png');
  expect(Object.keys(features.pairParams.value).sort()).toEqual(['a', 'b', 'out', 'ratio']);
});

test("a finished job is shown only if it is the open scan's", async () => {
  const { jobs, tomography } = await newPage();
  tomography.openScan('/d/b.h5');
  const job = (id, input, status) => ({
    id,
    status,
    kind: 'reconstruct',
    params: { input, out: `${id}.tif` },
  });
  jobs.value = [job(1, '/d/a.h5', 'running'), job(2, '/d/b.h5', 'waiting')];
  jobs.value = [job(1, '/d/a.h5', 'done'), job(2, '/d/b.h5', 'running')];
  expect(tomography.step.value).toBe('scan');
  jobs.value = [job(1, '/d/a.h5', 'done'), job(2, '/d/b.h5', 'done')];
  expect([tomography.step.value, tomography.volume.value.path]).toEqual(['volume', '2.tif']);
});

test('a run is reopened by the workspace that knows its kind', async () => {
  const { workspaces, shown, reopenerOf } = await newPage({ workspace: 'of a later release' });
  const reopened = [];
  workspaces.value = [
    { name: 'home' },
    { name: 'lab', reopen: { ab: (run) => reopened.push(run.id) } },
  ];
  expect([shown.value.name, reopenerOf({ kind: 'bench' })]).toEqual(['home', undefined]);
  reopenerOf({ id: 7, kind: 'ab' })();
  expect([shown.value.name, reopened]).toEqual(['lab', [7]]);
});
