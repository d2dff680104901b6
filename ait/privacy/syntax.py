"""What can stand between a name and its value. Each pattern is matched right after the name, or at the value."""

from ait.patterns import regex
from ait.privacy.layout import GAP

QUOTE = r"""\\{0,3}["'`]"""
_CLOSED = rf"(?:{QUOTE}|\*\*)?[\])]?"
_TYPE = (
    r"(?:[?!]? ?: ?(?:&'static )?[\w\[\]&|<>.? ]{1,40}?(?= +=|=[\"'][^\"'\s,;)])"
    r"| ?\{ ?get;[a-z; ]{0,30}\}|\[\d*\]| (?:As )?(?:[Ss]tring|\[\]byte|text|varchar\S{0,6}))"
)
ASSIGNS = regex(
    rf"{_CLOSED}(?P<how>{_TYPE}?[ \t]{{0,40}}(?::{{1,3}}=|=>|<-"
    rf"|[=!]==?|(?:[?.+]|\|\||\?\?)?=)| ?:(?!:)(?:\*\*)?| ->(?= ))"
    r"[ \t]{0,40}"
)
# What turns a literal into a value of the right type, as opposed to looking one up by its name.
_WRAPPER = (
    r"(?:(?:new )?(?:[\w.]{0,30}(?:Secret\w{0,9}|[sS]tring|str"
    r"|bytes?|Some|Text|sensitive|b64decode|atob|Password|Redacted"
    r"|crypt|[hH]ash\w{0,9}|(?i:md5|sha\d{0,3})|PASSWORD|encode|Encode\w{0,9}|of)"
    r"(?:(?:::|\.)(?:from|new|of))?|\[\]byte|Buffer\.from|Field)\( ?(?:default ?= ?|value ?= ?)?"
    r"|ConvertTo-SecureString (?:-String )?|[({] ?)"
)
# Lua, Ruby, Perl, Elixir, and the raw strings of Rust and C++.
LONG_STRING = regex(r"""(?:\[=?\[|%[qQ][({]|qq?[({]|~[sS]\(|r#"|R"\()(?P<value>[^\s"'\[\](){}]{3,300})[\])}"]""")
ANCHOR = regex(r"(?:&\w{1,40}|!!\w{1,9}) (?=[\w\"'])")
WRAPPED = regex(rf"{_WRAPPER}{{0,2}}(?=[bruf@LN]?{QUOTE})")
_OTHERWISE = (
    r"(?:\|\||\?\?|\?:| or|//|\| ?default\(?|\.(?:unwrap_or|unwrap_or_else|orElse|getOrElse|default)\((?:\|_?\|)?"
    r"|, ?(?:default|fallback|defaultValue) ?[=:])\s{0,40}"
)
FALLS_BACK = regex(rf"{_CLOSED}\)?(?:[ \n] {{0,40}})?{_OTHERWISE}|{QUOTE}\) ?\{{ ?")
LATER_FALLBACK = regex(
    rf"""[^\n;]{{1,120}}?{_OTHERWISE}(?={QUOTE})|[\w.:]{{0,30}}(?i:env"""
    rf"""|get|fetch|config)[\w.]{{0,20}}\(["'][\w.-]{{1,60}}["'], ?"""
)
NEXT_ARGUMENT = regex(rf"{QUOTE}[ \t]?,{GAP}")
ONLY_ARGUMENT = regex(r"(?:\.equals|\.set|\.assign)?[({] ?")
# The name picks a form's field, and a call types into it.
TYPED_IN = regex(
    rf"""[^()\n]{{0,60}}\){{1,2}}{GAP}\.(?:fill|type|send_?[kK]eys|SendKeys|set_?[vV]alue|pressSequentially|val)\("""
    rf"""|[^()\n]{{0,60}}\)\.value = |{QUOTE}, (?:with|text): """
)
EXPANSION = regex(r":?[-=]?(?P<value>[^}\n$?+][^}\n]{0,200})\}")
ELEMENT = regex(
    rf"""(?:{QUOTE})?(?: [\w:]{{1,30}}="[^"\n]{{0,80}}"){{0,4}}>{GAP}(?:<!\[CDATA\[)?"""
    rf"""(?P<value>[^<\s](?:[^<\n]{{0,2000}}?[^<\s])?)(?:\]\]>)?{GAP}</"""
)
# The name is itself a value, as in a list of variables, and the next field holds what it stands for.
PAIRED = regex(
    rf"(?:{QUOTE})?(?:</\w{{1,20}}>{GAP}<(?i:value|string)>"
    rf"|(?: ?[:=]? ?\{{(?:[^{{}}]{{0,300}}?\s)??|[,;]?(?=[\s\\]){GAP}|,)"
    rf"(?:{QUOTE})?(?i:(?:parameter|android:)?value|default(?:value)?)(?:{QUOTE})?"
    r"(?: {0,20}[:=] ?|(?<=--value) ))"
)
VALUE_FIRST = regex(
    r"""\bvalue["']?(?:: |=)(?P<value>"[^"\n]+"|'[^'\n]+'|[^\s,]+),?\s[\s+]*["']?(?:name|key)["']?(?:: |=)["']?$"""
)
SPACED = regex(rf"(?:{QUOTE}|\*)?[ \t]{{1,40}}(?:\\\n\s{{0,40}})?")
# Keywords and definitions in the Lisps, Elixir's attributes, and CMake.
BINDS = regex(r"(?:(?:^|[{\s])[:@]|\bset\(|\((?:def[a-z]{0,9}|set[qf!]?|setq-default|local) (?:\^:\w+ )?['*]?|\(\()$")
SETS = regex(
    r"(?:\b(?:ENV|ARG|define|[sS]et[eE]nv|setx?|fastcgi_param|add_header"
    r"|proxy_set_header|config)|set -\w+|--global) +[\w./:$@-]*$"
)
