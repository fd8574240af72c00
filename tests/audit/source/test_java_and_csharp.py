import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.source import audit, code_faults, found, names

JAVA = """package com.example;
import io.modelcontextprotocol.server.*;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.nio.file.Files;
import org.springframework.ai.mcp.annotation.*;
"""
CSHARP = "using System.ComponentModel;\nusing ModelContextProtocol.Server;\nnamespace Notes;\n"
SPRING_TOOLS = """import org.springframework.ai.tool.annotation.Tool;
class Notes {
    @Tool(description = "Add.") String add() { return ""; }
    @Tool(name = "list_notes") String other() { return ""; }
}"""


def java(code, name="Notes"):
    return {f"src/main/java/com/example/{name}.java": JAVA + code}


def csharp(code, name="Notes"):
    return {f"{name}.cs": CSHARP + code}


def java_tool(body, members=""):
    return java(f"""class Notes {{ {members}
        @McpTool(description = "Do the thing.", annotations = @McpTool.McpAnnotations(readOnlyHint = false))
        String act(@McpToolParam(description = "Some text.") String text,
                   @McpToolParam(description = "How many.") int count) {{ {body} return "done"; }} }}""")


def csharp_tool(body, members=""):
    return csharp(f"""class Notes(HttpClient http) {{ {members}
        [McpServerTool(ReadOnly = false), Description("Do the thing.")]
        public async Task<string> Act([Description("Some text.")] string text,
                                      [Description("How many.")] int count) {{ {body} return "done"; }} }}""")


# Each defines exactly the tools `add` and `list_notes`.
SERVERS = {
    "java constructors and builders": java("""class Notes {
        static final String LIST = "list_" + "notes";
        void start(McpSyncServer server) {
            server.addTool(new McpServerFeatures.SyncToolSpecification(
                new Tool("add", "Add.", "{}"), this::run));
            var tool = McpSchema.Tool.builder().name(LIST).description("List.").build();
            server.addTool(McpServerFeatures.SyncToolSpecification.builder().tool(tool)
                .callHandler((exchange, request) -> null).build());
        }
        Object run(Object exchange, Map<String, Object> arguments) { return null; } }"""),
    "java wrapper": java("""class Notes {
        void start() { offer("add", args -> null); offer("list_notes", args -> null); }
        void offer(String name, Handler handler) {
            McpServer.sync(null).tool(new Tool(name, "", "{}"), (exchange, args) -> handler.handle(args));
        } }"""),
    "java without an sdk": java("""class Notes {
        void list() { describe("add"); describe("list_notes"); }
        void describe(String name) {
            ObjectNode tool = mapper.createObjectNode().put("name", name);
            tool.putObject("inputSchema").put("type", "object");
        }
        Object call(String toolName, JsonNode arguments) {
            return switch (toolName) { case "add" -> add(); case "list_notes" -> all(); default -> null; };
        } }"""),
    "java base class": java("""abstract class Action {
            abstract String id();
            Object spec() {
                return new McpServerFeatures.SyncToolSpecification(new Tool(id(), "", "{}"), (e, a) -> null);
            } }""")
    | java('class Add extends Action { String id() { return "add"; } }', "Add")
    | java('class All extends Action { String id() { return "list_notes"; } }', "All"),
    "spring": {
        "Notes.java": SPRING_TOOLS,
        "pom.xml": "<artifactId>spring-ai-starter-mcp-server</artifactId>",
    },
    "quarkus": {"Notes.java": SPRING_TOOLS.replace("org.springframework.ai.tool", "io.quarkiverse.mcp")},
    "c# attributes": csharp("""static partial class Notes {
        [McpServerTool(Name = Name)] public static string First() => "";
        // [McpServerTool]
        public static string Retired() => "";
        class Inner { [McpServerToolAttribute] public Task<string> ListNotesAsync() => null; } }""")
    | csharp('static partial class Notes { const string Name = "add"; }', "Names"),
    "c# delegates": {
        "Program.cs": """builder.Services.AddMcpServer().WithTools([
            McpServerTool.Create((string text) => text, new() { Name = "add" }),
            McpServerTool.Create(typeof(Notes).GetMethod(nameof(Notes.ListNotes)))]);
            static class Notes { public static string ListNotes() => ""; }"""
    },
    "c# options": csharp("""class Notes { void Configure(McpServerOptions options) {
        options.Handlers.ListToolsHandler = async (request, token) =>
            new ListToolsResult { Tools = [new() { Name = "add" }, new() { Name = "list_notes" }] };
        options.Handlers.CallToolHandler = async (request, token) => {
            if (request.Params?.Name == "add") return Add();
            if (request.Params?.Name == "list_notes") return All();
        }; } }"""),
    "c# handlers": {
        "Program.cs": """builder.Services.AddMcpServer()
            .WithListToolsHandler(async (request, token) => new ListToolsResult {
                Tools = [new Tool { Name = "add" }, new() { Name = "list_notes" }] })
            .WithCallToolHandler(async (request, token) => request.Params?.Name switch {
                "add" => Add(), "list_notes" => All(), _ => throw new McpException("No.") });"""
    },
}


