"""What the recommenders that read item text say, and ask their LLM."""

from recvet.language.table import PackTable


class ProfilingWording(PackTable):
    pass
