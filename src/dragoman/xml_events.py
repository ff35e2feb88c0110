"""Reading a large XML file an element at a time, with no entity expanded and nothing fetched."""

from typing import Any

from lxml import etree

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def xml_events(stream: Any, **wanted: Any) -> Any:
    """lxml's `iterparse`. `wanted` is its `events` or its `tag`."""
    return etree.iterparse(
        stream,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        **wanted,
    )
