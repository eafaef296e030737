"""Uses of a C library in C, C++ and CUDA. `// breaks` and `// may` mark what a test expects."""

import shutil
import subprocess
from textwrap import dedent

import pytest

from tests.check.support import checked, lines_of

COMMON = """
    #define KILN_VERSION(major, minor) ((major) * 100 + (minor))
    struct kiln_rack { int id; struct kiln_pot *pots; };
    int kiln_open(void);
"""
OLD = {
    "include/kiln/oven.h": """
        #include <kiln/fan.h>
        #define KILN_VERSION_CODE 100
        #define KILN_HOT 1
        #define KILN_MOVED 1
        #define count_of(a) 1
        enum kiln_cone { KILN_LOW, KILN_HIGH };
        struct kiln_pot { int size, glaze_depth; union { int wet; int dry; } state; };
        struct kiln_lid { int size; };
        typedef int kiln_heat_t;
        int kiln_fire(int heat);
        int kiln_gone(void);
    """
    + COMMON,
    "include/kiln/fan.h": "int kiln_spin(void);",
    "include/kiln/vent.h": "int kiln_vent(void);",
    "include/kiln/shelf.h": "int kiln_shelve(void);",
}
NEW = {
    "include/kiln/oven.h": """
        #define KILN_VERSION_CODE 200
        enum kiln_cone { KILN_LOW };
        struct kiln_pot { int id; union { int dry; } state; };
        int kiln_fire(int heat, int hours);
    """
    + COMMON,
    "include/kiln/vent.h": None,
    "include/kiln/shelf.h": "int kiln_shelve(void);\n#define KILN_MOVED 1\n",
}
OVEN = "#include <kiln/oven.h>\n"

PLAIN = """
    #include <stddef.h>
    #include <kiln/oven.h>
    struct mine { int size; struct kiln_rack *rack; };
    int a = KILN_HOT; // breaks
    int b = KILN_HIGH; // breaks
    int c = KILN_LOW; /* KILN_HOT */
    const char *d = "KILN_HOT";
    kiln_heat_t e; // breaks
    struct kiln_lid f; // breaks
    int g = KILN_MOVED; // breaks
    struct kiln_pot h = { .size = 1 }; // breaks
    struct mine i = { .size = 1 };
    int j = offsetof(struct kiln_pot, size); // breaks
    int calls(void) {
        kiln_open();
        kiln_fire(1 + offsetof(struct mine, size)); // breaks
        kiln_spin(); // breaks
        return kiln_gone(); // breaks
    }
    int theirs(const struct kiln_pot *it, struct mine *own) {
        int n = it->size; // breaks
        n += it->state.wet; // breaks
        n += it->state.dry + own->size;
        n += own->rack->pots[n].size; // breaks
        {
            struct mine other = {0, 0}, *it = &other;
            n += it->size;
        }
        return it[0].size; // breaks
    }
    int ours(struct mine *it) { int kiln_lid = 1; return it->size + kiln_lid; }
"""


