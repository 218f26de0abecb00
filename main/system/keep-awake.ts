import { spawn } from 'node:child_process';

/** Shorter jobs are not worth starting such a program for. */
const DELAY_MS = 2000;
/** ES_CONTINUOUS and ES_SYSTEM_REQUIRED. */
const WINDOWS_SCRIPT =
  `(Add-Type -Name Power -PassThru -MemberDefinition '[DllImport("kernel32.dll")] public static ` +
  `extern uint SetThreadExecutionState(uint flags);')::SetThreadExecutionState([uint32]2147483649); ` +
  '[Console]::In.ReadToEnd()';

/** Each prevents sleep until its standard input closes, which happens even if this process is killed. */
function inhibitor(): string[] {
  if (process.platform === 'darwin') return ['caffeinate', '-i', 'cat'];
  if (process.platform === 'win32') {
    const encoded = Buffer.from(WINDOWS_SCRIPT, 'utf16le').toString('base64');
    return ['powershell', '-NoProfile', '-NonInteractive', '-EncodedCommand', encoded];
  }
  return ['systemd-inhibit', '--what=sleep', '--who=beambench', '--why=A job is running', 'cat'];
}

/** Keeps the machine from sleeping until the result is called. Without the program, it does nothing. */
export function keepAwake(): () => void {
  let release = (): void => clearTimeout(timer);
  const timer = setTimeout(() => {
    const [program, ...words] = inhibitor();
    const child = spawn(program, words, {
      stdio: ['pipe', 'ignore', 'ignore'],
      windowsHide: true,
      // So that it lasts as long as a job under nohup, and not only as long as the terminal.
      detached: process.platform !== 'win32',
    });
    child.on('error', () => undefined).unref();
    release = (): void => void child.stdin.destroy();
  }, DELAY_MS);
  return () => release();
}
