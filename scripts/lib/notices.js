// The licences of other people's code inside our files. Dependencies that npm installs bring their own.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { cjsonSourceDirectory, cjsonVersion } from './cjson.js'
import { readJson } from './dependencies.js'
import { listFiles } from './files.js'
import { SetupError } from './project.js'
import { wasiSysroot } from './system-tools.js'

const packageFolders = new Set(['node_modules/node-addon-api'])

/**
 * Call it with every file whose content goes into dist/. Our own are ignored.
 * @param {string[]} files
 */
export function recordBundled(files) {
  for (const file of files) {
    const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]
    if (folder) packageFolders.add(folder)
  }
}

/** @param {string} folder */
function licenceIn(folder) {
  const files = listFiles(folder, /\/(licen[cs]e|copying|notice)[^/]*$/i)
  if (files.length === 0) throw new SetupError(`${folder} is bundled, but has no licence file`)
  return files.map((file) => readFileSync(file, 'utf8')).join('\n')
}

function wasiLibcLicence() {
  const file = join(wasiSysroot(), 'share/doc/wasi-libc/copyright')
  return existsSync(file)
    ? readFileSync(file, 'utf8')
    : 'See https://github.com/WebAssembly/wasi-libc#license'
}

export function thirdPartyNotices() {
  const licences = new Map([
    [`cJSON ${cjsonVersion()}`, licenceIn(cjsonSourceDirectory())],
    ['wasi-libc', wasiLibcLicence()],
  ])
  for (const folder of [...packageFolders].sort()) {
    const { name, version } = readJson(join(folder, 'package.json'))
    licences.set(`${name} ${version}`, licenceIn(folder))
  }
  const sections = [...licences].map(([title, text]) => `${'='.repeat(80)}\n${title}\n\n${text.trim()}\n`)
  return ['The binaries and embedded scripts of codemode-isolate contain this software.\n', ...sections].join(
    '\n',
  )
}
