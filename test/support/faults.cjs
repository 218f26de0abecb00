// Loaded into every Node process through NODE_OPTIONS. In a device process it has one thing go
// wrong, or with `inWorker` in its threads, at the moment that TEST_FAULT describes: see `withFault` in crashes.ts.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const {
  call,
  path,
  nth = 1,
  isAfter,
  action,
  marker,
  inWorker,
} = JSON.parse(process.env.TEST_FAULT);
const pattern = new RegExp(path);
const { openSync, readlinkSync } = fs;
let seen = 0;
let device;

/** Only the first process to get there acts, if there is a marker. */
function isDue(subjects) {
  const pathOf = (subject) =>
    typeof subject === 'number' ? readlinkSync(`/proc/self/fd/${subject}`) : String(subject);
  if (!subjects.some((subject) => pattern.test(pathOf(subject))) || ++seen !== nth) return false;
  try {
    if (marker) openSync(marker, 'wx');
    return true;
  } catch {
    return false;
  }
}

function fillDisk(file) {
  try {
    fs.writeFileSync(file.replace(/\.[^/]+\.beambench-parts.*/, 'filler'), Buffer.alloc(2 ** 23));
  } catch {
    // It is full.
  }
}

function strike(file) {
  if (action === 'fill the disk') fillDisk(file);
  if (action === 'lose the device') device.destroy();
  if (action === 'kill the command' || action === 'kill both')
    process.kill(process.ppid, 'SIGKILL');
  if (action === 'kill the device process' || action === 'kill both')
    process.kill(process.pid, 'SIGKILL');
}

const waitForever = () => new Promise(() => undefined);

/** As Node 20 gives it, which has no names for some. Nothing but its fields tells what it is. */
function failure() {
  const errno = -require('node:os').constants.errno[action];
  const code = ['ESTALE', 'EDQUOT'].includes(action) ? `Unknown system error ${errno}` : action;
  return Object.assign(new Error('as the test wanted'), { code, errno });
}

function watchCallback(name) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (!isDue(args.slice(0, 1))) return real(...args);
    if (/^E[A-Z]+$/.test(action)) return process.nextTick(args.at(-1), failure());
    strike();
    if (action === 'lose the device') real(...args);
  };
  for (const symbol of Object.getOwnPropertySymbols(real)) fs[name][symbol] = real[symbol];
}

function watchPromise(name) {
  const real = fs.promises[name];
  fs.promises[name] = async (...args) => {
    if (!isDue(args.filter((arg) => typeof arg === 'string'))) return real(...args);
    if (isAfter) await real(...args);
    strike(args[0]);
    // A job that is giving its outputs their names may outlive its command for that long.
    if (action === 'hang' || (action === 'kill the command' && !/output-|replaced/.test(args[0])))
      await waitForever();
    if (!isAfter) await real(...args);
  };
}

function watchSync(name) {
  const real = fs[name];
  fs[name] = (...args) => {
    const due = isDue(args.slice(0, name === 'renameSync' ? 2 : 1));
    if (due && /^E[A-Z]+$/.test(action)) throw failure();
    if (due && !isAfter) strike();
    const result = real(...args);
    if (due && isAfter) strike();
    return result;
  };
}

const { isMainThread } = require('node:worker_threads');
if (inWorker ? !isMainThread : isMainThread && process.argv[1]?.endsWith('runner/process.js')) {
  if (call.endsWith('Sync')) watchSync(call);
  else if (['rename', 'link', 'rm'].includes(call)) watchPromise(call);
  else watchCallback(call);
  syncBuiltinESMExports();

  // However fast the machine, it is always time to declare parts finished.
  const now = performance.now.bind(performance);
  let skipped = 0;
  performance.now = () =>
    now() + (new Error().stack.includes('Checkpoints') ? (skipped += 1000) : 0);

  const adapters = setInterval(() => {
    const prototype = globalThis.GPUAdapter?.prototype;
    if (!prototype) return;
    clearInterval(adapters);
    const { requestDevice } = prototype;
    Object.defineProperty(prototype, 'requestDevice', {
      value: async function (...args) {
        return (device = await requestDevice.apply(this, args));
      },
    });
  }, 0).unref();
}
