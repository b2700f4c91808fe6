// Stops a call that would lose a running session's work.
import { execFile } from "node:child_process";

const [program, ...words] = "{command}".split(" ");

// Gives squadrant's decision and reason. If squadrant fails or is missing, the call goes ahead.
function check(call) {
  return new Promise((resolve) => {
    const child = execFile(program, words, { timeout: 15000 }, (_, reply) => resolve(reply));
    child.stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name: "PreToolUse", ...call }));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}
