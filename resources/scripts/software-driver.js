// Installs a software Vulkan driver on a Linux machine that has no device for beambench.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './project.js';

// Debian 12's lavapipe is too old for Dawn, but its Chromium brings SwiftShader.
const APT = 'apt-get update && apt-get install -y --no-install-recommends libvulkan1';
const INSTALL_COMMANDS = {
  ubuntu: `${APT} mesa-vulkan-drivers`,
  debian: `${APT} chromium-common`,
  fedora: 'dnf install -y vulkan-loader mesa-vulkan-drivers',
  rhel: 'dnf install -y vulkan-loader mesa-vulkan-drivers',
  suse: 'zypper install -y libvulkan1 libvulkan_lvp',
  arch: 'pacman -S --needed --noconfirm vulkan-icd-loader vulkan-swrast',
};

/** The command for the system that an os-release file describes, or for the one it derives from. */
export function installCommand(osRelease) {
  const field = (name) => new RegExp(`^${name}="?([^"\n]*)`, 'm').exec(osRelease)?.[1] ?? '';
  const family = `${field('ID')} ${field('ID_LIKE')}`.split(' ');
  return family.map((name) => INSTALL_COMMANDS[name]).find((command) => command !== undefined);
}

export const thisMachine = {
  hasDevice() {
    const command = join(root, 'dist', 'main', 'cli', 'beambench.js');
    return spawnSync(process.execPath, [command, 'devices']).status === 0;
  },
  osRelease() {
    try {
      return readFileSync('/etc/os-release', 'utf8');
    } catch {
      return '';
    }
  },
  /** The words that run a command as root without asking for a password, if there are any. */
  asRoot() {
    if (process.getuid?.() === 0) return [];
    return spawnSync('sudo', ['-n', 'true']).status === 0 ? ['sudo', '-n'] : undefined;
  },
  run([command, ...args]) {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    spawnSync(command, args, { stdio: ['ignore', 2, 2], env });
  },
  say: (text) => console.error(text),
};

/** Returns whether the machine has a device in the end. */
export function ensureDevice(machine = thisMachine) {
  if (machine.hasDevice()) return true;
  const command = installCommand(machine.osRelease());
  if (!command) {
    machine.say("No GPU was found. Install your card's driver, or a software Vulkan driver.");
    return false;
  }
  const asRoot = machine.asRoot();
  if (!asRoot) {
    machine.say(`No GPU was found. Install a software driver with:\n\n  sudo sh -c '${command}'\n`);
    return false;
  }
  machine.say(`No GPU was found. Installing a software driver as a system package:\n  ${command}`);
  machine.run([...asRoot, 'sh', '-c', command]);
  if (machine.hasDevice()) return true;
  machine.say('There is still no usable device. See docs/devices.md.');
  return false;
}
