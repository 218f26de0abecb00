import { mkdtempSync } from 'node:fs';
import { arch, release, tmpdir, type } from 'node:os';
import { join } from 'node:path';
import type { DeviceInfo } from '../../../../gpu/core/device-info.js';
import { ENGINES, type EngineName } from '../../../../gpu/kernels.js';
import { InputError } from '../../../common/errors.js';
import { takeDevice } from '../../../device/device-lock.js';
import { chooseAdapter } from '../../../device/devices.js';
import { writeOutput } from '../../../outputs/outputs.js';
import { VERSION } from '../../../system/installation.js';
import type { JobContext } from '../../context.js';
import { checkFolders, paths } from './folders.js';
import { checkLoader, describeChoice, describeNoDevice } from './graphics.js';
import { checkDawn, checkHdf5, checkHistory, checkSqlite, checkSystem } from './libraries.js';
import { causeOf, runProbe } from './run-probe.js';
import type { Check, DoctorParams, DoctorResult, Finding } from './schema.js';
import { sharedReport } from './anonymous.js';
import { checkWindow } from './window.js';

const DISTRUST =
  "Do not trust this device's results. Update its driver, or choose another with --device.";

function skipped(need: string): Finding {
  return { status: 'skipped', finding: `it needs ${need}` };
}

function enginesNamed(wanted: string | undefined): EngineName[] {
  const all = Object.keys(ENGINES) as EngineName[];
  const named = all.filter((name) => name === (wanted ?? name));
  if (named.length > 0) return named;
  throw new InputError(`There is no engine "${wanted}". The engines are ${all.join(', ')}.`);
}

async function checkFiles(context: JobContext): Promise<Check[]> {
  const { signal } = context;
  const folders = checkFolders();
  const inScratch = (): Promise<Finding> => {
    const scratch = mkdtempSync(join(tmpdir(), 'beambench-doctor-'));
    context.addTemporary(scratch);
    return checkHdf5(signal, scratch);
  };
  const [hdf5, sqlite] = await Promise.all([
    folders.temporary.status === 'failed' ? skipped('the temporary folder') : inScratch(),
    checkSqlite(signal),
  ]);
  const lacking = sqlite.status === 'failed' ? 'SQLite' : 'the home folder';
  const mayOpen = sqlite.status !== 'failed' && folders.home.status !== 'failed';
  return [
    ...Object.values(folders),
    { name: 'HDF5', ...hdf5 },
    { name: 'SQLite', ...sqlite },
    { name: 'history', ...(mayOpen ? await checkHistory(signal) : skipped(lacking)) },
  ];
}

/** Windows lists adapters that do not open. By default, jobs then take the next. */
async function tryOpening(
  signal: AbortSignal,
  named: DeviceInfo,
  devices: readonly DeviceInfo[],
  wanted: string | undefined,
): Promise<{ adapter?: DeviceInfo; found: Finding }> {
  const first = await runProbe(signal, 'opened', wanted ?? '0');
  if ('value' in first)
    return { adapter: named, found: describeChoice(named, devices, wanted !== undefined) };
  const refusal = `${named.name} does not open by ${named.backend}: ${causeOf(first)}`;
  const next = wanted === undefined ? await runProbe(signal, 'opened', null) : first;
  if (!('value' in next)) return { found: { status: 'failed', finding: refusal } };
  const { finding, remedy } = describeChoice(next.value, devices, false);
  return {
    adapter: next.value,
    found: { status: 'warning', finding, remedy: [refusal, remedy].filter(Boolean).join('\n') },
  };
}

async function checkDevices(
  signal: AbortSignal,
  wanted: string | undefined,
): Promise<Pick<DoctorResult, 'devices' | 'adapter' | 'checks'>> {
  const dawn = await checkDawn(signal);
  const loader = process.platform === 'linux' ? [{ name: 'Vulkan loader', ...checkLoader() }] : [];
  const ending = (device: Finding): Check[] => [
    { name: 'Dawn', ...dawn },
    ...loader,
    { name: 'device', ...device },
  ];
  if (dawn.status === 'failed') return { devices: [], checks: ending(skipped('Dawn')) };

  const answer = await runProbe(signal, 'devices');
  if ('error' in answer) {
    const hasLoader = loader.every(({ status }) => status === 'ok');
    return {
      devices: [],
      checks: ending(describeNoDevice(answer.error, answer.printed, hasLoader)),
    };
  }
  const named = chooseAdapter(answer.value, wanted);
  const { adapter, found } =
    process.platform === 'win32'
      ? await tryOpening(signal, named, answer.value, wanted)
      : { adapter: named, found: describeChoice(named, answer.value, wanted !== undefined) };
  return { devices: answer.value, adapter, checks: ending(found) };
}

async function checkEngines(
  context: JobContext,
  engines: readonly EngineName[],
  adapter: DeviceInfo | undefined,
  { device: wanted, report }: DoctorParams,
): Promise<Check[]> {
  if (!adapter) return engines.map((name) => ({ name, ...skipped('a device') }));
  const { signal } = context;
  const onWait = (pid: number): void =>
    context.notice(`Waiting for beambench process ${pid}, which is timing kernels.`);
  const release = await takeDevice({ device: adapter.name, alone: false, signal, onWait });
  try {
    const checks: Check[] = [];
    for (const [index, name] of engines.entries()) {
      context.progress('Checking the engines', index, engines.length);
      const answer = await runProbe(signal, 'engine', name, wanted ?? null, report !== undefined);
      const found: Finding =
        'value' in answer ? answer.value : { status: 'failed', finding: causeOf(answer) };
      checks.push({ name, ...found, ...(found.status === 'failed' && { remedy: DISTRUST }) });
    }
    return checks;
  } finally {
    release();
  }
}

export async function run(params: DoctorParams, context: JobContext): Promise<DoctorResult> {
  const engines = enginesNamed(params.engine);
  const file =
    params.report === undefined ? undefined : await context.outputs.claimFile(params.report);
  context.progress('Checking the installation', 0, 1);
  const files = await checkFiles(context);
  const { devices, adapter, checks } = await checkDevices(context.signal, params.device);
  const result = {
    version: VERSION,
    node: process.versions.node,
    system: `${type()} ${release()} ${arch()}`,
    paths: paths(),
    devices,
    adapter,
    checks: [
      ...checkSystem(),
      ...files,
      { name: 'window', ...checkWindow() },
      ...checks,
      ...(await checkEngines(context, engines, adapter, params)),
    ],
  };
  if (file) await writeOutput(file, sharedReport(result));
  return result;
}
