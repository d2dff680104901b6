"""A long text in pieces that no CLI shortens, and which of them have been read."""

from ait.errors import AitError

PAGE_CHARACTERS = 24_000
PAGE_LINES = 1500


class Pages:
    def __init__(self, text: str) -> None:
        self._pages: list[str] = []
        start = 0
        while start < len(text) or not self._pages:
            page = text[start : start + PAGE_CHARACTERS]
            if start + len(page) < len(text) or page.count("\n") > PAGE_LINES:
                lines = page.split("\n", PAGE_LINES)[:-1]
                page = "\n".join(lines) + "\n" if lines else page
            self._pages.append(page)
            start += len(page)
        self.unread = set(range(1, len(self._pages) + 1))

    def read(self, number: int) -> str:
        last = len(self._pages)
        if not 1 <= number <= last:
            raise AitError(f"There is no page {number}. The pages go from 1 to {last}.")
        self.unread.discard(number)
        more = f"\n[Page {number} of {last}. Call again with page={number + 1} for more.]"
        return self._pages[number - 1] + (more if number < last else "")
