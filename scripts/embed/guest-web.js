// The guest's modules that give the web's globals.
import { bundleModules, WEB_MODULES } from './guest.js'

export default async function embedWebModules() {
  return { webModules: await bundleModules(WEB_MODULES) }
}
