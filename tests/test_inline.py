"""XML, tagged text, STM and TRS: the lexer, moving markers, details, and schemas."""

import gzip
import io
import os
import pickle
import random
import re
import shutil
import tarfile
import threading
import zipfile
from concurrent.futures import ProcessPoolExecutor
from xml.parsers import expat

import pytest
from conftest import xml
from lxml import etree

import normalizer
from normalizer.formats.format import Reading
from normalizer.formats.inline import dtd, libxml, stm, tag_details, tagged, trs
from normalizer.formats.inline import xml as xml_format
from normalizer.formats.inline.lexer import CLOSE, EMPTY, OPEN, lex
from normalizer.formats.inline.schema_files import open_schema
from normalizer.model import thresholds
from normalizer.model.details import Attribute
from normalizer.model.source import File, Source


def source_of(*contents):
    files = [File(f"{number}.xml", str(number)) for number in range(len(contents))]
    return Source.of(files, [content.encode() for content in contents])


def read(module, *contents, task="generic"):
    return module.FORMAT.read(source_of(*contents), Reading(normalizer.load_task(task)))


def mentions(corpus):
    return list(zip(corpus.mentions(corpus.spans), corpus.spans.names(), strict=True))


@pytest.fixture(params=["whole", "in blocks"])
def any_block_size(request, monkeypatch):
    if request.param == "in blocks":
        monkeypatch.setattr(thresholds, "LEXED_BYTES_AT_ONCE", 24)
        monkeypatch.setattr(thresholds, "PARTS_THAT_PAY", 8)


# The lexer

NAMES = ["a", "b", "loc", "é", "n:pers", "a.long-name_of_more_than_thirty_bytes"]
ATTRIBUTES = ["", "", " ", ' k="1"', " k='>'", ' k="a>b" m=\'"/>\'', '\r\n k = "é&amp;"']
TEXTS = ["x", "Ōe ", "\n", "\r\n", " > ", "'", '"', "/", "&amp;", "&#233;", "&#x1F600;", "&firm;"]
OPAQUE = ["<!-- <a> & -->", "<?pi <b> ?>", "<![CDATA[<a>&amp;\r\n]]>", "<![CDATA[]]>"]
PROLOG = '<?xml version="1.0"?>\n<!DOCTYPE p [<!ENTITY firm "A>B"><!-- ]> <a> -->]>\n'


def random_content(chance, depth=0):
    parts = []
    for _ in range(chance.randint(0, 6)):
        luck = chance.random()
        name = chance.choice(NAMES)
        attributes = chance.choice(ATTRIBUTES)
        if luck < 0.5 or depth == 4:
            parts.append(chance.choice(TEXTS))
        elif luck < 0.6:
            parts.append(chance.choice(OPAQUE))
        elif luck < 0.7:
            parts.append(f"<{name}{attributes}/>")
        else:
            content = "t" + random_content(chance, depth + 1)
            parts.append(f"<{name}{attributes}>{content}</{name}{chance.choice(['', ' '])}>")
    return "".join(parts)


def random_document(chance):
    return f'{PROLOG}<p xmlns:n="urn:n">t{random_content(chance)}</p>\n<!-- <a> -->'


class ExpatView:
    """A document's tags, text and inner elements, as expat sees them."""

    def __init__(self, document):
        self.tags = []
        self.text = ""
        self.spans = []
        self._open = []
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._characters
        self._parser.Parse(document.encode(), True)

    def _start(self, name, _):
        self._open.append(len(self.text))
        self.tags.append((self._parser.CurrentByteIndex, OPEN, name))

    def _characters(self, text):
        self.text += text

    def _end(self, name):
        start = self._open.pop()
        if start == len(self.text):  # every other element here has text
            offset, _, _ = self.tags.pop()
            self.tags.append((offset, EMPTY, name))
            return
        self.tags.append((self._parser.CurrentByteIndex, CLOSE, name))
        if name not in ("p", "b"):
            self.spans.append((start, len(self.text), name.removeprefix("n:")))


