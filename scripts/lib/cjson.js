// cJSON is a dependency that npm does not carry, so its source is fetched into .cache/ and linked statically.
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { downloadSource } from './apt.js'
import { listFiles } from './files.js'
import { withLock } from './lock.js'
import { cache, capture, isOnPath, say, SetupError } from './project.js'
import { ensureSystemTools } from './system-tools.js'

const UPSTREAM = {
  url: 'https://github.com/DaveGamble/cJSON/archive/refs/tags/v1.7.19.tar.gz',
  sha256: '7fa616e3046edfa7a28a32d5f9eacfd23f92900fe1f8ccd988c1662f30454562',
}

/**
 * The distribution's source package, with its security patches applied.
 * @param {string} downloads
 * @param {string} source
 */
function fetchFromApt(downloads, source) {
  ensureSystemTools('patch', 'xz')
  say("Fetching cJSON's source with apt-get, which needs no root")
  downloadSource('cjson', downloads)
  const [original = ''] = listFiles(downloads, /\.orig\.tar\.\w+$/)
  const [packaging = ''] = listFiles(downloads, /\.debian\.tar\.\w+$/)
  capture('tar', ['--no-same-owner', '-xf', original, '--strip-components=1'], { cwd: source })
  capture('tar', ['--no-same-owner', '-xf', packaging], { cwd: source })
  const series = join(source, 'debian/patches/series')
  const patches = existsSync(series) ? readFileSync(series, 'utf8').match(/^[^#\s]+/gm) : null
  for (const patch of patches ?? [])
    capture('patch', ['-p1', '-i', `debian/patches/${patch}`], { cwd: source })
}

/**
 * @param {string} downloads
 * @param {string} source
 */
function fetchFromUpstream(downloads, source) {
  say(`Fetching ${UPSTREAM.url}`)
  const archive = join(downloads, 'upstream.tar.gz')
  capture('curl', [
    '--fail',
    '--silent',
    '--show-error',
    '--location',
    '--max-time',
    '60',
    '-o',
    archive,
    UPSTREAM.url,
  ])
  const sha256 = createHash('sha256').update(readFileSync(archive)).digest('hex')
  if (sha256 !== UPSTREAM.sha256) throw new SetupError(`Its SHA-256 is ${sha256}, not ${UPSTREAM.sha256}`)
  capture('tar', ['--no-same-owner', '-xf', archive, '--strip-components=1'], { cwd: source })
}

/** @param {string} destination */
function fetchSource(destination) {
  const downloads = join(cache, 'cjson-download')
  const source = join(downloads, 'source')
  for (const route of isOnPath('apt-get') ? [fetchFromApt, fetchFromUpstream] : [fetchFromUpstream]) {
    rmSync(downloads, { recursive: true, force: true })
    mkdirSync(source, { recursive: true })
    try {
      route(downloads, source)
      renameSync(source, destination)
      return
    } catch (error) {
      if (!(error instanceof SetupError)) throw error
      console.error(error.message)
    } finally {
      rmSync(downloads, { recursive: true, force: true })
    }
  }
  throw new SetupError(
    `Could not fetch cJSON. Unpack ${UPSTREAM.url} and set CJSON_SOURCE_DIR to its folder.`,
  )
}

/**
 * The absolute path of a folder with cJSON.c, cJSON.h and LICENSE, fetched on first use.
 * @returns {string}
 */
export function cjsonSourceDirectory() {
  const given = process.env.CJSON_SOURCE_DIR
  if (given && !existsSync(join(given, 'cJSON.c')))
    throw new SetupError(`CJSON_SOURCE_DIR (${given}) has no cJSON.c`)
  if (given) return resolve(given)
  const fetched = join(cache, 'cjson')
  if (!existsSync(fetched)) withLock('cjson', () => existsSync(fetched) || fetchSource(fetched))
  return fetched
}

/** Of the source that is linked. A distribution's own version says which of its patches that has. */
export function cjsonVersion() {
  const folder = cjsonSourceDirectory()
  const header = readFileSync(join(folder, 'cJSON.h'), 'utf8')
  const version = [...header.matchAll(/^#define CJSON_VERSION_\w+ (\d+)/gm)].map(([, part]) => part).join('.')
  const changelog = join(folder, 'debian/changelog')
  const packaged = existsSync(changelog) && /\((.+?)\)/.exec(readFileSync(changelog, 'utf8'))?.[1]
  return packaged ? `${version}, with the patches of the source package ${packaged}` : version
}
