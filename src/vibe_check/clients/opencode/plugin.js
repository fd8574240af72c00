// Written by `vibe-check install`, which replaces it. It passes OpenCode's events to Vibe Check's hook.
import { spawn } from "node:child_process"

const LINE = "HOOK_LINE"
const SHELL = process.platform === "win32" ? ["powershell", "-NoProfile", "-Command"] : ["sh", "-c"]
const TIMEOUT_MS = 90_000

/** Never rejects: a hook that cannot be started has no opinion. */
function runHook(payload) {
  return new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, windowsHide: true }
    const child = spawn(SHELL[0], [...SHELL.slice(1), LINE], options)
    const chunks = []
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {})
    child.on("error", () => resolve("{}"))
    child.on("close", () => resolve(Buffer.concat(chunks).toString()))
    child.stdin.end(JSON.stringify(payload))
  })
    .then(JSON.parse)
    .catch(() => ({ systemMessage: "Vibe Check did not answer. Run `vibe-check doctor`." }))
}

export const VibeCheck = async ({ client, directory }) => {
  const sessions = new Map()
  const running = new Set()
  const shown = new Set()

  /** A subagent is a session with a parent. */
  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const info = await client.session.get({ path: { id } }).catch(() => ({}))
      const parent = info.data?.parentID && (await sessionOf(info.data.parentID))
      if (!sessions.has(id)) sessions.set(id, { root: parent?.root ?? id, lastWords: "" })
    }
    return sessions.get(id)
  }

  async function send(name, input, output, more = {}) {
    const { root } = await sessionOf(input.sessionID)
    const payload = { hook_event_name: name, cwd: directory, root_session: root, input, output, ...more }
    const answer = await runHook(payload)
    if (answer.systemMessage && !shown.has(answer.systemMessage)) {
      shown.add(answer.systemMessage)
      const body = { message: answer.systemMessage, variant: "info", duration: 15_000 }
      client.tui.showToast({ body }).catch(() => {})
    }
    return answer
  }

  async function stop(sessionID) {
    const session = await sessionOf(sessionID)
    const more = { last_assistant_message: session.lastWords, stop_hook_active: session.isHeld }
    session.lastWords = ""
    if (!more.last_assistant_message) return
    const answer = await send("session.idle", { sessionID }, {}, more)
    session.isHeld = answer.decision === "block"
    if (!session.isHeld) return
    const parts = [{ type: "text", text: answer.reason, synthetic: true }]
    // Without these, the follow-up would leave plan mode and use the default model.
    const body = { parts, agent: session.agent, model: session.model }
    await client.session.promptAsync({ path: { id: sessionID }, body })
  }

  return {
    async "chat.message"(input, output) {
      const session = await sessionOf(input.sessionID)
      const { agent, model, id: messageID } = output.message
      if (!session.agent && session.root === input.sessionID) await send("session.started", input)
      Object.assign(session, { agent, model })
      shown.clear()
      const { additionalContext: text } = await send("chat.message", input, output)
      const last = output.parts.at(-1)
      if (!text || !last) return
      output.parts.push({ id: `${last.id}v`, sessionID: input.sessionID, messageID, type: "text", text, synthetic: true })
    },

    async "tool.execute.before"(input, output) {
      const session = await sessionOf(input.sessionID)
      session.lastWords = ""
      const answer = await send("tool.execute.before", input, output)
      if (answer.decision === "deny") throw new Error(answer.reason)
      running.add(input.callID)
    },

    async "tool.execute.after"(input, output) {
      running.delete(input.callID)
      if (input.tool === "task" && output?.metadata?.sessionId) await stop(output.metadata.sessionId)
      const { additionalContext: text } = await send("tool.execute.after", input, output)
      if (!text || !output) return
      if (Array.isArray(output.content)) output.content.push({ type: "text", text })
      else output.output += `\n\n${text}`
    },

    async "experimental.text.complete"(input, output) {
      const session = await sessionOf(input.sessionID)
      session.lastWords = output.text
    },

    async event({ event: { type, properties } }) {
      const { sessionID, part } = properties ?? {}
      const session = sessions.get(sessionID)
      if (part?.state?.status === "error" && running.delete(part.callID)) {
        const input = { sessionID: part.sessionID, callID: part.callID, tool: part.tool, args: part.state.input }
        await send("tool.execute.error", input, { error: part.state.error })
      } else if (type === "session.error" && session) {
        // What the agent said before an interruption is no report.
        session.lastWords = ""
      } else if (type === "session.idle" && session?.root === sessionID) {
        await stop(sessionID)
      }
    },

    async "experimental.session.compacting"(input) {
      await send("session.started", input)
    },
  }
}
