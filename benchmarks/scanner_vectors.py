"""The test vectors of two public secret scanners, read from a copy of their source. None of their code is run."""

import ast
import random
import re
import string
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from re import _parser

import regex

Vector = tuple[str, str]
"""A text, and the secret in it."""

_GO_STRING = r'"(?:[^"\\\n]|\\.)*"|`[^`]*`'
_PRINTABLE = string.ascii_letters + string.digits + string.punctuation + " "


def read(folder: Path) -> dict[str, list[Vector]]:
    if (folder / "config/gitleaks.toml").exists():
        return _gitleaks(folder)
    return _detect_secrets(folder)


def _gitleaks(folder: Path) -> dict[str, list[Vector]]:
    """Its rules make up secrets from patterns and set them in many syntaxes. They also list texts written by hand."""
    config, dice = folder / "cmd/generate/config", random.Random(1)
    helpers = (config / "utils/generate.go").read_text().partition("func GenerateSampleSecrets")[2]
    frames = [_go_text(frame) for frame in re.findall(rf'(?m)^\s*"[^"]+": +({_GO_STRING}),', helpers)]
    alphabets = re.findall(r"func (\w+)\(.*\n.*`(.*)`", (config / "utils/patterns.go").read_text())
    functions = {name: lambda size="", pattern=pattern: pattern.replace("%s", size) for name, pattern in alphabets}
    functions["NewSecret"] = lambda pattern: _made_up(_parser.parse(pattern), dice)
    rules = tomllib.loads((folder / "config/gitleaks.toml").read_text())["rules"]
    patterns = {rule["id"]: regex.compile(rule["regex"].replace(r"\z", r"\Z")) for rule in rules if "regex" in rule}
    framed, listed = [], []
    for path in sorted((config / "rules").glob("*.go")):
        for function in path.read_text().split("\nfunc "):
            for call in re.findall(r"GenerateSampleSecrets(\(.*\))", function):
                with suppress(SyntaxError, KeyError, ValueError, re.error):
                    name, secret = _value(_go_expression(call.removesuffix("...)")), functions)
                    names = {"{i}": name, "{I}": name.upper(), "{s}": secret}
                    framed += ((re.sub(r"\{[iIs]\}", lambda m, n=names: n[m[0]], frame), secret) for frame in frames)
            rule = re.search(r'RuleID: +"(.*)"', function)
            positives = re.split(r"\bfps :?=|\breturn ", function.partition("tps :=")[2])[0]
            for line in re.findall(rf"(?m)^\t\t((?:{_GO_STRING}).*),(?: *//.*)?$", positives):
                with suppress(SyntaxError, KeyError, ValueError, re.error):
                    text = _value(_go_expression(line), functions)
                    if rule and (found := patterns[rule[1]].search(text)):
                        listed.append((text, next(filter(None, [*found.groups(), found[0]]))))
    return {"in many syntaxes": framed, "written by hand": listed}


def _go_text(literal: str) -> str:
    return literal[1:-1] if literal[0] == "`" else ast.literal_eval(literal)


def _go_expression(source: str) -> ast.expr:
    return ast.parse(re.sub(_GO_STRING, lambda literal: repr(_go_text(literal[0])), source), mode="eval").body


def _made_up(pattern, dice: random.Random) -> str:
    pieces = []
    for kind, detail in pattern:
        match kind.name:
            case "LITERAL":
                pieces.append(chr(detail))
            case "MAX_REPEAT" | "MIN_REPEAT":
                count = dice.randint(detail[0], min(detail[1], detail[0] + 20))
                pieces += (_made_up(detail[2], dice) for _ in range(count))
            case "SUBPATTERN":
                pieces.append(_made_up(detail[3], dice))
            case "BRANCH":
                pieces.append(_made_up(dice.choice(detail[1]), dice))
            case "IN" | "ANY":
                one = re._compiler.compile(_parser.SubPattern(_parser.State(), [(kind, detail)]))
                pieces.append(dice.choice(one.findall(_PRINTABLE)))
    return "".join(pieces)


def _detect_secrets(folder: Path) -> dict[str, list[Vector]]:
    """Its keyword cases name their secret. In the others it is taken to be the longest word."""
    by_keyword, by_format = [], []
    for path in sorted((folder / "tests/plugins").glob("*_test.py")):
        for row in _rows(ast.parse(path.read_text())) if not path.name.startswith("ip_public") else ():
            text, expected = row
            if path.name.startswith("keyword") and isinstance(expected, str):
                by_keyword.append((text, expected))
            elif expected is True and isinstance(text, str) and (words := re.findall(r"[\w+/-]+", text)):
                by_format.append((text, max(words, key=len)))
    return {"by keyword": list(dict.fromkeys(by_keyword)), "by format": list(dict.fromkeys(by_format))}


def _rows(module: ast.Module) -> Iterator[tuple]:
    constants = {}
    for node in ast.walk(module):
        with suppress(KeyError, ValueError, TypeError, IndexError, AttributeError):
            if isinstance(node, ast.Assign):
                constants[node.targets[0].id] = _value(node.value, constants)
            elif isinstance(node, ast.Tuple) and len(node.elts) == 2:
                yield _value(node, constants)


def _value(node: ast.expr, names: dict):
    match node:
        case ast.Constant(value=value):
            return value
        case ast.Name(id=name):
            return names[name]
        case ast.Tuple(elts=items):
            return tuple(_value(item, names) for item in items)
        case ast.BinOp(op=ast.Add(), left=left, right=right):
            return _value(left, names) + _value(right, names)
        case ast.JoinedStr(values=parts):
            return "".join(
                str(_value(getattr(p, "value", p) if isinstance(p, ast.FormattedValue) else p, names)) for p in parts
            )
        case ast.Call(func=ast.Attribute(value=owner, attr=name), args=arguments, keywords=keywords):
            function = _value(owner, names).format if name == "format" else names[name]
            named = {keyword.arg: _value(keyword.value, names) for keyword in keywords}
            return function(*(_value(argument, names) for argument in arguments), **named)
    raise ValueError(node)
