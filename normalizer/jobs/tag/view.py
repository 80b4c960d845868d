"""The summary of `tag`."""

from normalizer.jobs.tag.job import TaggingResult
from normalizer.views.page import Block, Line, Table, count, counted, faint


def tagging_page(result: TaggingResult) -> list[Block]:
    """The entities by label, and what was written."""
    blocks: list[Block] = []
    if result.by_label:
        rows = [[label, count(entities)] for label, entities in result.by_label.items()]
        blocks.append(Table("", ["Label", "Entities"], rows))

    lines: list[Line] = []
    choices = f"Task {result.task}, method {result.method}"
    if result.folds:
        choices += f" in {result.folds} folds"
    if result.written:
        entities = counted(sum(result.by_label.values()), "entity")
        documents = counted(result.tagged_documents, "document")
        files = counted(len(result.written), "file")
        changed = f"The rules changed {result.changed_entities:,} of the tagger's spans."
        lines.append([f"Marked {entities} in {documents}, and wrote {files}. {changed}"])
        choices += f", read as {result.format}, rules {result.rule_set}"
    if result.model:
        lines.append([f"Saved the model as {result.model}."])
    return [*blocks, [*lines, faint(f"{choices}.")]]
