"""What a guard's refusal holds, and files with and without an author in them."""

import io
import re
import zipfile

from PIL import Image

from .files import File


def code_in(refusal: str, guard: str) -> str:
    """Asserts that this guard, and no other, has refused."""
    found = re.findall(r"by (\w+) guard; unseen-\w+ allow (\w{6})", refusal)
    assert [name for name, _ in found] == [guard], refusal
    return str(found[0][1])


def pdf(**fields: str) -> File:
    out = io.BytesIO()
    Image.new("1", (9, 9)).save(out, "PDF", **fields)
    return File(out.getvalue(), "application/pdf", "paper.pdf")


def archive(name: str, members: dict[str, str]) -> File:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as whole:
        for path, text in members.items():
            whole.writestr(path, text)
    return File(out.getvalue(), name=name)


def docx(creator: str = "", *more_members: str) -> File:
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    members = {
        "[Content_Types].xml": f'<Types><Override PartName="/word/document.xml" '
        f'ContentType="{main}"/></Types>',
        "docProps/core.xml": '<cp:coreProperties xmlns:cp="urn:cp" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Notes</dc:title>'
        f"<dc:creator>{creator}</dc:creator></cp:coreProperties>",
    }
    return archive("notes.docx", members | dict.fromkeys(("word/document.xml", *more_members), ""))
