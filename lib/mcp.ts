// MCP in both directions: a server's tools for a code mode, and a code mode as a server.
export { createMcpServer } from './mcp/server.js'
export {
  type McpClient,
  type McpTool,
  type McpTools,
  toolsFromMcp,
  type ToolsFromMcpOptions,
} from './mcp/tools.js'
