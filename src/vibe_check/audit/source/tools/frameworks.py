"""What a project's dependencies decide about its tools: whether they are served, and under which names."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vibe_check.audit.source.projects import Project, Projects
from vibe_check.audit.source.syntax import SourceFile
from vibe_check.audit.source.tools.model import Definition

_SPRING_SERVER = re.compile(r"spring-ai-(?:starter-)?mcp-server|spring[.-]ai[.-]starter[.-]mcp[.-]server")
_SERVES_CALLBACKS = re.compile(rb"McpToolUtils\.to|McpServer\.a?sync")
_NAMES_CSHARP_SDK = re.compile(r'"ModelContextProtocol[\w.]*"\s+Version=')
_EARLY_CSHARP_SDK = re.compile(r'"ModelContextProtocol[\w.]*"\s+Version="0\.(?:[12]\.|3\.0-preview\.1")')


def as_served(
    definitions: Sequence[Definition], project: Project, sources: Sequence[SourceFile], projects: Projects
) -> Sequence[Definition]:
    if not any(found.may_be_local or found.name_as_written for found in definitions):
        return definitions
    manifests = "\n".join(text for each in projects.related(project) for text in each.manifests.values())
    is_server = _SPRING_SERVER.search(manifests) or any(_SERVES_CALLBACKS.search(it.data) for it in sources)
    own = "\n".join(project.manifests.values())
    keeps_names = _EARLY_CSHARP_SDK.search(own if _NAMES_CSHARP_SDK.search(own) else manifests)
    return [
        replace(found, name=found.name_as_written) if keeps_names and found.name_as_written else found
        for found in definitions
        if is_server or not found.may_be_local
    ]
