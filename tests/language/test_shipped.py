import re

import pytest
from pydantic import ValidationError

from recvet.language import shipped
from recvet.language.pack import Pack, pack_tables


def test_every_cue_that_is_taken_on_trust_compiles():
    assert len(shipped.tested_cues()) > 500
    for cue in shipped.tested_cues():
        re.compile(f"(?:{cue})")


def test_a_cue_of_the_users_own_is_still_compiled():
    with pytest.raises(ValidationError, match="no regular expression"):
        Pack.model_validate(pack_tables("en", {"identity": {"openers": ["("]}}))
