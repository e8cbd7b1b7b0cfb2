// Installs npm packages at their locked versions. No install script is ever run.
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { withLock } from './lock.js'
import { cache, capture, root, say } from './project.js'

/** Most of the download, and only tests and linters use it: agent frameworks, test drivers, the linters. */
const NOT_FOR_BUILDING =
  /^(@ai-sdk|@langchain|@mastra|@openai|@tanstack)\/|\/(server-|conformance)|^(ai|e2b|vite|langchain|globals|prettier|playwright-core|undici-8)$|eslint/

/** @param {string} path */
export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'))

/**
 * @param {string} folder
 * @param {(name: string) => boolean} isWanted
 */
function isInstalled(folder, isWanted) {
  const { dependencies, devDependencies } = readJson(join(folder, 'package.json'))
  const { packages } = readJson(join(folder, 'package-lock.json'))
  return Object.keys({ ...dependencies, ...devDependencies })
    .filter(isWanted)
    .every((name) => {
      const manifest = join(folder, 'node_modules', name, 'package.json')
      return existsSync(manifest) && readJson(manifest).version === packages[`node_modules/${name}`]?.version
    })
}

/**
 * @param {string} folder
 * @param {string[]} packages With none, those that the package in `folder` depends on.
 */
export function installInto(folder, ...packages) {
  // Explicit, because the npm that started us passes its own settings on, such as those of `npm pack --dry-run`.
  const settings = [
    '--include=dev',
    '--include=optional',
    '--dry-run=false',
    '--global=false',
    '--prefix',
    folder,
  ]
  capture('npm', [
    'install',
    '--no-save',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    ...settings,
    ...packages,
  ])
}

/**
 * Everything that the package in `folder` depends on.
 * @param {string} [folder]
 */
export function ensureDependencies(folder = '.') {
  const path = resolve(root, folder)
  withLock('npm', () => {
    if (isInstalled(path, () => true)) return
    say(`Installing npm packages into ${relative(root, join(path, 'node_modules'))}`)
    installInto(path)
  })
}

/** In a bare clone, only what building and the example need. */
export function ensureBuildDependencies() {
  /** @param {string} name */
  const isWanted = (name) => !NOT_FOR_BUILDING.test(name)
  if (isInstalled(root, isWanted)) return
  if (existsSync(join(root, 'node_modules'))) return ensureDependencies()

  withLock('npm', () => {
    if (isInstalled(root, isWanted)) return
    say('Installing the npm packages that the build needs')
    // npm cannot install part of a package.json, but given a shorter one it keeps to the lock file's versions.
    const staging = join(cache, 'npm-staging')
    const { name, dependencies, devDependencies } = readJson(join(root, 'package.json'))
    const wanted = Object.fromEntries(Object.entries(devDependencies).filter(([name]) => isWanted(name)))
    mkdirSync(staging, { recursive: true })
    writeFileSync(
      join(staging, 'package.json'),
      JSON.stringify({ name, dependencies, devDependencies: wanted }),
    )
    copyFileSync(join(root, 'package-lock.json'), join(staging, 'package-lock.json'))
    installInto(staging)
    renameSync(join(staging, 'node_modules'), join(root, 'node_modules'))
    rmSync(staging, { recursive: true })
  })
}
