"""A page of links, such as exported bookmarks, as a list of tabs."""

from pullbook.read.html.document import parse, text_of


def listed_links(html: str) -> str:
    """Give each link's words and its address, each on a line."""
    return "".join(
        f"{text_of(link)}\n{link.attributes['href']}\n" for link in parse(html).tree.css("a[href]")
    )
