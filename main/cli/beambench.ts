#!/usr/bin/env node
// The device process is started first, so that it loads while the command line does.
import { HDF5_NAME } from '../common/file-names.js';
import { parseLocation } from '../common/location.js';
import { DeviceProcess } from '../queue/device-process.js';

/** The commands that run no job at once. Starting a process for one of them would only be a waste. */
const WITHOUT_JOB = ['history', 'clean', 'serve', 'kernels', 'help'];

const words = process.argv.slice(2);
const command = words.find((word) => !word.startsWith('-'));
const wantsHelp = words.includes('--help') || words.includes('-h');
if (command !== undefined && !WITHOUT_JOB.includes(command) && !wantsHelp) {
  DeviceProcess.startAhead(words.some((word) => HDF5_NAME.test(parseLocation(word).file)));
}
const { runCommandLine } = await import('./command-line.js');
process.exitCode = await runCommandLine(words);
