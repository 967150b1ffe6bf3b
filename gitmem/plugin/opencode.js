// gitmem's hooks for OpenCode. It passes each event to `git mem hook`, in Claude Code's words.
import { execFile } from "node:child_process"
import { delimiter } from "node:path"

const FOLDER = "" // where git-mem is, since a desktop app has a short PATH
const TIMEOUT_MS = 20_000

export const Gitmem = async ({ directory }) => {
  const env = { ...process.env, PATH: [process.env.PATH, FOLDER].filter(Boolean).join(delimiter) }
  const started = new Set()

  // OpenCode takes any exception for a refusal, so every failure counts as an empty reply.
  const ask = (name, session, fields) =>
    new Promise((resolve) => {
      const event = { client: "opencode", hook_event_name: name, session_id: session, cwd: directory, ...fields }
      const options = { cwd: directory, env, timeout: TIMEOUT_MS, windowsHide: true }
      const hook = execFile("git", ["mem", "hook"], options, (_, stdout) => resolve(stdout))
      hook.stdin.on("error", () => {}).end(JSON.stringify(event))
    })
      .then((stdout) => JSON.parse(stdout).hookSpecificOutput ?? {})
      .catch(() => ({}))

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n")
      const replies = started.has(sessionID) ? [] : [await ask("SessionStart", sessionID, { source: "resume" })]
      started.add(sessionID)
      replies.push(await ask("UserPromptSubmit", sessionID, { prompt }))
      const text = replies.flatMap((reply) => reply.additionalContext ?? []).join("\n\n")
      // Parts are sorted by id.
      const id = `${parts.at(-1)?.id ?? "prt_"}gitmem`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (tool !== "bash") return
      const reply = await ask("PreToolUse", sessionID, { tool_name: tool, tool_input: args })
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return
      const name = result.metadata?.exit ? "PostToolUseFailure" : "PostToolUse"
      const reply = await ask(name, sessionID, { tool_name: tool, tool_input: args, tool_response: result.output })
      if (reply.additionalContext) result.output += `\n\n${reply.additionalContext}`
    },
    event: async ({ event }) => {
      if (event.type === "session.compacted") await ask("PreCompact", event.properties.sessionID)
    },
  }
}
