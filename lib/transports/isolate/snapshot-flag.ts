/** Whether Node was started with `--no-node-snapshot`, without which a second kind of isolate may crash it. */
export function hasSnapshotFlag(): boolean {
  const flags = [...(process.env.NODE_OPTIONS ?? '').split(/\s+/), ...process.execArgv]
  const last = flags.findLast((flag) => /^"?--(no[-_])?node[-_]snapshot"?$/.test(flag))
  return last !== undefined && /--no[-_]/.test(last)
}
