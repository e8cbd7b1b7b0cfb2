// What the suite starts as its client. It starts all at once, so this hands the scenario to the test, where they take turns.
import { request } from 'node:http'

const [address, url] = process.argv.slice(2)
const { MCP_CONFORMANCE_SCENARIO: name, MCP_CONFORMANCE_CONTEXT: context = '{}' } = process.env
request(address, { method: 'POST', agent: false }, (response) => response.resume()).end(
  JSON.stringify({ name, url, context: JSON.parse(context) }),
)
