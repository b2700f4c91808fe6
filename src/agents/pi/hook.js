export default function (pi) {
  const notes = new Map();
  pi.on("tool_call", async ({ toolName, toolCallId, input }, { cwd, hasUI, ui, sessionManager }) => {
    if (![{tools}].includes(toolName)) return;
    const call = { cwd, session_id: sessionManager.getSessionId(), tool_name: toolName, tool_input: input, has_ui: hasUI };
    const { decision, reason } = await check(call);
    if (decision === "deny" || (decision === "ask" && !(await ui.confirm("Run it anyway?", reason)))) {
      return { block: true, reason };
    }
    if (reason && !decision) notes.set(toolCallId, reason);
  });
  pi.on("tool_result", ({ toolCallId, content }) => {
    const text = notes.get(toolCallId);
    if (notes.delete(toolCallId)) return { content: [...content, { type: "text", text }] };
  });
}