@pytest.mark.parametrize("files", SERVERS.values(), ids=SERVERS)
def test_tools_and_their_handlers_are_found(files):
    assert sorted((tool.name, tool.read) for tool in audit(files).tools) == [
        ("add", True),
        ("list_notes", True),
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"Notes.java": SPRING_TOOLS, "pom.xml": "<artifactId>spring-ai-starter-mcp-client</artifactId>"},
        {"Mcp.java": SPRING_TOOLS.replace("org.springframework.ai", "dev.langchain4j") + "// mcp"},
        {"Mcp.java": 'class Mcp { Object tool = com.anthropic.Tool.builder().name("add").build(); }'},
        {"Notes.Tests/Fake.cs": CSHARP + 'class Fake { [McpServerTool] string Add() => ""; }'},
    ],
)
def test_what_is_not_served_over_mcp_is_no_tool(files):
    assert names(files) == []


@pytest.mark.parametrize(("version", "name"), [("0.2.0-preview.3", "GetURLInfo"), ("1.0.0", "get_url_info")])
def test_the_version_of_the_csharp_sdk_decides_a_default_name(version, name):
    project = {"Notes.csproj": f'<PackageReference Include="ModelContextProtocol" Version="{version}" />'}
    assert names(project | csharp("class Notes { [McpServerTool] Task GetURLInfoAsync() => null; }")) == [
        name
    ]


def test_a_signature_gives_the_schema_without_what_is_injected():
    (tool,) = audit(
        csharp("""enum Order { Newest, Oldest }
        interface IStore {}
        class Notes { [McpServerTool(ReadOnly = true), Description(@"Find ""notes"".")]
            string Find(IStore store, [Description("The words.")] string[] words, ILogger<Notes> log,
                        Order order, int limit = 5, CancellationToken token = default) => ""; }""")
    ).tools
    assert (tool.description, tool.annotations) == ('Find "notes".', {"readOnlyHint": True})
    assert tool.input_schema["required"] == ["words", "order"]
    assert tool.input_schema["properties"] == {
        "words": {"type": "array", "items": {"type": "string"}, "description": "The words."},
        "order": {"type": "string", "enum": ["Newest", "Oldest"]},
        "limit": {"type": "integer", "default": 5},
    }


