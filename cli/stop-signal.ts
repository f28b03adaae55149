/** Aborts when the process is asked to stop, so that it can tidy up first. The same request again stops it at once. */
export function stopSignal(controller = new AbortController()): AbortSignal {
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => controller.abort());
  return controller.signal;
}
