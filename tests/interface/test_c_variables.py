"""A variable's name and default are worked out from the project's own macros, functions and tables."""

import pytest

from pullbook.interface.c.settings import parse_compiled
from pullbook.interface.c.variables import CVariables

MACRO = {
    "src/param.h": """
        #define KILN_PARAM(name, env, deftVal) \\
          int kilnParam##name() { return kilnLoadParam("KILN_" env, deftVal); }
    """,
    "src/param.cc": "int kilnLoadParam(const char *env, int value) { return atoi(kilnGetEnv(env)); }",
}
FUNCTION = {
    "src/var.c": """
        int VERSIONED(kiln_param_define)(const struct part *part, const char *name, const char *help) {
            if (part && part != &core)
                asprintf(&v->name, "KILN_%s_%s", part->name, name);
            else
                asprintf(&v->name, "KILN_%s", name);
            *v->name = toupper(*v->name);
        }
        char *value(struct var *v) { return getenv(v->name); }
    """,
    "src/fan.h": '#define FAN_NAME "fan"\n',
    "src/fan.c": "struct part fan = {\n.name = FAN_NAME,\n};",
}
TABLES = {
    "src/parser.h": '#define ENV_PREFIX "KILN_"\ntypedef struct { char *name; } config_field_t;',
    "src/base.c": """
        config_field_t base_config_table[] = {
          {"SIZE", "8", "Its size, in litres", 0},
          {"DEPTH", "1", "Its depth", 0},
          {NULL}
        };
    """,
    "src/fan.c": """
        #define AUTO "auto"
        static config_field_t fan_config_table[] = {
          {"BASE_", "DEPTH=2", NULL, TYPE_TABLE(base_config_table)},
          /* {"OLD", "1", "Gone", 0}, */
          {"SPEED", AUTO, "Its speed", 0},
        };
        struct part fan = { .prefix = "FAN_", .table = fan_config_table };
    """,
    "src/top.c": """
        config_field_t top_config_table[] = { {"TLS", "all", "", 0} };
        REGISTER_TABLE(top_config_table, "The top", NULL)
    """,
}


def defaults(files):
    found = CVariables({path: parse_compiled(text.encode()) for path, text in files.items()}).found
    return {key.name: variable.state.default for key, variable in found.items()}


def test_a_macro_gives_its_prefix_and_the_default():
    uses = '#define LONG 20\r\nKILN_PARAM(A, "TIMEOUT", LONG);\r\nKILN_PARAM(B,\r\n"FAN", -1);'
    uses += '// KILN_PARAM(C, "OLD", 1)'
    assert defaults(MACRO | {"a.cc": uses}) == {"KILN_TIMEOUT": "20", "KILN_FAN": "-1"}


def test_a_macro_may_make_a_string_of_the_name():
    macro = "#define DEFINE_PARAM(name, key, default) Param name{#key, default};\n"
    assert defaults({"a.cc": f"{macro}DEFINE_PARAM(hot, KILN_HOT, false);"}) == {"KILN_HOT": "0"}


def test_a_macro_that_reads_no_variable_declares_none():
    macro = '#define LOG_PARAM(name) puts("KILN_" name)\n'
    assert defaults({"a.c": f'{macro}void f() {{ LOG_PARAM("FAN"); }}'}) == {}


def test_a_function_builds_the_name_from_its_arguments():
    uses = """
        static int fan_param(const char *name) { return kiln_param_define(&fan, name, "Help"); }
        void start(void) {
            kiln_param_define(NULL, "level", "Help");
            kiln_param_define(&core, "path", "Help");
            kiln_param_define(&unknown, "size", "Help");
            fan_param("speed");
        }
    """
    assert set(defaults(FUNCTION | {"a.c": uses})) == {"KILN_LEVEL", "KILN_PATH", "KILN_FAN_SPEED"}


def test_a_row_has_the_prefix_of_its_table_and_of_those_that_take_that_in():
    assert defaults(TABLES) == {
        "KILN_TLS": '"all"',
        "KILN_FAN_SPEED": '"auto"',
        "KILN_BASE_SIZE": '"8"',
        "KILN_FAN_SIZE": '"8"',
        "KILN_BASE_DEPTH": None,
        "KILN_FAN_DEPTH": None,
    }


def test_a_changed_default_and_a_removal_have_their_own_commits(project):
    old = project.commit(MACRO | {"src/a.cc": 'KILN_PARAM(A, "FAN", 0);\nKILN_PARAM(B, "VENT", 1);'})
    changed = project.commit({"src/a.cc": 'KILN_PARAM(A, "FAN", 1);\nKILN_PARAM(B, "VENT", 1);'})
    project.commit({"src/param.h": None, "src/moved.h": MACRO["src/param.h"]})
    removed = project.commit({"src/a.cc": 'KILN_PARAM(A, "FAN", 1);'})
    assert [
        (c.type, c.name, c.new, c.commits, c.is_break) for c in project.compare(old, removed).changes
    ] == [
        ("default_changed", "KILN_FAN", "1", (changed,), True),
        ("env_removed", "KILN_VENT", None, (removed,), True),
    ]


@pytest.mark.parametrize(
    ("prefix", "public", "other"),
    [("BASE_", "KILN_BASE_SIZE", "KILN_FAN_SIZE"), ("", "KILN_FAN_SIZE", "KILN_SIZE")],
)
def test_a_removed_row_is_public_under_its_nearest_prefix_alone(project, prefix, public, other):
    before = TABLES | {"src/fan.c": TABLES["src/fan.c"].replace("BASE_", prefix)}
    changes = project.changes(before, {"src/base.c": TABLES["src/base.c"].replace('{"SIZE"', "//")})
    assert {change.name: change.is_break for change in changes.values()} == {public: True, other: False}


@pytest.mark.parametrize(
    ("before", "after", "ending"),
    [
        (MACRO | {"src/a.cc": 'KILN_PARAM(A, "FAN", 0);'}, {"src/a.cc": 'NEW_PARAM("FAN");'}, "FAN"),
        (TABLES, {"src/top.c": TABLES["src/top.c"].replace("NULL", "prefix()")}, "TLS"),
    ],
)
def test_a_declaration_that_is_no_longer_understood_proves_no_removal(project, before, after, ending):
    (change,) = project.changes(before, after).values()
    assert change.doubt == f"{next(iter(after))} builds names like *_{ending}"
