// A helper process. Its argument is a run's memory limit in bytes.
import { requireAddon } from '../../core/addon.js'
import { engineScripts } from '../../core/engine-scripts.js'
import { matchPattern } from '../../core/patterns.js'

// The system's time zone is read on first use, from files that the helper will soon be unable to open.
new Date().getTimezoneOffset()
requireAddon('The helper process').serve(engineScripts, Number(process.argv[2]), matchPattern)
