// The script that runs a program in a sandbox's Node, with its watchdog thread's script inside.
import { bundleScript } from './script.js'

/** @type {import('esbuild').BuildOptions} */
const FOR_NODE = { platform: 'node' }

export default async function embedRunner() {
  const watchdog = await bundleScript('lib/realms/runner/watchdog.ts', FOR_NODE)
  const define = { WATCHDOG_SCRIPT: JSON.stringify(`${watchdog}()`) }
  const main = await bundleScript('lib/realms/runner/main.ts', { ...FOR_NODE, define })
  // Quoted, so that it is one line.
  return { runner: `eval(${JSON.stringify(main)})` }
}
