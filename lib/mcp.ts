// MCP in both directions: a server's tools for a code mode, and a code mode as a server.
export type { McpClient } from './sources/mcp/sdk-client.js'
export { type McpTool, type McpTools, toolsFromMcp, type ToolsFromMcpOptions } from './sources/mcp/tools.js'
export { createMcpServer } from './adapters/mcp/sdk1.js'
export { createMcpServerFactory } from './adapters/mcp/sdk2.js'
