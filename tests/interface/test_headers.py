"""Installed headers are found from build files, and read without a preprocessor."""

import pickle

import pytest

from pullbook.interface.c.build_files import installed_headers
from pullbook.interface.c.headers import CFunction, CParameter, parse_header

WRAPPERS = """
function(stage_headers DEST)
  file(COPY ${ARGN} DESTINATION ${DEST})
endfunction()
function(ship_headers DEST)
  install(FILES ${ARGN} DESTINATION include/${DEST})
endfunction()
"""


def functions(header):
    return tuple(function for named in header.functions.values() for function in named)


def installed(files):
    blobs = {"lib/open.h": "", "lib/own.h": ""} | files
    return installed_headers({p: p for p in blobs}, lambda p: None if blobs[p] is None else blobs[p].encode())


@pytest.mark.parametrize(
    "files",
    [
        {"lib/CMakeLists.txt": "add_library(a own.h)\nINSTALL(FILES open.h # own.h\n DESTINATION include)"},
        {"CMakeLists.txt": 'set(H "${PROJECT_SOURCE_DIR}/lib/open.h")\ninstall(FILES ${H} TYPE INCLUDE)'},
        {"CMakeLists.txt": "file(GLOB H lib/op*.h)\ninstall(FILES ${H} TYPE INCLUDE)"},
        {
            "lib/CMakeLists.txt": "set_target_properties(a PROPERTIES\n"
            "PUBLIC_HEADER open.h PRIVATE_HEADER own.h)"
        },
        {"a.cmake": WRAPPERS, "lib/CMakeLists.txt": "ship_headers(a open.h)\nstage_headers(a own.h)"},
        {"Makefile.am": "nobase_pkginclude_HEADERS = \\\n\tlib/open.h\nnoinst_HEADERS = lib/own.h"},
        {
            "lib/Makefile.am": "adir = $(includedir)/a\nH = open.h\nnobase_dist_a_HEADERS = $(H)\n"
            "b_HEADERS = own.h"
        },
        {
            "lib/Makefile.am": "include_HEADERS = open.h\nif DEV\ninclude_HEADERS += own.h\n"
            "else\nnoinst_HEADERS = own.h"
        },
        {"lib/Makefile": "HEADERS = own.h\nPUBLIC_HEADERS := \\\n open.h"},
        {"Makefile": "install:\n\tinstall -m 644 lib/open.h $(PREFIX)/include\n\tcp lib/own.h build"},
        {"Makefile": "all:\n\t@ echo lib/own.h && \\\n\tinstall -D lib/open.h -t $(PREFIX)/include/; cd lib"},
        {"Makefile.am": "noinst_HEADERS = lib/open.h", "lib/Makefile.am": "include_HEADERS = open.h"},
        {"lib/meson.build": "h = files(\n'open.h',\n)\np = ['own.h']\ninstall_headers(h, subdir: 'a')"},
    ],
)
def test_a_build_file_says_which_headers_are_installed(files):
    assert installed(files) == ["lib/open.h"]


def test_an_installed_folder_gives_all_its_headers():
    found = installed({"CMakeLists.txt": "install(DIRECTORY lib/ DESTINATION include)"})
    assert found == ["lib/open.h", "lib/own.h"]


def test_an_include_folder_counts_unless_it_is_not_shipped():
    files = {f"{folder}/include/a.h": "" for folder in ("core", "tests", "third_party/x", "examples", "app")}
    found = installed(files | {"app/include/Makefile.am": "noinst_HEADERS = a.h"})
    assert found == ["core/include/a.h"]


def test_a_build_file_that_cannot_be_read_installs_nothing():
    assert installed({"CMakeLists.txt": None}) == []


@pytest.mark.parametrize(
    "source",
    [
        "int pour(const char *cup);",
        "extern int\npour ( const char* cup /* ; */ ) ;",
        '#ifdef __cplusplus\nextern "C" {\n#endif\nint pour(const char *cup);\n#ifdef __cplusplus\n}\n#endif',
        "BEGIN_DECLS\ntypedef struct { int a; } PACKED pot_t;\n"
        "BREW_API int pour(const char *cup);\nEND_DECLS",
        "BREW_API(int) pour(IN const char *cup) __THROW __nonnull((1));",
        '__attribute__((visibility("default"))) int BREW_CALL pour(const char *cup UNUSED);',
        "DECLARE(pot)\nstatic __always_inline int pour(const char *cup) { return '}' + spill(cup); }",
        "#if A\nint pour(const char *cup) {\n#else\nint pour(char *cup) {\n#endif\n}",
        "#if 0\nint old(void);\n#else\nint pour(const char *cup);\n#endif",
        "OLD(int pour(const char *cup));",
        'BREW_API OLD(extern int pour(const char *cup) __THROW, "use fill(), or sip()");',
        "SINCE(2.1, OLD(BREW_API(int) pour(const char *cup)));",
        "OLD(static int pour(const char *cup)) { return 0; }",
        "extern int pour OF((const char *cup));",
        "ZEXTERN int ZEXPORT pour BREW_TAKES((const char *cup)) __THROW;",
        "OLD(int pour __P((const char *cup)));",
        "namespace brew { class Pot { void fill(); }; }\nint pour(const char *cup);",
    ],
)
def test_a_function_reads_the_same_however_it_is_dressed(source):
    header = parse_header(source.encode())
    assert functions(header) == (CFunction("pour", (CParameter("cup", "const char *"),), False),)
    assert header.unparsed == ()