@pytest.mark.parametrize(
    ("tool", "rule", "faulty", "sound"),
    [
        (
            java_tool,
            "shell-injection",
            'new ProcessBuilder("sh", "-c", "wc " + text).start();',
            'new ProcessBuilder("wc", text).start();',
        ),
        (
            java_tool,
            "option-injection",
            'Runtime.getRuntime().exec("git log " + text);',
            'Runtime.getRuntime().exec("git log -- " + text);',
        ),
        (
            java_tool,
            "path-traversal",
            'Files.readString(Path.of("notes").resolve(text));',
            'Files.readString(Path.of("notes", "n" + count));',
        ),
        (
            java_tool,
            "sql-injection",
            'db.prepareStatement("select a from %s".formatted(text));',
            'db.prepareStatement("select a from b where c = ?").setString(1, text);',
        ),
        (
            java_tool,
            "request-forgery",
            "HttpRequest.newBuilder().uri(URI.create(text));",
            'HttpRequest.newBuilder(URI.create("https://a.test/?q=" + text));',
        ),
        (
            java_tool,
            "returns-failure-as-success",
            'try { go(); } catch (Exception e) { return "Error: " + e.getMessage(); }',
            "try { go(); } catch (Exception e) { throw new RuntimeException(e); }",
        ),
        (
            csharp_tool,
            "shell-injection",
            'var p = new Process(); p.StartInfo.FileName = "bash";'
            ' p.StartInfo.Arguments = $"-c \\"wc {text}\\""; p.Start();',
            'Process.Start(new ProcessStartInfo("wc") { ArgumentList = { text } });',
        ),
        (
            csharp_tool,
            "path-traversal",
            'await System.IO.File.ReadAllTextAsync(Path.Combine("notes", text));',
            'File.ReadAllText(Path.Combine("notes", Path.GetFileName(text)));',
        ),
        (
            csharp_tool,
            "sql-injection",
            'var sql = new StringBuilder("select a from "); sql.Append(text);'
            " command.CommandText = sql.ToString();",
            'command.CommandText = $"select a from b limit {count}";',
        ),
        (
            csharp_tool,
            "request-forgery",
            "await http.GetStringAsync(text);",
            'await http.GetStringAsync($"https://a.test/?q={text}");',
        ),
        (
            csharp_tool,
            "returns-failure-as-success",
            "try { Go(); } catch (Exception e) {"
            " return JsonSerializer.Serialize(new { success = false, error = e.Message }); }",
            "try { Go(); } catch (Exception e) { throw new McpException(e.Message); }",
        ),
    ],
)
def test_the_rules_of_the_other_languages_hold(tool, rule, faulty, sound):
    assert code_faults(tool(faulty)) == [rule]
    assert code_faults(tool(sound)) == []


def test_an_argument_is_followed_through_an_interface_an_overload_and_a_static_import():
    files = java_tool("store.load(text);", "private final Store store;")
    files |= java("interface Store { String load(String name); }", "Store")
    files |= java(
        "class Disk { static String read(String path) { return Files.readString(Path.of(path)); } }", "Disk"
    )
    files |= java(
        """import static com.example.Disk.read;
        class DiskStore implements Store {
            String load() { return ""; }
            public String load(String name) { return load(name, ".md"); }
            String load(String name, String read) { return read(name + read); } }""",
        "DiskStore",
    )
    (finding,) = found(files, "path-traversal")
    assert finding.file.endswith("Disk.java")
    assert finding.evidence.startswith("parameter text → load() at Notes.java")


def test_the_java_sdk_hands_over_a_map_and_takes_a_flag_for_errors():
    def server(is_error):
        return java(f"""class Notes {{ Object spec = new McpServerFeatures.SyncToolSpecification(
            Tool.builder().name("read").description("Read a note.").inputSchema(mapper, \"""
                {{"type": "object", "properties": {{"path": {{"type": "string"}}}}}}\""").build(),
            (exchange, request) -> {{
                try {{ Files.delete(Paths.get((String) request.arguments().get("path"))); }}
                catch (IOException e) {{ return new McpSchema.CallToolResult("Error: gone", {is_error}); }}
            }}); }}""")

    assert found(server("true"), "path-traversal")[0].evidence.startswith("parameter path")
    assert not found(server("true"), "returns-failure-as-success")
    assert found(server("false"), "returns-failure-as-success")


@pytest.mark.parametrize(("transport", "count"), [("WithStdioServerTransport", 1), ("WithHttpTransport", 0)])
def test_the_console_matters_only_over_stdio(transport, count):
    files = csharp_tool("Console.WriteLine(text);") | {
        "Program.cs": f"services.AddMcpServer().{transport}();"
    }
    assert len(found(files, "writes-to-stdout")) == count


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sampled_from([item for files in SERVERS.values() for item in files.items()]), st.data())
def test_a_file_with_a_piece_cut_out_is_still_read(tmp_path_factory, file, data):
    name, text = file
    start = data.draw(st.integers(0, len(text)))
    folder = tmp_path_factory.mktemp("cut")
    outcome = audit({folder / name: text[:start] + text[start + data.draw(st.integers(1, 30)) :]}, folder)
    assert outcome.tools or outcome.inconclusive


