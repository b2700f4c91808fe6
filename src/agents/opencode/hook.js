const TOOLS = /^({tools})$/;

// Gives what the model should be told, if the call may go ahead.
async function guard(cwd, { tool, sessionID }, input) {
  if (!TOOLS.test(tool)) return;
  const { decision, reason } = await check({ cwd, session_id: sessionID, tool_name: tool, tool_input: input });
  if (decision) throw new Error(reason);
  return reason;
}

export default {
  id: "squadrant",
  // opencode 1 and Kilo call this.
  async server({ directory }) {
    const notes = new Map();
    return {
      async "tool.execute.before"(call, { args }) {
        const note = await guard(directory, call, args);
        if (note) notes.set(call.callID, note);
      },
      async "tool.execute.after"({ callID }, result) {
        if (notes.has(callID)) result.output += `\n\n${notes.get(callID)}`;
        notes.delete(callID);
      },
    };
  },
  // OpenCode 2 calls this.
  async setup({ tool, location }) {
    await tool?.hook("execute.before", async (call) => void (await guard(location.directory, call, call.input)));
  },
};