@pytest.mark.parametrize("seed", range(12))
def test_tags_text_and_spans_are_those_that_expat_finds(any_block_size, seed):
    chance = random.Random(seed)
    documents = [random_document(chance) for _ in range(4)]
    views = [ExpatView(document) for document in documents]
    source = source_of(*documents)

    tags, _, strays = lex(source)
    expected = [
        (file_start + offset, kind, name)
        for file_start, view in zip(source.starts.tolist(), views, strict=True)
        for offset, kind, name in view.tags
    ]
    rows = range(len(tags))
    assert [(tags.start[row], tags.kind[row], tags.name_of(row)) for row in rows] == expected
    assert not len(strays)

    corpus = read(xml_format, *documents)
    assert not corpus.faults
    for document, view in zip(corpus.documents(), views, strict=True):
        assert document.text == view.text
        assert sorted(map(tuple, document.spans)) == sorted(view.spans)


@pytest.mark.parametrize("seed", range(6))
def test_broken_tags_are_told_as_a_plain_pattern_tells_them(any_block_size, seed):
    chance = random.Random(seed)
    pieces = ["<", ">", "</", "/>", "<a", "<é", "a", "1", " ", "\n", "=", "<b>", "</b>"]
    contents = ["".join(chance.choices(pieces, k=chance.randint(0, 40))) for _ in range(20)]
    source = source_of(*contents)
    plain_tag = re.compile(rb"</?[a-z\x80-\xff][a-z1\x80-\xff]*(?:[ \n/][^<>]*)?>")
    expected = [
        tag.span()
        for extent in source.extents()
        for tag in plain_tag.finditer(source.data, *extent)
    ]
    angles = {angle.start() for angle in re.finditer(b"<", source.data)}

    tags, _, strays = lex(source)
    assert [tags.extent(row) for row in range(len(tags))] == expected
    assert set(strays.tolist()) == angles - {start for start, _ in expected}


def test_only_the_file_with_crossed_tags_has_faults():
    corpus = read(tagged, "<x>1</x>", "<x>2<y>3</x>4</y>", "<y>5</y>")
    faults = [(fault.code, corpus.source.data[fault.start : fault.end]) for fault in corpus.faults]
    assert faults == [("unclosed-element", b"<y>"), ("stray-end-tag", b"</y>")]
    assert mentions(corpus) == [("1", "x"), ("23", "x"), ("5", "y")]


def test_each_file_has_its_own_entities():
    template = '<!DOCTYPE p [<!ENTITY e "{}">]><p><x>&e;</x></p>'
    corpus = read(xml_format, template.format("one"), template.format("two"))
    assert mentions(corpus) == [("one", "x"), ("two", "x")]


def test_an_inner_namespace_overrides_an_outer_one():
    content = (
        '<p xmlns="http://www.tei-c.org/ns/1.0"><bibl type="book">in</bibl>'
        '<s xmlns="urn:other"><bibl type="book">out</bibl></s><bibl type="patent">in</bibl></p>'
    )
    corpus = read(xml_format, content, task="patent-grobid")
    assert mentions(corpus) == [("in", "nplcit"), ("in", "patcit")]


def test_a_namespace_on_nothing_but_an_unclosed_tag_is_no_obstacle():
    corpus = read(xml_format, '<bibl xmlns="urn:x">', task="patent-grobid")
    assert [fault.code for fault in corpus.faults] == ["unclosed-element"]


def test_an_unknown_element_around_a_paragraph_is_no_entity():
    corpus = read(xml_format, "<r><box><p>a <x>b</x></p></box></r>")
    assert mentions(corpus) == [("b", "x")]


def test_in_tagged_text_structure_need_not_nest():
    corpus = read(tagged, "<p><s>a <x>b</s><s>c</x></s>")
    assert not corpus.faults
    assert mentions(corpus) == [("b\nc", "x")]


def test_a_lone_event_marks_the_word_beside_it():
    event = '<Event type="entities" desc="{}" extent="{}"/>'
    turn = f"à Lyon {event.format('loc', 'previous')} et {event.format('pers', 'next')} Zoé ici"
    corpus = read(trs, xml(f"<Turn>{turn}</Turn>", "Trans"))
    assert mentions(corpus) == [("Lyon", "loc"), ("Zoé", "pers")]


def test_nested_brackets_are_read_outermost_first_and_without_noise():
    corpus = read(stm, "s 1 a 0 1 <o> [org banque [bruit de fond] de [loc Lyon ] ] [rire]\n")
    assert mentions(corpus) == [("banque  de Lyon", "org"), ("Lyon", "loc")]


# Moving and relabelling markers


