// Builds the browser example with Vite, serves it on loopback, and opens it in headless Chromium.
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const chromiumPath = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
  .find((path) => existsSync(path))

const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

export const needsChromium = { skip: !chromiumPath && 'Chromium is not on PATH' }

export async function launchChromium() {
  const { chromium } = await import('playwright-core')
  return chromium.launch({ executablePath: chromiumPath, args: OFFLINE })
}

/** `problems` collects Vite's warnings, and the errors that pages throw or print. */
export async function serveExample() {
  const { build, createLogger, preview } = await import('vite')
  const problems = []
  const note = (problem) => problems.push(String(problem))
  const outDir = mkdtempSync(join(tmpdir(), 'codemode-browser-'))
  const config = {
    root: fileURLToPath(new URL('../../examples/browser', import.meta.url)),
    configFile: false,
    logLevel: 'warn',
    customLogger: { ...createLogger('silent'), warn: note, warnOnce: note, error: note },
    // The size that docs/quickjs.md names.
    build: { outDir, emptyOutDir: true, chunkSizeWarningLimit: 1000 },
    preview: { host: '127.0.0.1', port: 0 },
  }
  await build(config)
  const server = await preview(config)
  const browser = await launchChromium()
  return {
    problems,
    /** With a policy, the page is served under it, and what it prints is expected. */
    async open({ contentSecurityPolicy, ...options } = {}) {
      const page = await browser.newPage(options)
      const [url] = server.resolvedUrls.local
      page.on('pageerror', note)
      if (contentSecurityPolicy) {
        await page.route(url, async (route) => {
          const headers = { 'content-type': 'text/html', 'content-security-policy': contentSecurityPolicy }
          await route.fulfill({ path: join(outDir, 'index.html'), headers })
        })
      } else {
        page.on('console', (message) => ['error', 'warning'].includes(message.type()) && note(message.text()))
      }
      await page.goto(url)
      return page
    },
    async close() {
      await browser.close()
      await server.close()
      rmSync(outDir, { recursive: true, force: true })
    },
  }
}
