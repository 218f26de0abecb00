import { isatty } from 'node:tty';

/**
 * Whether the command goes on when its terminal closes. Node resets the signal that `nohup` has it
 * ignore, so this goes by the other thing that `nohup` does: no output goes to a terminal.
 */
export const OUTLIVES_TERMINAL = !isatty(1) && !isatty(2);
