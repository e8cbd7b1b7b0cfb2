export default {
  output: 'standalone',
  serverExternalPackages: process.env.EXTERNAL ? ['codemode-isolate'] : [],
}
