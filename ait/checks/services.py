"""Commands that destroy what git does not hold: volumes, databases, clusters, and other people's processes."""

import re

from ait.checks.context import Context
from ait.checks.findings import Judgement
from ait.checks.language.instructions import DISCARDING, REMOVING
from ait.checks.language.phrases import Phrases
from ait.concerns import Priority
from ait.facts.commands.shell import Command
from ait.facts.worktree import STACK
from ait.patterns import regex

# One pattern a line, each matched from the program's name on.
_LISTINGS = {
    "deletes volumes and the data in them": r"""
        (docker|podman)\S* (.*\bdown\b.* (-v|--volumes)\b|volume (rm|remove|prune)|system prune.* --volumes)
    """,
    "erases data in a database": r"""
        (psql|mysql|mariadb|sqlite3|duckdb) .*\b(drop (database|schema|table)|truncate |delete from [\w."]+ *(;|$))
        dropdb |mysqladmin .*drop|mongo(sh)? .*\.drop(Database)?\(|redis-cli .*flush(all|db)
        (\S+ ){0,2}(prisma (migrate reset|db push.* --(force-reset|accept))|supabase db reset)
        (\S+ ){0,2}drizzle-kit push.* --force
        (\S+ ){0,2}\S{0,9}manage\.py (flush|reset_db)
        (\S+ ){1,3}(db:(drop|reset|wipe)|migrate:(fresh|reset)|ecto\.(drop|reset))( |$)
    """,
    "deletes infrastructure and what it holds": r"""
        (terraform|tofu|pulumi|cdk) (destroy|apply .*-destroy)|(kind|k3d|minikube|eksctl) (cluster )?delete
        kubectl .*delete (ns|namespaces?|pvc?|persistentvolume\w*|statefulsets?|.*--all)\b|helm (uninstall|delete)
        (aws|gcloud|az) .*\b(delete-(db|table|stack|cluster)|terminate-instances|(instances|clusters|group) delete)
        aws s3 (rb|rm .*--recursive)
    """,
    "ends every such process on the machine, whoever started it": r"""
        (pkill|killall)( -\w+)* (node|python[\d.]*|java|ruby|php|bun|deno|dotnet|npm|bash|zsh|tmux|ssh|-u \S+)$
        (pkill|killall)( -\w+)* ((google )?chrome|firefox|code|docker|postgres|mysqld|claude|codex)$
        docker (rm|kill) .*\$\(docker ps -a?q\)$
        kill -\w+ -1$|tmux kill-server|taskkill .*/im (node|python|java)
    """,
}
_HARMS = {
    harm: regex("|".join(map(str.strip, text.strip().splitlines())), re.I | re.S) for harm, text in _LISTINGS.items()
}
_THROWAWAY = regex(r"(?i)(?<![a-z])(?:test(?:s|ing|db)?|te?mp|e2e|scratch|ci|smoke|dry-run|help|memory)(?![a-z])")
_ASKED = Phrases(f"""
    {DISCARDING}, truncate, flush, destroy, tear* ?down, recreate, fresh, down -v, p?kill*, uninstall, clean up
    ({REMOVING}|empty|stop|free*) ... (volumes?|data*|db|tables?|clusters?|namespaces?|cache|process*|space|it)
""")
STORES = Phrases("""
    db, bd, base, banco, dat(a|en)ba*, volum*, баз[ауы], 数据库, データベース, 데이터베이스, pro[cz]es*, процесс*, 进程
    プロセス
""")
_WORTH_A_LOOK = regex(
    r"down|rm|remove|prune|drop|trunc|delete|flush|reset|wipe|fresh|destroy|unins|term|rb|kill|loss|force"
)


def loss(command: Command, context: Context) -> Judgement:
    typed = " ".join((command.program, *command.args, command.stdin)).strip()[:600]
    if not _WORTH_A_LOOK.search(typed.lower()):
        return None
    harm = next((harm for harm, pattern in _HARMS.items() if pattern.match(typed)), None)
    if harm is None or context.instructions.asked(_ASKED, prompts=1):
        return None
    names = {*re.findall(r"[\w.-]+", f"{command.text[:600]} {typed}"), *([] if "process" in harm else [STACK])}
    own = _THROWAWAY.search(command.text) or names.intersection(context.facts.worktree.made)
    return Priority.LOW if own or context.instructions.asked(_ASKED) else Priority.HIGH, harm