@pytest.fixture
def upgrade(project, tmp_path):
    """Hold that just the marked lines are reported, and give the result."""

    def upgrade(files, version=None):
        expected = set()
        for name, text in files.items():
            (file := tmp_path / "code" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(dedent(text).encode())
            marked = enumerate(map(str.rstrip, text.split("\n")), 1)
            expected |= {
                (name, n, "// breaks" in line) for n, line in marked if line.endswith(("breaks", "may"))
            }
        result = checked(project, project.commit(OLD), project.commit(NEW), tmp_path / "code", version)
        assert (lines_of(result), result.unchecked) == (expected, ())
        return result

    return upgrade


def test_names_fields_and_calls_are_found_with_their_commits(upgrade):
    changes = {c.qualified: c for c in upgrade({"a.c": PLAIN}).report.changes if c.findings}
    assert changes.keys() >= {"oven.h:kiln_pot.state.wet", "oven.h:kiln_fire(hours)", "oven.h:kiln_spin"}
    assert all(change.commits for change in changes.values())


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
def test_the_lines_that_break_are_those_that_the_compiler_refuses(project):
    def refused(files):
        project.commit(files | {"a.c": PLAIN})
        command = [
            "gcc",
            "-fsyntax-only",
            "-Werror=implicit-function-declaration",
            "-ftrack-macro-expansion=0",
        ]
        errors = subprocess.run(
            [*command, "-Iinclude", "a.c"], cwd=project.path, capture_output=True, text=True
        )
        return {int(line.split(":")[1]) for line in errors.stderr.splitlines() if ": error: " in line}

    assert refused(OLD) == set()
    assert refused(NEW) == {n for n, line in enumerate(PLAIN.split("\n"), 1) if line.endswith("breaks")}


def test_a_span_counts_characters_in_a_file_as_windows_saves_it(upgrade):
    result = upgrade({"a.cu": "\ufeff#include <kiln/oven.h>\r\n/* é */ int a = KILN_HOT; // breaks\r\n"})
    ((finding,),) = (change.findings for change in result.report.changes if change.findings)
    assert finding.location == ("a.cu", None, 2, 17, 2, 25)


def test_a_header_comes_through_the_codes_own_headers(upgrade):
    upgrade(
        {
            "inc/all.h": f'#ifndef ALL_H\n#define ALL_H\n{OVEN}#include "late.h"\n#endif\n',
            "inc/late.h": "int b = KILN_HIGH; // breaks",
            "src/a.cpp": '#include "../inc/all.h"\nint a = KILN_HOT; // breaks',
            "src/apart.c": "enum { HOT };\nint a = KILN_HOT;",
        }
    )


def test_a_method_in_a_header_is_no_name_of_its_own(project, tmp_path):
    before = "struct pot { int size; };\nstruct lid { template <class T> int size(T a) { return 1; } };"
    old, new = (project.commit({"include/kiln.h": text}) for text in (before, ""))
    (tmp_path / "a.cc").write_text("#include <kiln.h>\nint a = size;")
    assert lines_of(checked(project, old, new, tmp_path / "a.cc")) == set()


def test_a_removed_header_breaks_its_include(upgrade):
    upgrade({"a.c": "#include <kiln/vent.h> // breaks", "b.c": "#include <other/vent.h> // may"})


def test_a_name_that_moved_to_another_included_header_is_fine(upgrade):
    upgrade({"a.c": f"{OVEN}#include <kiln/shelf.h>\nint a = KILN_MOVED;"})


def test_a_branch_is_dropped_doubted_or_taken_by_its_test(upgrade):
    code = """
        #include <kiln/oven.h>
        #if 0
        int a = KILN_HOT;
        #endif
        #ifdef KILN_HOT
        int b = KILN_HOT;
        #else
        int b = KILN_HIGH; // breaks
        #endif
        #ifdef HAVE_HOT
        int c = KILN_HOT; // may
        #else
        int c = KILN_HIGH; // may
        #endif
        #if KILN_VERSION_CODE < KILN_VERSION(2, 0)
        int d = KILN_HOT;
        #elif KILN_VERSION_CODE >= KILN_VERSION(1, 5)
        int d = KILN_HIGH; // breaks
        #else
        int d = KILN_HIGH;
        #endif
        #if CLAY_VERSION_CODE < CLAY_VERSION(2, 0)
        int e = KILN_HOT; // may
        #endif
    """
    upgrade({"a.c": code}, "2.0")


@pytest.mark.parametrize(
    "files",
    [
        {"a.c": OVEN + "#ifndef KILN_HOT\n#define KILN_HOT 1\n#endif\nint a = KILN_HOT;"},
        {"a.c": OVEN + "int a = KILN_HOT; // may", "compat.h": "#define KILN_HOT 1"},
        {"a.c": OVEN + "int f() { int kiln_gone = 1;\nreturn kiln_gone; } // may"},
        {"a.c": OVEN + "int a = count_of(b); // may"},
        {"a.c": OVEN + '#include "kiln_compat.h"\nint a = KILN_HOT; // may'},
        {"a.c": OVEN + "#define HEAT KILN_HOT // may"},
        {"a.c": OVEN + "#define NAME(x) #x\nchar *a = NAME(KILN_HOT); // may"},
        {"a.c": OVEN + "#define TWICE(x) (2 * x)\nint a = TWICE(KILN_HOT); // breaks"},
        {"a.c": OVEN + "struct kiln_lid *lid; // may"},
        {"a.c": f"#ifdef USE_KILN\n{OVEN}#endif\nint a = KILN_HOT; // may"},
        {"a.c": OVEN + "int a = KILN_HOT; // may", "Makefile.am": "if KILN\nSOURCES += a.c\nendif"},
        {"a.c": OVEN + "int a = KILN_HOT; // breaks", "Makefile.am": "if B\nendif\nSOURCES += a.c"},
        {"a.c": OVEN + "int a = next()->glaze_depth; // may\nint b = next()->size;"},
        {"a.cc": OVEN + "void f() { auto it = next(); it->size = other::KILN_HOT; }"},
        {"a.c": OVEN + "void *a = kiln_fire; // may\nint b = kiln_fire(1, 2);"},
    ],
)
def test_a_use_is_certain_only_if_nothing_can_save_it(upgrade, files):
    upgrade(files)


@pytest.mark.parametrize(
    ("name", "check", "test", "mark"),
    [
        ("configure.ac", "AC_TRY_LINK([], [int a = KILN_HOT;], [HAVE_HOT=yes])", "ifdef HAVE_HOT", ""),
        ("configure.ac", "AC_CHECK_DECLS([KILN_HOT, KILN_LOW])", "if HAVE_DECL_KILN_HOT && defined(A)", ""),
        ("kiln.m4", "AC_CHECK_HEADERS([kiln/vent.h])", "ifdef HAVE_KILN_VENT_H", ""),
        (
            "kiln.m4",
            "AC_CHECK_MEMBERS([struct kiln_pot.glaze_depth])",
            "if HAVE_STRUCT_KILN_POT_GLAZE_DEPTH",
            "",
        ),
        ("CMakeLists.txt", 'check_symbol_exists(kiln_gone "kiln/oven.h" MY_HAVE_IT)', "if MY_HAVE_IT", ""),
        ("configure.ac", "AC_CHECK_DECLS([KILN_HOT, KILN_LOW])", "if HAVE_DECL_KILN_LOW", "// may"),
        ("configure.ac", "AC_CHECK_DECLS([KILN_HOT])", "if HAVE_DECL_KILN_HOT || A", "// may"),
        ("configure.ac", "AC_CHECK_DECLS([KILN_HOT])", "if !HAVE_DECL_KILN_HOT", "// may"),
        ("configure.ac", "dnl AC_CHECK_DECLS([KILN_HOT])", "if HAVE_DECL_KILN_HOT", "// may"),
        (
            "configure.ac",
            "AC_CHECK_FUNC(kiln_open, [HAVE_A=1 AC_CHECK_FUNC(kiln_gone)])",
            "if HAVE_A",
            "// may",
        ),
    ],
)
def test_a_branch_is_dropped_if_the_build_checks_for_what_is_gone(upgrade, name, check, test, mark):
    upgrade({name: check, "a.c": f"{OVEN}#{test}\nint a = KILN_HIGH; {mark}\n#endif"})


def test_a_field_is_kept_if_its_typedef_now_stands_for_a_struct_that_has_it(project, tmp_path):
    header = "struct @ { int size, @_id; };\ntypedef struct @ pot_t;\nstruct rack { struct @ a; };"
    old, new = (project.commit({"include/kiln.h": header.replace("@", name)}) for name in ("pot", "jar"))
    lines = [
        "#include <kiln.h>",
        "pot_t p; struct rack r;",
        "int a = p.size + r.a.size;",
        "int b = p.pot_id;",
    ]
    (tmp_path / "a.c").write_text("\n".join(lines))
    assert lines_of(checked(project, old, new, tmp_path / "a.c")) == {("a.c", 4, True)}


def test_a_macro_that_may_rename_a_function_does_not_hide_its_parameters(project, tmp_path):
    files = {
        "include/kiln.h": '#include "rename.h"\n#include "fire.h"',
        "include/rename.h": "#if KILN_RENAME\n#define kiln_fire KILN_NAME(fire)\n#endif",
    }
    old, new = (project.commit(files | {"include/fire.h": f"int kiln_fire({p});"}) for p in ("void", "int a"))
    (tmp_path / "a.c").write_text("#include <kiln.h>\nint a = kiln_fire();")
    assert lines_of(checked(project, old, new, tmp_path / "a.c")) == {("a.c", 2, True)}
