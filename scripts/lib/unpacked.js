// Debian packages that work from a private folder, for when the machine may not be changed.
import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs'
import { basename, delimiter, dirname, join, resolve } from 'node:path'
import { downloadPackages } from './apt.js'
import { listFiles, publish } from './files.js'
import { cache, capture } from './project.js'

export const unpacked = join(cache, 'system')

/**
 * These find their other parts beside their own files. So a tool is unpacked whole, even if the machine has some of it:
 * the machine's clang would never look here for its WebAssembly runtime, nor the clang here at the machine's headers.
 */
const PARTS_OF_A_TOOL =
  /^(clang|lld|libclang-(common|rt)|cmake|(lib)?python3|(g\+\+|gcc|cpp)(-|$)|lib(gcc|stdc\+\+)-\d+-dev)/

/** @param {string[]} folders Those of each that are named after an architecture. */
const architectureFolders = (...folders) =>
  folders.flatMap((folder) => listFiles(join(unpacked, folder), /-linux-gnu\w*$/))

/** A link to a file of a package that the machine has, and that was therefore not unpacked. */
function mendLinks() {
  for (const path of listFiles(join(unpacked, 'usr'), /\.so$/, { recursive: true })) {
    if (!lstatSync(path).isSymbolicLink() || existsSync(path)) continue
    const target = resolve(dirname(path), readlinkSync(path))
    if (!target.startsWith(unpacked) || !existsSync(target.slice(unpacked.length))) continue
    rmSync(path)
    symlinkSync(target.slice(unpacked.length), path)
  }
}

/** The C library's `libc.so` is a script that names an archive by its full path. The linker finds it without. */
function mendLinkerScript() {
  for (const script of architectureFolders('usr/lib').map((folder) => join(folder, 'libc.so')))
    if (existsSync(script)) publish(script, readFileSync(script, 'utf8').replace(/\/usr\/lib\/\S+\//g, ''))
}

/**
 * Also unpacks the dependencies that the machine lacks.
 * @param {string[]} packages
 */
export function unpackPackages(packages) {
  const archives = downloadPackages(packages, PARTS_OF_A_TOOL)
  mkdirSync(unpacked, { recursive: true })
  for (const archive of archives) {
    // An update of the C library works only with its own loader, and every program here starts with the machine's.
    if (!basename(archive).startsWith('libc6_')) capture('dpkg-deb', ['--extract', archive, unpacked])
    rmSync(archive)
  }
  mendLinks()
  mendLinkerScript()
  useUnpacked()
}

/**
 * @param {string} variable
 * @param {string[]} folders
 */
function searchFirst(variable, folders) {
  const current = process.env[variable]?.split(delimiter) ?? []
  process.env[variable] = [...new Set([...folders, ...current])].join(delimiter)
}

/** Lets this process and its children find what was unpacked. It comes first, since the machine's own did not do. */
export function useUnpacked() {
  if (!existsSync(unpacked)) return
  searchFirst('PATH', [`${unpacked}/usr/bin`])
  searchFirst('LD_LIBRARY_PATH', architectureFolders('lib', 'usr/lib'))
  searchFirst('CMAKE_PREFIX_PATH', [`${unpacked}/usr`])
  if (!existsSync(`${unpacked}/usr/bin/g++`)) return
  // GCC finds its own files from where it is, but looks for the C library's headers only on the machine.
  const folders = [...architectureFolders('usr/include'), `${unpacked}/usr/include`]
  const headers = folders.map((folder) => `-idirafter "${folder}"`).join(' ')
  // Not as part of CC, in which CMake cannot read quotes.
  for (const variable of ['CFLAGS', 'CXXFLAGS']) {
    const flags = process.env[variable] ?? ''
    if (!flags.includes(headers)) process.env[variable] = `${flags} ${headers}`.trim()
  }
  process.env.CC ??= 'gcc'
  process.env.CXX ??= 'g++'
}
