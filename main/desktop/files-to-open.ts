import { app, type BrowserWindow } from 'electron';
import { absolutePath } from '../system/paths.js';

/** macOS tells of each selected file by itself, and frames belong with their .poni file. */
const GATHERING_MS = 100;

/** The files that the system asks for: on the command line, or on macOS by events. */
export class FilesToOpen {
  private window: BrowserWindow | undefined;
  private readonly paths = process.argv
    .filter((word) => !word.startsWith('-'))
    .slice(process.defaultApp ? 2 : 1)
    .map((path) => absolutePath(path));

  constructor() {
    app.on('open-file', (event, path) => {
      event.preventDefault();
      this.paths.push(path);
      setTimeout(() => this.flush(), GATHERING_MS);
    });
  }

  /** They wait until there is a page that can take them. */
  sendTo(window: BrowserWindow): void {
    this.window = window;
    this.flush();
  }

  private flush(): void {
    if (!this.window || this.window.isDestroyed() || this.paths.length === 0) return;
    if (this.window.isMinimized()) this.window.restore();
    this.window.webContents.send('menu', 'open', ...this.paths.splice(0));
  }
}
