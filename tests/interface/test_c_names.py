"""Macros, enumerators, types and fields of installed headers are compared, and can be found."""

import pytest

from pullbook.interface.changes.errors import names_in

HEADER = "include/kiln.h"


def public(project, before, after):
    changes = project.changes({HEADER: before}, {HEADER: after})
    assert all(change.commits for change in changes.values())
    return {c.qualified: c.doubt for c in changes.values() if c.public and not c.under}


def test_every_kind_of_name_is_compared(project):
    before = """
        #define KILN_HOT 1
        #define kiln_max(a, b) (a)
        enum { KILN_LOW = MIX(1, OTHER), KILN_HIGH, KILN_KEPT };
        typedef int kiln_heat_t;
        extern int kiln_count;
        struct kiln_lid { int size; };
        struct kiln_pot {
            unsigned wet : 1, dry : 1;
            int (*done)(int size);
            union { int old; struct { int low, high; } range; };
        };
    """
    after = "enum { KILN_KEPT }; struct kiln_pot { unsigned dry : 1; struct { int low; } range; };"
    names = "KILN_HOT kiln_max KILN_LOW KILN_HIGH kiln_heat_t kiln_count kiln_lid kiln_pot.wet kiln_pot.done"
    expected = [*names.split(), "kiln_pot.old", "kiln_pot.range.high"]
    assert public(project, before, after) == {f"kiln.h:{name}": None for name in expected}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#ifndef KILN_H\n#define KILN_H 1\n#endif", "#pragma once"),
        ("#define KILN_API\n#define _KILN_OWN 1\n#define STEP(x) x\n#undef STEP", ""),
        ("/*\n#define KILN_HOT 1\n*/", ""),
        ("#define KILN_HOT 1", "enum { KILN_HOT };"),
        ("typedef struct pot_v1 { int a; } pot_t;", "typedef struct pot_v2 { int a; } pot_t;"),
        ("typedef struct { int a; } pot_t;", "struct pot { int a; };\ntypedef struct pot pot_t;"),
        ("struct pot { int a; };", "struct jar { int a; };\n#define pot jar"),
        ("struct pot { int a; };", "struct pot { union { int a; int b; }; };"),
        ("struct pot { int old; };", "struct pot { int now; };\n#define old now"),
        ("struct pot { struct { int a; } in; };", "struct in { int a; }; struct pot { struct in in; };"),
        ("typedef int pot_t;", "BEGIN_DECLS\nDECLARE_TYPE(pot_t, int);"),
    ],
)
def test_what_breaks_nobody_is_not_public(project, before, after):
    assert public(project, before, after) == {}


@pytest.mark.parametrize(
    ("after", "name", "doubt"),
    [
        ("struct pot { COMMON_FIELDS; };", "pot.a", "part of include/kiln.h was not understood"),
        ("struct pot { COMMON_FIELDS\n int b; };", "pot.a", "part of include/kiln.h was not understood"),
        ("struct pot;", "pot", "include/kiln.h still has the name pot"),
    ],
)
def test_a_struct_that_is_not_seen_whole_proves_no_removal(project, after, name, doubt):
    assert public(project, "struct pot { int a; };", after) == {f"kiln.h:{name}": doubt}


def test_a_removed_header_is_one_change(project):
    assert public(project, "#define KILN_HOT 1\nstruct pot { int a; };", None) == {"kiln.h": None}


def test_a_name_that_only_an_internal_namesake_of_an_include_has_is_removed(project):
    project.commit({"port/sys/uio.h": "#define KILN_HOT 1"})
    assert public(project, "#define KILN_HOT 1", "#include <sys/uio.h>") == {"kiln.h:KILN_HOT": None}


def test_a_template_that_a_makefile_installs_is_public_and_its_neighbours_are_not(project):
    before = {
        "src/Makefile": "INCEXPORTS := kiln.h\n",
        "src/kiln.h.in": "#define KILN_MAJOR ${kiln:Major}\nint kiln_fire(void);",
        "src/include/own.h": "int own(void);",
    }
    changes = project.changes(before, {"src/kiln.h.in": "#define KILN_MAJOR 2", "src/include/own.h": ""})
    assert {name: len(change.commits) for name, change in changes.items()} == {"removed kiln.h:kiln_fire": 1}


