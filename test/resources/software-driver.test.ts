import { expect, test } from 'vitest';
import { ensureDevice, installCommand } from '../../resources/scripts/software-driver.js';

function setUp({ hasDevice = false, asRoot }) {
  const log = [];
  const ready = ensureDevice({
    hasDevice: () => hasDevice,
    osRelease: () => 'ID=debian\n',
    asRoot: () => asRoot,
    say: (text) => log.push(text),
    run: (words) => {
      log.push(words);
      hasDevice = true;
    },
  });
  return { ready, log };
}

test('a machine with a device is left alone', () => {
  expect(setUp({ hasDevice: true, asRoot: [] })).toEqual({ ready: true, log: [] });
});

test('a package is announced before it is installed', () => {
  const command = expect.stringContaining('chromium-common');
  expect(setUp({ asRoot: ['sudo'] })).toEqual({
    ready: true,
    log: [command, ['sudo', 'sh', '-c', command]],
  });
});

test('without the rights, the one command is printed and nothing is run', () => {
  expect(setUp({})).toEqual({
    ready: false,
    log: [expect.stringMatching(/sudo sh -c 'apt-get .*'/)],
  });
});

test('a derived system takes the command of its nearest parent', () => {
  expect(installCommand('ID=linuxmint\nID_LIKE="ubuntu debian"\n')).toContain(
    'mesa-vulkan-drivers',
  );
  expect(installCommand('ID="rocky"\nID_LIKE="rhel centos fedora"\n')).toMatch(/^dnf/);
  expect(installCommand('')).toBeUndefined();
});