@pytest.fixture
def rule(write):
    """The options for a rule set of one rule, given by its keys."""

    def rule(**keys):
        lines = ["version = 1", "[[rule]]", 'id = "r"', 'why = "A test."']
        lines += [f"{key} = {value!r}" for key, value in keys.items()]
        lines.append('examples = [{ before = "<z>z</z>" }]')
        return "--rules", write("rules.toml", "\n".join(lines))

    return rule


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('<ENAMEX id="misc" TYPE="misc">x</ENAMEX>', '<ENAMEX id="misc" TYPE="new">x</ENAMEX>'),
        ("<entity type='misc' n='1'>x</entity>", "<entity type='new' n='1'>x</entity>"),
        ('<misc type="misc">x</misc >', '<new type="misc">x</new >'),
    ],
)
@pytest.mark.parametrize("name", ["a.xml", "a.txt"])
def test_relabelling_changes_what_gives_the_label(normalized, rule, name, before, after):
    wrap = xml if name == "a.xml" else str
    options = rule(action="relabel", labels=["misc"], to="new")
    assert normalized(name, wrap(before), *options) == wrap(after)


def test_relabelling_writes_the_value_that_the_task_maps(normalized, rule):
    template = xml('<p>See <ref type="{}">Ito</ref>.</p>', "patent-document")
    options = rule(action="relabel", labels=["patcit"], to="nplcit")
    assert normalized("a.xml", template.format("patent"), *options) == template.format("npl")


@pytest.mark.parametrize(
    ("action", "edge", "free", "moved", "fenced"),
    [
        ("extend", "start", "a--<x>b</x>", "a<x>--b</x>", "a-{}-<x>b</x>"),
        ("extend", "end", "<x>b</x>--a", "<x>b--</x>a", "<x>b</x>-{}-a"),
        ("trim", "start", "<x>--b</x>", "--<x>b</x>", "<x>-{}-b</x>"),
        ("trim", "end", "<x>b--</x>", "<x>b</x>--", "<x>b-{}-</x>"),
    ],
)
@pytest.mark.parametrize("markup", ["<img/>", "<!-- c -->"])
def test_no_boundary_crosses_markup(
    annonorm, write, rule, action, edge, free, moved, fenced, markup
):
    fenced = fenced.format(markup)
    path = write("a.xml", xml(f"<s>{free}</s> <s>{fenced}</s>"))
    options = rule(action=action, edge=edge, pattern="--")
    outcome = annonorm("normalize", path, "--in-place", "--labels", "x", *options)
    assert path.read_text() == xml(f"<s>{moved}</s> <s>{fenced}</s>")
    assert "change-blocked" in outcome.out


def test_a_boundary_stops_short_of_markup_at_its_new_place(normalized):
    before = xml("<b>a</b>(<x>b) c</x> <x>d (e</x>)<i>f</i>")
    after = xml("<b>a</b><x>(b) c</x> <x>d (e)</x><i>f</i>")
    assert normalized("a.xml", before, "--rules", "brackets", "--labels", "x") == after


def test_a_wrapper_moves_with_its_entity(normalized):
    template = xml("<p>See {} now</p>", "ep-patent-document")
    before = template.format('<nplcit id="n1"><text>Ito (1976</text></nplcit>)')
    after = template.format('<nplcit id="n1"><text>Ito (1976)</text></nplcit>')
    assert normalized("a.xml", before) == after


def test_an_entity_with_fields_for_children_stays(annonorm, write):
    content = xml("<p><nplcit><book>Ito</book> (1976</nplcit>)</p>", "ep-patent-document")
    path = write("a.xml", content)
    annonorm("normalize", path, "--in-place")
    assert path.read_text() == content


def test_a_reference_in_tagged_text_stays_in_one_piece(annonorm, write, rule):
    path = write("a.txt", "<x>caf&eacute;</x> <x>tea;</x>")
    annonorm("normalize", path, "--in-place", *rule(action="trim", edge="end", pattern=";"))
    assert path.read_text() == "<x>caf&eacute;</x> <x>tea</x>;"


def test_a_file_that_was_invalid_already_may_change(normalized):
    doctype = "<!DOCTYPE p [<!ELEMENT p EMPTY>]>"
    assert normalized("a.xml", f"{doctype}<p><org>a,</org></p>") == f"{doctype}<p><org>a</org>,</p>"


