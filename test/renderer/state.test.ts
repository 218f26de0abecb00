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

test('only the workspace that has changed is saved, whole, once it has come to rest', async () => {
  const { tomography } = await newPage({ theme: 'dark' });
  tomography.params.value = { bin: '2' };
  tomography.params.value = { bin: '4', force: true };
  await vi.runOnlyPendingTimersAsync();
  const [{ state }, ...more] = requestsOf('saveState');
  expect([state['tomography.params'], state['tomography.step'], more]).toEqual([
    { bin: '4' },
    'scan',
    [],
  ]);
  expect(Object.keys(state).filter((name) => !name.startsWith('tomography.'))).toEqual([]);
});

test('a job uses up the consent of its form', async () => {
  const { submitForm, tomography } = await newPage();
  tomography.params.value = { bin: '2', force: true };
  await submitForm('reconstruct', tomography.params.value, tomography.params);
  expect(requestsOf('submit')[0].params.force).toBe(true);
  expect(tomography.params.value).toEqual({ bin: '2' });
});

test('the next file keeps the method, and nothing of the one before', async () => {
  const { tomography, diffraction, features } = await newPage();
  const own = { center: '9', rows: '1:2', flats: 'f', roi: ':,:', preview: 'p', force: true };
  tomography.params.value = { ...own, filter: 'hann', energy: '20', memory: '99' };
  tomography.openScan('/d/b.h5');
  expect(tomography.params.value).toEqual({
    filter: 'hann',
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

test('the set-up of one scan is named when the next opens, and comes back only when asked for', async () => {
  const { tomography, message } = await newPage();
  tomography.params.value = { input: '/d/s_1.h5', pixelSize: '50', angles: '0:360', center: '9' };
  tomography.openScan('/d/s_2.h5');
  expect(Object.keys(tomography.params.value)).toEqual(['input', 'out']);
  expect(message.value.text).toBe('Not taken over from s_1.h5: “Angles” and “Pixel size”.');
  message.value.actions[0].run();
  expect(tomography.params.value).toMatchObject({ pixelSize: '50', angles: '0:360' });
});

test.each([
  ['/d/ceo2_0002.cbf', true],
  ['/d/ceo2_10000.cbf', true],
  ['/d/ceo3_0002.cbf', false],
  ['/d/lab6_0001.cbf', false],
  ['/e/ceo2_0002.cbf', false],
])('after /d/ceo2_0001.cbf, %s has the same set-up: %s', async (next, isKept) => {
  const { diffraction, message } = await newPage();
  const setUp = { poni: 'p', mask: 'm', background: 'b', wavelength: '1', flipRows: true };
  diffraction.params.value = { ...setUp, input: ['/d/ceo2_0001.cbf'], frames: '0:1' };
  diffraction.openFrames([next], undefined);
  const { input, out, ...others } = diffraction.params.value;
  expect(others).toEqual(isKept ? setUp : {});
  expect(message.value.text).toMatch(isKept ? /series is kept/ : /^Not taken over/);
});

test('a range goes with its unit, and a threshold with its method', async () => {
  const { params, spotParams } = (await newPage()).diffraction;
  const { edit } = await import('../../renderer/forms/values.js');
  params.value = { range: '1:9' };
  edit('integrate', params, 'unit', '2th_deg');
  expect(params.value).toEqual({ unit: '2th_deg' });
  spotParams.value = { threshold: '90' };
  edit('spots', spotParams, 'method', 'threshold');
  expect(spotParams.value.threshold).toBe('90');
  edit('spots', spotParams, 'method', 'adaptive');
  expect(spotParams.value).toEqual({ method: 'adaptive' });
});

test('no world is drawn for a seed that the search refuses', async () => {
  await newPage();
  const { scanParams, mapSeed } = await import('../../renderer/workspaces/slime/state.js');
  scanParams.value = { seed: '9223372036854775807' };
  expect(mapSeed.value).toBe('9223372036854775807');
  scanParams.value = { seed: '9223372036854775808' };
  expect(mapSeed.value).toBeUndefined();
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

const namesOf = (documents) => documents.all.value.map(({ paths }) => paths.join());

test('each document has its own options, marks and undo, and comes back after a reload', async () => {
  const { documents, openScan, params, mark, marks } = (await newPage()).tomography;
  const { change } = await import('../../renderer/forms/values.js');
  const line = [
    { x: 1, y: 2 },
    { x: 3, y: 4 },
  ];
  openScan('/d/a.h5');
  change(params, { pixelSize: '50' });
  mark({ line });
  openScan('/d/b.h5');
  change(params, { center: '7' });
  expect([params.value.pixelSize, marks.value]).toEqual([undefined, {}]);

  openScan('/d/a.h5');
  documents.step('undo');
  expect([params.value.pixelSize, params.value.center, marks.value]).toEqual(['50', undefined, {}]);
  for (const direction of ['undo', 'undo', 'undo', 'redo', 'redo']) documents.step(direction);
  expect([params.value.input, marks.value]).toEqual(['/d/a.h5', { line }]);

  await vi.runOnlyPendingTimersAsync();
  const saved = JSON.parse(JSON.stringify(requestsOf('saveState').at(-1).state));
  vi.resetModules();
  const again = (await newPage(saved)).tomography;
  expect([namesOf(again.documents), again.marks.value]).toEqual([['/d/a.h5', '/d/b.h5'], { line }]);
  again.documents.close(again.documents.front.value);
  expect([namesOf(again.documents), again.params.value.center]).toEqual([['/d/b.h5'], '7']);
});

test('keystrokes in one field are undone as one', async () => {
  const { documents, openScan, params } = (await newPage()).tomography;
  const { change } = await import('../../renderer/forms/values.js');
  const { asTyping } = await import('../../renderer/documents/undo.js');
  openScan('/d/a.h5');
  asTyping('bin', () => change(params, { bin: '2' }));
  for (const center of ['1', '12', '123']) asTyping('center', () => change(params, { center }));
  documents.step('undo');
  expect([params.value.bin, params.value.center]).toEqual(['2', undefined]);
});

test('only a document that was merely looked at is closed in passing, and the last leaves the method', async () => {
  const { documents, openScan, params } = (await newPage()).tomography;
  const stepTo = (path) => {
    const before = documents.front.value;
    openScan(path);
    documents.closeIfUntouched(before);
  };
  stepTo('/d/1.h5');
  params.value = { ...params.value, filter: 'hann' };
  ['/d/2.h5', '/d/3.h5', '/d/1.h5'].forEach(stepTo);
  expect(namesOf(documents)).toEqual(['/d/1.h5']);
  documents.close(documents.front.value);
  expect([namesOf(documents), params.value]).toEqual([[''], { filter: 'hann' }]);
});

test('a job that ends behind another document gives its result to its own', async () => {
  const { jobs, tomography } = await newPage();
  tomography.openScan('/d/a.h5');
  tomography.openScan('/d/b.h5');
  const job = { id: 1, kind: 'reconstruct', params: { input: '/d/a.h5', out: 'a.tif' }, run: 4 };
  jobs.value = [{ ...job, status: 'running' }];
  jobs.value = [{ ...job, status: 'done' }];
  expect([tomography.params.value.input, tomography.volume.value]).toEqual(['/d/b.h5', {}]);
  tomography.openVolume(['a.tif']);
  expect([tomography.params.value.input, tomography.volume.value]).toEqual([
    '/d/a.h5',
    { path: 'a.tif', run: 4 },
  ]);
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