ERRORS = {
    "error: ‘KILN_HOT’ undeclared (first use in this function); did you mean ‘KILN_LOW’?": "KILN_HOT",
    "error: 'KILN_HOT' was not declared in this scope": "KILN_HOT",
    "error: use of undeclared identifier 'KILN_HOT'": "KILN_HOT",
    'a.cu(3): error: identifier "KILN_HOT" is undefined': "KILN_HOT",
    "error: unknown type name ‘heat_t’": "heat_t",
    "error: 'heat_t' does not name a type": "heat_t",
    "error: ‘struct pot’ has no member named ‘size’; did you mean ‘side’?": "pot.size",
    "error: ‘pot_t’ {aka ‘struct pot_v1’} has no member named ‘size’": "pot_t.size",
    "error: no member named 'size' in 'struct pot'": "pot.size",
    'error: class "pot" has no member "size"': "pot.size",
    "error: field designator 'size' does not refer to any field in type 'struct pot'": "pot.size",
    "error: invalid use of undefined type ‘struct lid’": "lid",
    "error: variable has incomplete type 'struct lid'": "lid",
    "error: incomplete definition of type 'struct lid'": "lid",
    "error: aggregate ‘lid top’ has incomplete type and cannot be defined": "lid",
    "struct lid": "lid",
}


@pytest.mark.parametrize("error", ERRORS)
def test_a_compilers_error_gives_its_name(error):
    assert [".".join(filter(None, (each.owner, each.name))) for each in names_in(error)] == [ERRORS[error]]


@pytest.mark.parametrize(
    ("error", "qualified"),
    [
        ("error: no member named 'size' in 'struct pot'", "vent.h:pot.size"),
        ("error: use of undeclared identifier 'KILN_HOT'", "vent.h:KILN_HOT"),
        ("a.c:1:10: fatal error: kiln/vent.h: No such file or directory", "vent.h"),
        ("a.c:1:10: fatal error: 'kiln/vent.h' file not found", "vent.h"),
    ],
)
def test_an_error_leads_to_the_commit(project, error, qualified):
    text = "#define KILN_HOT 1\nstruct lid { int size; };\nstruct pot { int size; };"
    old, new = (project.commit({"include/kiln/vent.h.in": side}) for side in (text, None))
    with project.interface() as interface:
        found = interface.find(error, [("v1", old), ("v2", new)])[0]
    assert (found.qualified, found.releases, found.removed_by) == (qualified, ("v1",), (new,))


@pytest.mark.parametrize("ending", [".in", ".cmakein", ".cmake.in", ".meson"])
def test_a_header_that_became_a_template_keeps_its_names(project, ending):
    before = {HEADER: "int kiln_fire(void);\nint kiln_gone(void);"}
    changes = project.changes(before, {HEADER: None, HEADER + ending: "int kiln_fire(void);"})
    assert [(c.qualified, bool(c.commits)) for c in changes.values()] == [("kiln.h:kiln_gone", True)]


@pytest.mark.parametrize(
    ("ignored", "is_certain"), [("/include/lid.h", False), ("lid.h", False), ("a.h", True)]
)
def test_a_header_that_a_build_may_write_is_only_probably_removed(project, ignored, is_certain):
    before = {HEADER: "", "include/lid.h": "int lid_shut(void);"}
    changes = project.changes(before, {"include/lid.h": None, ".gitignore": ignored})
    assert {c.name: c.certain for c in changes.values()} == {"lid.h": is_certain, "lid_shut": is_certain}


def test_a_parameter_with_a_new_name_and_a_new_type_is_still_taken(project):
    assert public(project, "int fire(int a, sigset_t *mask);", "int fire(int a, void *any);") == {}


def test_c_is_not_said_to_be_unread_where_headers_were_compared(project):
    old, new = (project.commit({HEADER: "int fire(void);", "a.c": text, "a.go": text}) for text in "ab")
    with project.interface() as interface:
        assert interface.compare(old, new).other_languages == ("Go",)
