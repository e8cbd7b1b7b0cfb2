import { join } from 'node:path'
import { ensureDependencies } from '../../scripts/lib/dependencies.js'
import { root } from '../../scripts/lib/project.js'

const FOLDER = 'bench/openapi'

/** @returns {string} The document's path. */
export function installGitHubDescription() {
  ensureDependencies(FOLDER)
  return join(root, FOLDER, 'node_modules/@octokit/openapi/generated/api.github.com.json')
}
