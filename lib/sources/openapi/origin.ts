// Where a document lives: a folder or a web origin. A document is someone else's text, so nothing outside is read for it.
import { readFile, realpath, stat } from 'node:fs/promises'
import { dirname, join, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { MIB } from '../../base/limits.js'
import { httpFetch } from '../http/fetch.js'
import { readBytes } from '../http/read-bytes.js'
import { withinTimeout } from '../../base/timeout.js'
import { reasonOf } from './errors.js'
import { REDIRECTS, MAX_REDIRECTS } from './exchange.js'
import type { Fetch } from './options.js'
import { httpUrl } from './servers.js'

/** For all of a document's files. GitHub's, the largest that is well known, has 12 MB. */
const MAX_BYTES = 128 * MIB
const DOWNLOAD_MS = 120_000
const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: 'does not exist',
  EACCES: 'may not be read',
}

/** The network or the server failed, so asking again may help. */
export class Unavailable extends Error {}

export interface DocumentFile {
  /** After redirects. Its references are relative to this. */
  url: URL
  bytes: Uint8Array
  contentType?: string | null
}

export interface DocumentAccess {
  fetch?: Fetch
  /** The API's credentials, and the origin that may see them. */
  credentials?: { origin: string; headers: Headers }
}

/** The messages of its errors continue a subject: "does not exist". */
export class DocumentOrigin {
  private room = MAX_BYTES

  constructor(
    private url: URL,
    private readonly access: DocumentAccess,
  ) {}

  async readRoot(): Promise<DocumentFile> {
    const file = await (this.url.protocol === 'file:'
      ? this.readLocal(this.url)
      : this.download(this.url, true))
    this.url = file.url
    return file
  }

  async readLinked(url: URL): Promise<DocumentFile> {
    if (this.url.protocol !== 'file:') return this.download(url, false)
    if (url.protocol !== 'file:' || url.host || !(await this.isInFolder(url)))
      throw new Error("is outside the document's folder")
    return this.readLocal(url)
  }

  /** By its path, and then by where its symbolic links lead. */
  private async isInFolder(url: URL): Promise<boolean> {
    const [folder, path] = [dirname(fileURLToPath(this.url)), fileURLToPath(url)]
    if (!path.startsWith(join(folder, sep))) return false
    const target = await realpath(path).catch(() => undefined)
    return target === undefined || target.startsWith(join(await realpath(folder), sep))
  }

  private take(size: number): void {
    this.room -= size
    if (this.room < 0) throw new Error(`takes the document past ${MAX_BYTES / MIB} MiB`)
  }

  private async readLocal(url: URL): Promise<DocumentFile> {
    try {
      const stats = await stat(url)
      if (!stats.isFile()) throw new Error('is not a file')
      this.take(stats.size)
      return { url, bytes: await readFile(url) }
    } catch (error) {
      const problem = FILE_PROBLEMS[(error as NodeJS.ErrnoException).code ?? '']
      throw problem ? new Error(problem) : error
    }
  }

  private async download(first: URL, isRoot: boolean): Promise<DocumentFile> {
    let url = first
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      if (!isRoot && url.origin !== this.url.origin) throw new Error('is on another origin than the document')
      const { credentials } = this.access
      let { response, bytes } = await this.get(url)
      // A public document is not shown the credentials. A redirect may be one to a login page.
      if (!response.ok && credentials?.origin === url.origin)
        ({ response, bytes } = await this.get(url, credentials.headers))
      const { ok, status, headers } = response
      if (ok) {
        this.take(bytes.length)
        return { url, bytes, contentType: headers.get('content-type') }
      }
      const next = REDIRECTS.includes(status) && httpUrl(headers.get('location') ?? '', url)
      const mayPass = isRoot || status === 429 || status >= 500
      if (!next) throw new (mayPass ? Unavailable : Error)(`was answered with HTTP ${status}`)
      url = next
    }
    throw new Error('redirects without end')
  }

  private get(url: URL, headers = new Headers()): Promise<{ response: Response; bytes: Uint8Array }> {
    const { fetch = httpFetch } = this.access
    return withinTimeout(DOWNLOAD_MS, undefined, async (signal) => {
      const response = await fetch(url.href, {
        headers: Object.fromEntries(headers),
        signal,
        redirect: 'manual',
      })
      // One byte more than there is room for, so that `take` notices.
      return { response, ...(await readBytes(response, response.ok ? Math.max(this.room, 0) + 1 : 0)) }
    }).catch((thrown: unknown) => {
      throw new Unavailable(`cannot be fetched: ${reasonOf(thrown)}`)
    })
  }
}
