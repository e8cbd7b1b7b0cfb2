// The package's name and version.
import { readJson } from '../lib/dependencies.js'

export default function embedIdentity() {
  const { name, version } = readJson('package.json')
  return { name, version }
}