@pytest.mark.parametrize(
    "source",
    [
        "DECLARE_LIST(pots, struct pot);",
        "CHECK(pour(1));",
        '_Static_assert(CUPS * sizeof(int), "");',
        "CHECK(CUPS * size(2));",
        "EVENT(pot, FIELDS(field(int, a) field(int, b)));",
        "CLASS_DECLARE(pot_t, ops_t *, const char *size(cup_t));",
        "int pot ALIGNED((8));",
        "int pot ATTRIBUTE((unused));",
        "typedef int (*pour) OF((int cups));",
    ],
)
def test_a_macro_whose_argument_is_no_prototype_declares_no_function(source):
    assert [name for name in parse_header(source.encode()).functions if not name.isupper()] == []


def test_a_wrapped_type_or_variable_is_read_and_a_parameter_is_not_unwrapped():
    header = parse_header(b"OLD(typedef int cup_t);\nOLD(extern int cups);\nBOOL each(int visit(int));")
    assert (header.kinds, list(header.functions)) == ({"cup_t": "type", "cups": "object"}, ["each"])


def test_a_long_row_of_macros_is_read_in_good_time():
    source = "TEST_DECLARE(a)\n" * 60 + "int pour(void);"
    assert list(parse_header(source.encode()).functions) == ["pour"]


def test_both_branches_of_a_condition_are_read():
    header = parse_header(b"#if A\nint hot(void);\n#else\nint cold(void);\n#endif")
    assert [(f.name, f.parameters) for f in functions(header)] == [("hot", ()), ("cold", ())]


def test_a_branch_that_is_passed_over_keeps_its_names_alive():
    assert "cold" in parse_header(b"#if A\nint hot(void) {\n#else\nint cold(void) {\n#endif\n}").names


def test_parameters_may_be_unnamed_callbacks_or_variadic():
    (function,) = functions(parse_header(b"struct pot **fill(size_t, void (*done)(int), int cups[], ...);"))
    assert [p[:2] for p in function.parameters] == [
        (None, "size_t"),
        ("done", "void (*)(int)"),
        ("cups", "int[]"),
        (None, "..."),
    ]


def test_a_prototype_may_use_cpp():
    header = parse_header(b"void fill(const Pot &pot, std::map<int, int> cups, int rate = 1);")
    assert [(p.name, p.optional) for p in functions(header)[0].parameters] == [
        ("pot", False),
        ("cups", False),
        ("rate", True),
    ]
    assert header.unparsed == ()


@pytest.mark.parametrize(
    "source",
    [
        '[[deprecated("use " "b()")]] int a(void);',
        "int a(void) __attribute__((deprecated));",
        'BREW_DEPRECATED("x") int a(void);',
        "THIS_FUNCTION_IS_DEPRECATED(void a(const char *msg, ...));",
        "/** @deprecated Use b. */\nint a(void);",
    ],
)
def test_a_deprecation_marks_only_its_own_function(source):
    header = parse_header(f"{source}\nint b(int deprecated);".encode())
    assert [(f.name, f.deprecated) for f in functions(header)] == [("a", True), ("b", False)]


def test_other_names_and_includes_are_kept():
    header = parse_header(
        b"#include <brew/pot.h>\n#define sip(x) \\\n gulp(x)\nenum heat { LOW = 1, HIGH };\n"
        b"typedef int done_t(int);\nextern int (*hook)(void);"
    )
    assert (functions(header), header.includes) == ((), ("brew/pot.h",))
    assert header.names >= {"sip", "LOW", "HIGH", "done_t", "hook"}
    assert pickle.loads(pickle.dumps(header)) == header


def test_an_error_is_reported_and_loses_no_neighbour():
    header = parse_header(b"int a(void);\nint broken(int, ;\nint b(void);\n@ int c(void);")
    assert [function.name for function in functions(header)] == ["a", "b", "c"]
    assert header.unparsed == (2, 4)
    assert "broken" in header.names


def test_an_unclosed_brace_is_reported_and_keeps_later_names_alive():
    header = parse_header(b"int a(void) {\nint b(void);")
    assert header.unparsed == (1,)
    assert {"a", "b"} <= header.names


def test_a_function_may_have_a_name_like_a_macro():
    header = parse_header(
        b"static my_inline size_t __mix(int a) { }\nBREW_API Pot *MD9(void);\ndouble x = 0.5;"
    )
    assert list(header.functions) == ["__mix", "MD9"]
    assert header.unparsed == ()
