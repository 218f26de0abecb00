let gentle = false;

/**
 * While anything is pending, Dawn polls the device from the global `setImmediate`, which keeps a
 * core busy. A software device needs that core, so this gives Dawn's callbacks, the only native
 * ones, a timer instead.
 */
export function pollGently(): void {
  if (gentle) return;
  gentle = true;
  globalThis.setImmediate = new Proxy(setImmediate, {
    apply(immediate, _, args: Parameters<typeof setImmediate>): unknown {
      const [callback] = args;
      const isNative = Function.prototype.toString.call(callback).endsWith('{ [native code] }');
      return isNative && callback.name === '' ? setTimeout(callback, 1) : immediate(...args);
    },
  });
}
