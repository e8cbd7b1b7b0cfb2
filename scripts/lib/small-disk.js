// A filesystem that the tests of a full disk may fill.
import { mkdtempSync, rmdirSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { run, say, succeeds } from './project.js'

/** Holds a new PostgreSQL cluster, and is within what test/stores/crash.test.js agrees to fill. */
const SIZE = '120m'

/**
 * Runs a command with SMALL_DISK set. The mount is private to the command, and so ends with it.
 * @param {string} command
 * @param {string[]} args
 */
export function runWithSmallDisk(command, args) {
  const folder = mkdtempSync(join(tmpdir(), 'codemode-small-disk-'))
  const script = `mount -t tmpfs -o size=${SIZE} tmpfs "$0" && SMALL_DISK="$0" exec "$@"`
  const mounted = ['--mount', 'sh', '-c', script, folder]
  try {
    if (succeeds('unshare', [...mounted, 'true'])) return run('unshare', [...mounted, command, ...args])
    say('Only root can mount a small disk, so the tests of a full one need SMALL_DISK to be set by hand')
    run(command, args)
  } finally {
    rmdirSync(folder)
  }
}
