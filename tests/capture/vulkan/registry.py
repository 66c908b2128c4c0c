"""registry.py VK_XML: prints, as JSON, what Khronos' registry says that the layer must know."""

import json
import re
import sys
from xml.etree import ElementTree

# The registry counts these as actions too. They order work, mark it or measure it.
NO_WORK = re.compile(
    r"Query|Timestamp|Marker|Checkpoint|Label|Properties|Gpa|Instrumentation|ConditionalRendering"
    r"|VideoCoding|ExecuteCommands|Begin(RenderPass|Rendering)|Barrier|Event"
)
WIDE_TYPES = {"VkDeviceSize", "VkDeviceAddress", "uint64_t"}


def main() -> None:
    registry = ElementTree.parse(sys.argv[1]).getroot()
    handles = {
        each.findtext("name")
        for each in registry.iterfind("types/type[@category='handle']")
    }
    definitions = {
        each.findtext("proto/name"): each for each in registry.iterfind("commands/*")
    }
    aliases = {
        each.get("name"): each.get("alias") for each in registry.iterfind("commands/*")
    }
    parts = [
        part
        for part in [
            *registry.iterfind("feature"),
            *registry.iterfind("extensions/extension"),
        ]
        if "vulkan" in (part.get("api") or part.get("supported") or "").split(",")
    ]

    def width(parameter: ElementTree.Element) -> str:
        is_pointer = "*" in "".join(parameter.itertext())
        return (
            "W"
            if is_pointer or parameter.findtext("type") in handles | WIDE_TYPES
            else "w"
        )

    work = {}
    pass_ends = []
    for name in sorted(
        {each.get("name", "") for part in parts for each in part.iter("command")}
    ):
        command = definitions[aliases.get(name) or name]
        acts = re.search("action|indirection", command.get("tasks", ""))
        if name.startswith("vkCmdEndRender"):
            pass_ends.append(name)
        elif (
            acts and command.get("renderpass") != "inside" and not NO_WORK.search(name)
        ):
            work[name] = "".join(width(each) for each in command.findall("param")[1:])

    numbers = {
        value.get("name"): 10**9
        + (int(value.get("extnumber") or part.get("number") or 0) - 1) * 1000
        + int(value.get("offset", 0))
        for part in parts
        for value in part.iterfind(".//enum[@offset]")
    }
    submit_structures = {
        each.get("name"): numbers[each.findall("member")[0].get("values")]
        for each in registry.iterfind("types/type[@structextends]")
        if re.search(r"\bVkSubmitInfo2?\b", each.get("structextends", ""))
    }
    json.dump(
        {"work": work, "pass_ends": pass_ends, "submit_structures": submit_structures},
        sys.stdout,
    )


if __name__ == "__main__":
    main()
