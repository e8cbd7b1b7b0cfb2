// The guest's modules that read files.
import { bundleModules, FILE_MODULES } from './guest.js'

export default async function embedFileModules() {
  return { fileModules: await bundleModules(FILE_MODULES) }
}