def test_padding_goes_where_it_would_part_a_word_from_its_comma(normalized):
    assert normalized("a.txt", "à <loc> Paris, </loc> hier") == "à <loc>Paris</loc>, hier"


def test_merged_tags_go_outside_an_element_that_they_half_hold(annonorm, write, tmp_path):
    first = write("first.xml", xml("<b>a</b> b, c <i>d</i>"))
    second = write("second.xml", xml("<x>a b</x>, <y>c d</y>"))
    annonorm("combine", first, second, "--method", "union", "-o", tmp_path / "out.xml")
    assert (tmp_path / "out.xml").read_text() == xml("<x><b>a</b> b</x>, <y>c <i>d</i></y>")


# Details

WITH_ATTRIBUTES = (
    '<ENAMEX TYPE="loc" Ref="a&amp;b" n=\'1\'>Oslo</ENAMEX> <b class="c">and</b> '
    '<pers xmlns:k="urn:k">Ana</pers> <pers n="2">Eva</pers>'
)


@pytest.mark.parametrize("module", [xml_format, tagged])
def test_attributes_travel_with_their_spans(module):
    spans = read(module, f"<p>{WITH_ATTRIBUTES}</p>").spans
    derived = pickle.loads(pickle.dumps(spans.renamed(str.upper)[::-1]))
    assert [details.attributes for details in derived.each_details()] == [
        (Attribute("attribute", "n", "2"),),
        (),
        (Attribute("attribute", "Ref", "a&b"), Attribute("attribute", "n", "1")),
    ]


def test_convert_counts_each_attribute_once(write, tmp_path):
    path = write("a.xml", xml(WITH_ATTRIBUTES))
    result = normalizer.convert(path, to="conll", output=tmp_path / "out", allow_loss=True)
    assert result.losses == {"attribute": 3}


def test_scoring_parses_no_attributes(annonorm, write, monkeypatch):
    monkeypatch.delattr(tag_details, "ATTRIBUTE")
    path = write("a.xml", xml(WITH_ATTRIBUTES))
    assert annonorm("score", path, path).status == 0


# Schemas

XSD = '<schema xmlns="http://www.w3.org/2001/XMLSchema">{}</schema>'
RNG = '<grammar xmlns="http://relaxng.org/ns/structure/1.0">{}</grammar>'
# Each allows a `d` of `p` elements: as a frame, the way to include a module, and its content.
SCHEMAS = {
    ".dtd": ("{}", '<!ENTITY % {0} SYSTEM "{1}">%{0};', "<!ELEMENT d (p*)><!ELEMENT p (#PCDATA)>"),
    ".xsd": (
        XSD,
        '<include id="{0}" schemaLocation="{1}"/>',
        '<element name="d"><complexType><sequence><element name="p" maxOccurs="9"/></sequence>'
        "</complexType></element>",
    ),
    ".rng": (
        RNG,
        '<include href="{1}"/>',
        '<start><element name="d"><oneOrMore><element name="p"><text/></element></oneOrMore>'
        "</element></start>",
    ),
}


def whole_schema(suffix):
    frame, _, content = SCHEMAS[suffix]
    return frame.format(content)


def including(suffix, address, name="m"):
    frame, include, _ = SCHEMAS[suffix]
    return frame.format(include.format(name, address))


def modular_schema(suffix):
    """The files of a schema whose module, in another folder, includes one more."""
    return {
        f"s{suffix}": including(suffix, "parts/first.mod"),
        "parts/first.mod": including(suffix, "second.inc", name="n"),
        "parts/second.inc": whole_schema(suffix),
    }


def archive_of(files, suffix):
    packed = io.BytesIO()
    if suffix == ".zip":
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in files.items():
                archive.writestr(f"wrapping/{name}", content)
    else:
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content.encode()))
    return packed.getvalue()


@pytest.fixture
def applies(write):
    """Whether a schema passes a good document and objects to a bad one."""

    def applies(schema, suffix, **options):
        doctype = f'<!DOCTYPE d SYSTEM "elsewhere/s{suffix}">'
        good = write("good.xml", f"{doctype}<d><p>x</p></d>")
        bad = write("bad.xml", f"{doctype}<d><p>x</p><s>y</s></d>")
        options |= {"schema": schema, "ignore": ["no-entities"]}
        findings = normalizer.validate(good, bad, **options).findings
        return {(own.place.path, own.code) for own in findings} == {(str(bad), "schema-violation")}

    return applies


