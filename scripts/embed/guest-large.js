import { bundleModules } from './guest.js'

export default async function embedLargeGuestModules() {
  return { largeGuestModules: await bundleModules(true) }
}
