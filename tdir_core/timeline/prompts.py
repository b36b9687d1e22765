"""The sentences that ask an encoder about a year."""

from tdir_core.errors import TdirError

YEAR = "{year}"

# Table 2 of the paper. They ask when an object first appeared, not when a picture was taken.
PAPER_PROMPTS = {
    "P1": "{year}",
    "P2": "Year {year}",
    "P3": "Was released in the year {year}",
    "P4": "Was invented in the year {year}",
    "P5": "Was first introduced in the year {year}",
    "P6": "Was created in the year {year}",
    "P7": "Was built in the year {year}",
    "P8": "First appeared in the year {year}",
    "P9": "Emerged in the year {year}",
}
DEFAULT_PROMPT = "a photograph taken in {year}"


def read_prompt(text: str) -> str:
    """The prompt that `text` names ("P7") or spells out, with `{year}` where the year goes."""
    prompt = PAPER_PROMPTS.get(text.strip().upper(), text.strip())
    prompt = prompt.replace("{}", YEAR).replace("[year]", YEAR)
    if YEAR not in prompt:
        raise TdirError(
            f"The prompt {text!r} has no place for the year. "
            f"Write {YEAR} where it goes, or name one of P1 to P9."
        )
    return prompt


def fill_prompt(prompt: str, year: int) -> str:
    # Not str.format: any other braces are the user's own text.
    return prompt.replace(YEAR, str(year))