@pytest.mark.parametrize("suffix", SCHEMAS)
@pytest.mark.parametrize("given", ["file", "compressed file", "folder", ".zip", ".tar.gz"])
def test_a_schema_with_modules_is_read_from_anywhere(write, applies, suffix, given):
    files = modular_schema(suffix)
    if given.startswith("."):
        schema = write(f"schemas{given}", archive_of(files, given))
    else:
        paths = {name: write(f"my schémas/{name}", content) for name, content in files.items()}
        schema = paths[f"s{suffix}"]
    if given == "folder":
        schema = schema.parent
    if given == "compressed file":
        plain = schema
        schema = write(f"{plain}.gz", gzip.compress(plain.read_bytes()))
        plain.unlink()
    assert applies(schema, suffix)


@pytest.mark.parametrize("suffix", SCHEMAS)
@pytest.mark.parametrize("is_packed", [False, True])
def test_a_piped_schema_reaches_every_worker(applies, suffix, is_packed):
    content = (
        archive_of(modular_schema(suffix), ".zip") if is_packed else whole_schema(suffix).encode()
    )
    reading_end, writing_end = os.pipe()
    os.write(writing_end, content)
    os.close(writing_end)
    with open(reading_end), ProcessPoolExecutor(2) as workers:
        assert applies(f"/dev/fd/{reading_end}", suffix, executor=workers)


@pytest.mark.parametrize("suffix", SCHEMAS)
def test_an_opened_schema_needs_its_files_no_more(write, tmp_path, suffix):
    write("schemas/common/all.mod", whole_schema(suffix))
    write("schemas/main/unrelated.txt", "private")
    schema = open_schema(write(f"schemas/main/s{suffix}", including(suffix, "../common/all.mod")))
    shutil.rmtree(tmp_path / "schemas")
    assert set(schema.contents) == {f"s{suffix}", "../common/all.mod"}
    validator = pickle.loads(pickle.dumps(schema)).load(f"s{suffix}")
    assert validator.validate(etree.fromstring("<d><p>x</p></d>"))


@pytest.mark.parametrize("suffix", SCHEMAS)
def test_an_archive_includes_nothing_from_the_disk(annonorm, write, suffix):
    module = write("outside.mod", whole_schema(suffix))
    document = write("a.xml", f'<!DOCTYPE d SYSTEM "s{suffix}"><d><p>x</p></d>')
    for address in ("../outside.mod", module.as_uri()):
        content = including(suffix, address)
        assert (
            annonorm("validate", document, "--schema", write(f"s/s{suffix}", content)).status == 0
        )
        archive = write("s.zip", archive_of({f"s{suffix}": content}, ".zip"))
        assert annonorm("validate", document, "--schema", archive).status != 0


def test_a_missing_module_is_named_unless_the_schema_can_do_without(annonorm, write, applies):
    schema = write("s.xsd", including(".xsd", "gone.xsd"))
    outcome = annonorm("validate", write("a.xml", xml("x")), "--schema", schema)
    assert outcome.status == 2 and "gone.xsd is not at hand" in outcome.err

    assert applies(write("s.dtd", including(".dtd", "gone.ent") + whole_schema(".dtd")), ".dtd")
    unused_import = '><import namespace="urn:x" schemaLocation="gone.xsd"/>'
    assert applies(write("s.xsd", whole_schema(".xsd").replace(">", unused_import, 1)), ".xsd")


def test_a_folder_of_schemas_may_hold_links_and_broken_ones(write, applies):
    folder = write("schemas/broken.dtd", including(".dtd", "broken.xsd") + "<!ELEMENT").parent
    write("schemas/broken.xsd", "<schema")
    (folder / "s.dtd").symlink_to(write("real.dtd", whole_schema(".dtd")))
    assert applies(folder, ".dtd")


def test_a_document_cannot_pick_a_module(annonorm, write):
    archive = write("s.zip", archive_of({"s.mod": whole_schema(".dtd")}, ".zip"))
    path = write("a.xml", '<!DOCTYPE d SYSTEM "s.mod"><d/>')
    assert annonorm.findings(path, "--schema", archive) == [("schema-missing", 1, 1)]


