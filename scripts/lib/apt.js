// apt without root: private package lists, derived from the machine's own sources.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { listFiles } from './files.js'
import { cache, capture } from './project.js'

/** @typedef {'deb' | 'deb-src'} ListKind */

/**
 * The text of a sources file with every entry turned into `kind`.
 * @param {string} text
 * @param {ListKind} kind
 */
export function retypeSources(text, kind) {
  return text.replace(/^[ \t]*deb(-src)?(?=\s)/gm, kind).replace(/^Types:.*$/gim, `Types: ${kind}`)
}

/**
 * Refreshes the private lists, and returns the options that make apt-get use them.
 * @param {ListKind} kind
 */
function privateLists(kind) {
  const home = join(cache, 'apt', kind)
  rmSync(join(home, 'sources'), { recursive: true, force: true })
  for (const folder of ['sources', 'lists/partial', 'archives/partial']) {
    mkdirSync(join(home, folder), { recursive: true })
  }
  const files = ['/etc/apt/sources.list', ...listFiles('/etc/apt/sources.list.d', /\.(list|sources)$/)]
  for (const [index, file] of files.filter(existsSync).entries()) {
    const text = retypeSources(readFileSync(file, 'utf8'), kind)
    writeFileSync(join(home, 'sources', `${index}-${basename(file)}`), text)
  }
  const settings = [
    'Dir::Etc::SourceList=/dev/null',
    `Dir::Etc::SourceParts=${home}/sources`,
    `Dir::State::Lists=${home}/lists`,
    `Dir::Cache=${home}`,
    'Debug::NoLocking=true',
    'Acquire::Languages=none',
    'Acquire::Retries=2',
  ]
  // The machine's hooks write to its own folders, and root's would succeed.
  const hooks = ['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success']
  writeFileSync(join(home, 'apt.conf'), hooks.map((hook) => `#clear APT::Update::${hook};\n`).join(''))
  const options = ['-c', join(home, 'apt.conf'), ...settings.flatMap((setting) => ['-o', setting])]
  try {
    capture('apt-get', [...options, 'update'])
  } catch (error) {
    // A third party's repository may be down, or have no sources: only having no list at all is final.
    if (listFiles(join(home, 'lists'), /_(Packages|Sources)/).length === 0) throw error
  }
  return options
}

/**
 * Downloads the archives of a source package into `folder`.
 * @param {string} name
 * @param {string} folder
 */
export function downloadSource(name, folder) {
  capture('apt-get', [...privateLists('deb-src'), 'source', '--download-only', name], { cwd: folder })
}

/**
 * Downloads packages, with the dependencies that the machine lacks, and gives the archives' paths.
 * @param {string[]} packages
 * @param {RegExp} evenIfInstalled Matches the names of further dependencies to download.
 */
export function downloadPackages(packages, evenIfInstalled) {
  const options = privateLists('deb')
  const tree = capture('apt-cache', [...options, 'depends', '--recurse', '--important', ...packages])
  const parts = tree.split('\n').filter((name) => evenIfInstalled.test(name) && !name.includes(':'))
  const flags = ['--download-only', '--reinstall', '--no-install-recommends', '--yes']
  capture('apt-get', [...options, ...flags, 'install', ...new Set([...packages, ...parts])])
  return listFiles(join(cache, 'apt/deb/archives'), /\.deb$/)
}

/**
 * Installs packages for the whole machine. Needs root.
 * @param {string[]} packages
 */
export function installPackages(packages) {
  const install = [
    '-o',
    'DPkg::Lock::Timeout=120',
    'install',
    '--yes',
    '--no-install-recommends',
    ...packages,
  ]
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } }
  // `update` fails if any one repository is down; `install` then says whether that mattered.
  capture('sh', ['-c', 'apt-get update 2>&1 || true'], options)
  capture('apt-get', install, options)
}
