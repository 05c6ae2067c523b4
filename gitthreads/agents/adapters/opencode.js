// Connects OpenCode 1 and 2 to `gitthreads hook`. Does nothing where gitthreads is not installed.
import { execFile } from "node:child_process"

const FILE_TOOLS = new Set(["read", "edit", "write", "apply_patch", "patch", "bash", "shell"])

// What both versions do. The ids let gitthreads answer once if two plugins ask.
const connect = (directory) => {
  const briefings = new Map()
  const turns = new Map()
  const notices = new Map() // said before a tool, and shown with its result

  const hook = (name, session, fields = {}) =>
    new Promise((resolve) => {
      const child = execFile("gitthreads", ["hook", name], { timeout: 30_000 }, (_, output) => {
        try {
          const reply = JSON.parse(output)
          resolve(reply.hookSpecificOutput ?? reply)
        } catch {
          resolve({})
        }
      })
      const about = { cwd: directory, session_id: session, prompt_id: turns.get(session) }
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify({ opencode: process.pid, ...about, ...fields }))
    })

  const start = (session, source) => briefings.set(session, hook("session-start", session, { source }))

  return {
    start,
    // The system prompt is built again for each request, so the briefing is kept.
    async briefing(session) {
      if (!briefings.has(session)) start(session)
      return (await briefings.get(session)).additionalContext
    },
    async prompt(session, turn, prompt) {
      turns.set(session, turn)
      return (await hook("prompt", session, { prompt })).additionalContext
    },
    async before(session, call, tool_name, tool_input) {
      if (tool_name === "read" || !FILE_TOOLS.has(tool_name)) return
      const reply = await hook("before-tool", session, { tool_use_id: call, tool_name, tool_input })
      if (reply.additionalContext) notices.set(call, reply.additionalContext)
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
    },
    async after(session, call, tool_name, tool_input) {
      if (!FILE_TOOLS.has(tool_name)) return
      const reply = await hook("file", session, { tool_use_id: call, tool_name, tool_input })
      const texts = [notices.get(call), reply.additionalContext]
      notices.delete(call)
      return texts.filter(Boolean).join("\n\n")
    },
    stop: async (session, isOver) => (await hook("stop", session, { stop_hook_active: isOver })).reason,
  }
}

const version1 = async ({ directory }) => {
  const threads = connect(directory)
  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const text = sessionID && (await threads.briefing(sessionID))
      if (text) output.system.push(text)
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const text = await threads.prompt(sessionID, message.id, typed.map((part) => part.text).join("\n"))
      // Parts are ordered by id, so this one follows the last.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}g`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    },
    "tool.execute.before": ({ tool, sessionID, callID }, { args }) =>
      threads.before(sessionID, callID, tool, args),
    "tool.execute.after": async ({ tool, sessionID, callID, args }, output) => {
      const text = await threads.after(sessionID, callID, tool, args)
      if (text) output.output += `\n\n${text}`
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") threads.start(properties.sessionID, "compact")
      if (type === "session.idle") await threads.stop(properties.sessionID, true)
    },
  }
}

const version2 = async ({ location, session, tool, event }) => {
  const threads = connect(location.directory)
  const ours = new Set() // events come for the sessions of every folder
  const sentBack = new Set()
  const tell = (sessionID, text, resume) => session.synthetic({ sessionID, text, resume })

  await session.hook("context", async ({ sessionID, system }) => {
    const text = await threads.briefing(sessionID)
    if (text) system.push({ type: "text", text })
  })
  await session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    ours.add(sessionID)
    sentBack.delete(sessionID)
    const text = await threads.prompt(sessionID, messageID, prompt.text)
    if (text) await tell(sessionID, text, false)
  })
  await tool.hook("execute.before", (call) =>
    threads.before(call.sessionID, call.messageID + call.id, call.tool, call.input),
  )
  await tool.hook("execute.after", async (call) => {
    if (call.status !== "completed") return
    const text = await threads.after(call.sessionID, call.messageID + call.id, call.tool, call.input)
    if (!text) return
    const { content = [] } = call.result
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content
    call.result = { ...call.result, content: [...parts, { type: "text", text }] }
  })
  await session.hook("experimental.idle", async ({ sessionID }) => {
    const reason = await threads.stop(sessionID, sentBack.has(sessionID))
    if (!reason) return
    sentBack.add(sessionID)
    await tell(sessionID, reason, true)
  })

  const ending = new AbortController()
  const listen = async () => {
    for await (const { type, data } of event.subscribe({ signal: ending.signal })) {
      if (!ours.has(data?.sessionID)) continue
      if (type === "session.compaction.ended") threads.start(data.sessionID, "compact")
      if (/^session\.execution\.(failed|interrupted)$/.test(type)) threads.stop(data.sessionID, true)
    }
  }
  listen().catch(() => {})
  return () => ending.abort()
}

export default { id: "gitthreads", server: version1, setup: version2 }