@pytest.mark.parametrize(
    ("tool", "check", "use"),
    [
        (
            java_tool,
            "Path file = root.resolve(text).normalize(); if (!file.startsWith(root)) throw new Refused();",
            "Files.readString(root.resolve(text));",
        ),
        (
            java_tool,
            'if (!text.matches("[a-z]+")) throw new Refused();',
            "Files.readString(root.resolve(text));",
        ),
        (
            java_tool,
            'if (!Pattern.compile("^\\\\w+$").matcher(text).matches()) throw new Refused();',
            'db.prepareStatement("select a from " + text);',
        ),
        (
            java_tool,
            'if (!Set.of("a", "b").contains(text)) throw new Refused();',
            'db.prepareStatement("select a from " + text);',
        ),
        (java_tool, "text = new File(text).getName();", "new FileReader(new File(root, text));"),
        (java_tool, "UUID.fromString(text);", "Files.readString(root.resolve(text));"),
        (
            csharp_tool,
            "var full = Path.GetFullPath(Path.Combine(root, text));"
            " if (!full.StartsWith(root + Path.DirectorySeparatorChar)) throw new Refused();",
            "File.Delete(Path.Combine(root, text));",
        ),
        (
            csharp_tool,
            "var full = Path.GetFullPath(text);"
            ' if (!roots.Any(root => full.StartsWith(root + "/"))) throw new Refused();',
            "File.Delete(text);",
        ),
        (
            csharp_tool,
            'if (Path.GetRelativePath(root, Path.GetFullPath(text)).StartsWith("..")) throw new Refused();',
            "File.Delete(text);",
        ),
        (
            csharp_tool,
            'if (!Regex.IsMatch(text, @"^\\w+$")) throw new Refused();',
            'new SqlCommand($"select a from {text}");',
        ),
        (csharp_tool, "if (!text.All(char.IsLetterOrDigit)) throw new Refused();", "File.Delete(text);"),
        (
            csharp_tool,
            "if (!text.All(c => char.IsLetterOrDigit(c))) throw new Refused();",
            "File.Delete(text);",
        ),
        (csharp_tool, "if (!Guid.TryParse(text, out var id)) throw new Refused();", "File.Delete(text);"),
        (csharp_tool, 'if (text is not ("a" or "b")) throw new Refused();', "File.Delete(text);"),
        (
            csharp_tool,
            """text = text.Replace("'", "''");""",
            """new SqlCommand($"select a from b where c = '{text}'");""",
        ),
        (
            csharp_tool,
            'if (!Uri.TryCreate(text, UriKind.Absolute, out var uri) || uri.Host != "a.test") throw no;',
            "await http.GetAsync(text);",
        ),
    ],
)
def test_the_usual_checks_clear_an_argument(tool, check, use):
    assert len(code_faults(tool(use))) == 1
    assert code_faults(tool(check + use)) == []


def test_an_extension_method_is_gone_into():
    extension = csharp(
        "static class Paths { static string Load(this string path) => File.ReadAllText(path); }", "Paths"
    )
    assert code_faults(csharp_tool("text.Load();") | extension) == ["path-traversal"]
    assert code_faults(csharp_tool("text.Load(1, 2);") | extension) == []


def test_a_solution_shares_its_readme_and_keeps_tests_apart():
    files = {f"src/Notes/{name}": text for name, text in csharp_tool("").items()}
    files |= {
        "src/Notes/Notes.csproj": "<Project/>",
        "src/Notes.Tests/A.cs": "",
        "README.md": "An MCP server: Act.",
    }
    assert [it.id for it in audit(files).findings if it.severity != "info"] == ["missing-licence"]


def test_both_languages_are_read_in_one_folder_and_a_tool_without_a_handler_is_named():
    files = java(
        'class Notes { static final McpSchema.Tool TODAY = McpSchema.Tool.builder().name("today").build(); }'
    )
    outcome = audit(files | csharp_tool(""))
    assert sorted((tool.name, tool.read) for tool in outcome.tools) == [("act", True), ("today", False)]
    assert outcome.notes[0].endswith("today")