def test_a_schema_is_loaded_only_when_no_other_parse_is_running(write):
    """The end of that parse would take the resolver away."""
    schema = open_schema(write("s.dtd", whole_schema(".dtd")))
    loading = threading.Thread(target=schema.load, args=["s.dtd"])

    class StartsLoading:
        def close(self):
            loading.start()
            loading.join(0.1)
            return loading.is_alive()

    had_to_wait = libxml.parse(b"<a/>", etree.XMLParser(target=StartsLoading()))
    loading.join()
    assert had_to_wait


# The paths of large files

LIST_DTD = """
<!ELEMENT d (h?, (p | s | li)*, (b, i)+)> <!ELEMENT h EMPTY> <!ELEMENT li ANY>
<!ELEMENT p (#PCDATA | b)*> <!ELEMENT s (b+)> <!ELEMENT b (#PCDATA)> <!ELEMENT i (#PCDATA)>
<!ATTLIST b n (1 | 2) #IMPLIED>
"""


@pytest.fixture
def large_files(monkeypatch):
    """Call it, and from then on every file is large, and every element of four children wide."""

    def shrink():
        monkeypatch.setattr(thresholds, "LARGE_XML_BYTES", 0)
        monkeypatch.setattr(thresholds, "PARSED_BYTES_AT_ONCE", 7)
        monkeypatch.setattr(thresholds, "WIDE_ELEMENT_CHILDREN", 4)
        monkeypatch.setattr(thresholds, "CHILDREN_IN_GROUP", 2)

    return shrink


def random_list(chance):
    """A document that follows LIST_DTD, but for a few slips."""

    def slip(right, wrong):
        return wrong if chance.random() < 0.03 else right

    def children():
        wrong = ['<b n="3">x</b>', "<i>x</i>", "text"]
        return "".join(slip("<b>x</b>", chance.choice(wrong)) for _ in range(chance.randint(1, 7)))

    names = chance.choices(["p", "s", "li"], k=chance.randint(0, 9))
    items = [f"<{slip(name, 'h')}>" for name in names]
    body = "\n".join(item + children() + item.replace("<", "</") for item in items)
    return xml(chance.choice(["", "<h/>"]) + body + slip("<b/><i/>", "<b/>"), "d")


def test_large_files_have_the_violations_of_small_ones(write, large_files):
    chance = random.Random(1)
    paths = [write(f"in/{number}.xml", random_list(chance)) for number in range(60)]
    schema = write("s.dtd", LIST_DTD)

    def places():
        found = normalizer.validate(paths[0].parent, schema=schema, select=["schema-violation"])
        return {(own.place.path, own.place.line, own.place.column) for own in found.findings}

    expected = places()
    assert 10 < len({path for path, _, _ in expected}) < 50
    large_files()
    assert places() == expected


def test_no_element_is_validated_with_many_children(large_files):
    large_files()
    child_counts = []

    def count_children(root, _):
        child_counts.extend(len(element) for element in root.iter())
        return []

    root = etree.fromstring(f"<d>{'<p/>' * 20}</d>")
    dtd.dtd_violations(root, etree.DTD(io.StringIO(whole_schema(".dtd"))), count_children)
    assert max(child_counts) == thresholds.CHILDREN_IN_GROUP


@pytest.mark.parametrize(
    ("content", "is_proved"),
    [
        ("<d><p>déjà vu</p></d>", True),
        ('<?xml version="1.0"?><!-- c --><!DOCTYPE d SYSTEM "other.dtd"><d><p>x</p></d>', True),
        ("<d><p>x</p>text</d>", False),
        ("<d><p>x</p>", False),
        ('<!DOCTYPE p SYSTEM "s.dtd"><d/>', False),
        ("<!DOCTYPE d [<!ELEMENT s EMPTY>]><d/>", False),
    ],
)
@pytest.mark.one_size
def test_a_large_file_is_validated_while_it_is_parsed(write, large_files, content, is_proved):
    paths = [write(f"schemas/{name}", text) for name, text in modular_schema(".dtd").items()]
    schema = open_schema(paths[0])
    shutil.rmtree(paths[0].parent)
    assert not dtd.is_large_and_valid(content.encode(), schema)
    large_files()
    assert dtd.is_large_and_valid(content.encode(), schema) == is_proved


def test_a_large_file_is_not_proved_valid_without_a_module(write, large_files):
    schema = open_schema(write("s.dtd", including(".dtd", "gone.ent") + whole_schema(".dtd")))
    large_files()
    assert not dtd.is_large_and_valid(b"<d/>", schema)
