// `unzip`: the files of a zip archive, by path.
import { buf as crc32 } from 'crc-32'
import { unzipSync, type UnzipFileInfo } from 'fflate/browser'
import type { GlobalsModule, Kit } from '../kit.js'
import { bytesIn, checkExpansion, checkOptions, platform, wrongInput } from '../support/input.js'

interface UnzipOptions {
  /** Unpacks only the files for whose path it is true. */
  filter?: (path: string) => unknown
}

/** Folders, and what macOS adds to an archive. */
const NO_FILE = /[/\\]$|^__MACOSX\/|(?:^|\/)\.DS_Store$/
const END_SIGNATURE = 0x06054b50
const ENCRYPTED_FLAG = 1

/** The flags and checksum of each entry in turn, from the central directory. The library does not check them. */
function* directoryOf(bytes: Uint8Array): Generator<{ flags: number; checksum: number }, never> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const short = (at: number): number => view.getUint16(at, true)
  const long = (at: number): number => view.getUint32(at, true)
  let end = bytes.length - 22
  while (long(end) !== END_SIGNATURE) end--
  // In Zip64, a locator before the end points at a record that has the offset.
  let at = long(end + 16) === 0xffffffff ? long(long(end - 12) + 48) : long(end + 16)
  for (; ; at += 46 + short(at + 28) + short(at + 30) + short(at + 32))
    yield { flags: short(at + 8), checksum: view.getInt32(at + 16, true) }
}

export default function zip(kit: Kit): GlobalsModule {
  const { Buffer } = platform(kit, 'buffer')

  /** macOS and Linux write names in UTF-8 without saying so. */
  function filenameDecoder(bytes: Uint8Array): string {
    const plain = String.fromCharCode(...bytes)
    return /[\x80-\xff]/.test(plain) ? (kit.load('decoder').decodeText(bytes) ?? plain) : plain
  }

  function unzip(input: unknown, options: UnzipOptions = {}): Record<string, Buffer> {
    checkOptions('unzip', options, { filter: 'function' })
    const bytes = bytesIn(kit, typeof input === 'string' ? { base64: input } : input)
    if (bytes === undefined) throw wrongInput('unzip', "an archive's bytes, or those in base64", input)
    if (bytes[0] === 0x1f && bytes[1] === 0x8b)
      throw new TypeError(
        "unzip: this is gzip, and no zip archive. Open it with new DecompressionStream('gzip')",
      )

    function open(filter: (file: UnzipFileInfo) => boolean): Record<string, Uint8Array> {
      try {
        return unzipSync(bytes!, { filter, filenameDecoder })
      } catch (thrown) {
        throw new TypeError(`unzip: this is no zip archive, or a damaged one`, { cause: thrown })
      }
    }

    const directory = directoryOf(bytes)
    const listed: (UnzipFileInfo & { flags: number; checksum: number })[] = []
    open((file) => (listed.push({ ...file, ...directory.next().value }), false))
    const wanted = listed
      .map((entry) => ({ ...entry, path: entry.name.replaceAll('\\', '/').normalize() }))
      .filter(({ path }) => !NO_FILE.test(path) && (options.filter ? options.filter(path) : true))
    const locked = wanted.find(({ flags }) => flags & ENCRYPTED_FLAG)
    if (locked) throw new TypeError(`unzip: ${locked.path} is encrypted, and cannot be read`)
    // The library unpacks no more than the size that an entry states.
    const size = wanted.reduce((sum, entry) => sum + Math.max(entry.originalSize, entry.size), 0)
    checkExpansion(kit, 'unzip: the archive', size, '. { filter: (path) => … } unpacks only some files')

    // Of two entries with one name, the later counts.
    const byName = new Map(wanted.map((entry) => [entry.name, entry]))
    const files = open(({ name }) => byName.has(name))
    return Object.fromEntries(
      Array.from(byName.values(), ({ name, path, checksum }) => {
        const file = files[name]!
        if (crc32(file) !== checksum)
          throw new TypeError(`unzip: ${path} is damaged, as its checksum is wrong`)
        return [path, Buffer.from(file.buffer, file.byteOffset, file.length)]
      }),
    )
  }
  return { globals: { unzip } }
}
