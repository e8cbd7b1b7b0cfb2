// A helper process. Its arguments are the memory limit in bytes, and the parent's time zone if it has set one.
import { requireAddon } from '../../core/addon.js'
import { engineScripts } from '../../core/engine-scripts.js'
import { matchPattern } from '../../core/patterns.js'

const PARENT_SOCKET = 3

const [memoryBytes, timeZone] = process.argv.slice(2)
if (timeZone !== undefined) process.env.TZ = timeZone
requireAddon('The helper process').serve(engineScripts, Number(memoryBytes), PARENT_SOCKET, matchPattern)
