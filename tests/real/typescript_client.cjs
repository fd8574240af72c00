// Calls every tool through an official TypeScript client, and prints what came back as JSON.
// Usage: node typescript_client.cjs 1.x|2.x-legacy|2.x-modern URL_OR_EXECUTABLE
const [generation, target] = process.argv.slice(2);

function load() {
  if (generation === "1.x") {
    const modules = ["index", "stdio", "streamableHttp"];
    return Object.assign({}, ...modules.map((name) => require(`@modelcontextprotocol/sdk/client/${name}.js`)));
  }
  return { ...require("@modelcontextprotocol/client"), ...require("@modelcontextprotocol/client/stdio") };
}

async function main() {
  const { Client, StdioClientTransport, StreamableHTTPClientTransport } = load();
  const options = generation === "2.x-modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(
    target.startsWith("http")
      ? new StreamableHTTPClientTransport(new URL(target))
      : new StdioClientTransport({ command: target, args: ["start", "--stdio"], env: process.env }),
  );
  const call = (name, given) => client.callTool({ name, arguments: { sessionId: "s", ...given } });
  const seen = {
    revision: client.getNegotiatedProtocolVersion?.() ?? null,
    instructions: client.getInstructions(),
    // Listing also makes the client check each result against its output schema.
    tools: (await client.listTools()).tools.map((tool) => tool.name),
    reset: await call("reset_constitution", {}),
    updated: await call("update_constitution", { rule: "Never force-push" }),
    rules: await call("check_constitution", {}),
    learned: await call("vibe_learn", { mistake: "Cut short 😀".slice(0, -1), solution: "Fix", category: "Other" }),
    checked: await call("vibe_check", { goal: "Fix the login", plan: "Run `git push --force`." }),
    refused: await call("vibe_check", { goal: "Fix the login" }),
  };
  await client.close();
  console.log(JSON.stringify(seen));
}

main();
