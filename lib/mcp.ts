// MCP in both directions: a server's tools for a code mode, and a code mode as a server.
export type { McpClient } from './sources/mcp/sdk-client.js'
export { type McpTool, type McpTools, toolsFromMcp, type ToolsFromMcpOptions } from './sources/mcp/tools.js'
export { createMcpServerFactory } from './adapters/mcp/server.js'
