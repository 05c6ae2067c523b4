// Connects OpenCode to `gitthreads hook`. Does nothing where gitthreads is not installed.
import { execFile } from "node:child_process"

const FILE_TOOLS = new Set(["read", "edit", "write", "apply_patch", "bash"])

export const Gitthreads = async ({ directory }) => {
  const briefings = new Map()
  const notices = new Map() // said before a tool, and shown with its result

  const hook = (name, session, fields = {}) =>
    new Promise((resolve) => {
      const child = execFile("gitthreads", ["hook", name], { timeout: 30_000 }, (_, output) => {
        try {
          resolve(JSON.parse(output).hookSpecificOutput ?? {})
        } catch {
          resolve({})
        }
      })
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify({ cwd: directory, session_id: session, ...fields }))
    })

  return {
    // The system prompt is built again for each request, so the briefing is kept.
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID) return
      if (!briefings.has(sessionID)) briefings.set(sessionID, hook("session-start", sessionID))
      const { additionalContext } = await briefings.get(sessionID)
      if (additionalContext) output.system.push(additionalContext)
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n")
      const { additionalContext: text } = await hook("prompt", sessionID, { prompt })
      // Parts are ordered by id, so this one follows the last.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}g`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (tool === "read" || !FILE_TOOLS.has(tool)) return
      const reply = await hook("before-tool", sessionID, { tool_name: tool, tool_input: args })
      if (reply.additionalContext) notices.set(callID, reply.additionalContext)
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, output) => {
      if (!FILE_TOOLS.has(tool)) return
      const tool_input = { command: args.patchText, ...args }
      const { additionalContext } = await hook("file", sessionID, { tool_name: tool, tool_input })
      for (const text of [notices.get(callID), additionalContext]) {
        if (text) output.output += `\n\n${text}`
      }
      notices.delete(callID)
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID
    },
    event: async ({ event: { type, properties } }) => {
      const session = properties?.sessionID
      if (type === "session.compacted") {
        briefings.set(session, hook("session-start", session, { source: "compact" }))
      }
      // The turn is over by now, so the hook cannot ask for another.
      if (type === "session.idle") await hook("stop", session, { stop_hook_active: true })
    },
  }
}
