"""What the redactor lets through of a tool call, and what it learns from one."""

import pytest

from ait.capture.agent import Agent
from ait.capture.transcript.events import CallOutcome, Edit, ToolCall, ToolKind, ToolResult
from ait.privacy import at_rest
from ait.privacy.redaction import WITHHELD, Redactor, known_secrets
from tests.support.repository import Repository


def agent_in(folder):
    return Agent("key", "claude", str(folder))


def call(command):
    return ToolCall("1", ToolKind.SHELL, "Bash", command)


def shown(redactor, command, output, outcome=CallOutcome.OK):
    return redactor.output(call(command), ToolResult("1", outcome, output))


@pytest.mark.parametrize(
    "command",
    [
        "printenv DB_PASSWORD",
        'echo "$STRIPE_KEY"',
        "env | grep DB_PASSWORD | cut -d= -f2",
        "terraform output -raw db",
        "cd infra && tofu -chdir=prod output admin",
        "kubectl -n shop get secret db -o jsonpath='{.data.pw}' | base64 -d",
        "op read op://shop/db/pw",
        "echo $(pass show shop/db)",
        "gh auth token",
        "gcloud auth print-access-token",
        "gcloud secrets versions access latest --secret=db",
        "aws secretsmanager get-secret-value --secret-id db --query SecretString --output text",
        "aws ssm get-parameter --name /db --with-decryption",
        "aws ecr get-login-password",
        "aws configure get aws_secret_access_key",
        "az keyvault secret show --name db --query value -o tsv",
        "vault kv get -field=pw shop/db",
        "security find-generic-password -s shop -w",
        "sops -d prod.enc.yaml | yq .db",
        "heroku config:get DB_PASSWORD",
        "git config --get github.token",
        "jq -r .db.password settings.json",
        "docker compose exec db printenv POSTGRES_PASSWORD",
        "ssh box 'printenv DB_PASSWORD'",
        "kubectl exec web -- sh -c 'echo $DB_PASSWORD'",
        "python -c 'import os; print(os.environ[\"DB_PASSWORD\"])'",
        "node -p process.env.API_TOKEN",
    ],
)
def test_a_printed_secret_is_withheld_and_masked_from_then_on(repo, command):
    redactor = Redactor(agent_in(repo.root))
    assert shown(redactor, command, "tangerine\n") == WITHHELD
    assert redactor.clean("I used tangerine, not tangerines.") == "I used [masked secret], not tangerines."


@pytest.mark.parametrize(
    "command",
    [
        "export TOKEN=$(gh auth token) && pytest",
        "TOKEN=$(op read op://shop/db/pw); pytest",
        "aws ecr get-login-password | docker login --password-stdin r.test",
        "gh auth token > /dev/null && pytest",
        'echo "${API_TOKEN:+set}"',
        "printenv PATH",
        "kubectl get secrets",
        "gh secret list",
        "pytest -k get token",
        "npm run test:get-token",
        "cargo test get secret",
        "grep -rn password src",
        "terraform plan",
    ],
)
def test_using_a_secret_hides_no_output(repo, command):
    assert shown(Redactor(agent_in(repo.root)), command, "2 failed") == "2 failed"


def test_only_the_secrets_of_such_output_are_learnt(repo):
    redactor = Redactor(agent_in(repo.root))
    shown(redactor, "kubectl get secret db -o yaml", "data:\n  pw: dGFuZ2VyaW5l\nkind: Secret\nnamespace: inventory\n")
    shown(redactor, "printenv API_TOKEN; ls", "k9x2m4q8w1z7\nmodels\n")
    shown(redactor, "op read op://a/b", "unauthorized", CallOutcome.FAILED)
    kept = "inventory models unauthorized"
    assert redactor.clean(f"tangerine k9x2m4q8w1z7 {kept}") == f"[masked secret] [masked secret] {kept}"


@pytest.mark.parametrize(
    ("folder", "command"),
    [
        (".", "python -c \"print(open('config/local.yml').read())\""),
        (".", "python3 - <<E\nfrom pathlib import Path\nprint((Path('config') / 'local.yml').read_text())\nE"),
        (".", "node -e \"console.log(require('fs').readFileSync('./config/local.yml', 'utf8'))\""),
        (".", "perl -ne print config/local.yml"),
        (".", "cat config/*.yml"),
        (".", "cat vault.txt"),
        (".", "git show HEAD:vault.txt"),
        (".", "cat inner/hidden.txt"),
        ("..", "cat {name}/config/local.yml"),
        ("..", "cd {name} && cat vault.txt"),
    ],
)
def test_an_ignored_or_filtered_file_is_withheld_however_it_is_printed(repo, folder, command):
    repo.commit({".gitignore": "local.yml\n", ".gitattributes": "vault.txt filter=git-crypt\n", "vault.txt": "a"})
    repo.write("config/local.yml", "canary")
    Repository(repo.root / "inner").commit({".gitignore": "hidden.txt\n"})
    redactor = Redactor(agent_in((repo.root / folder).resolve()))
    assert shown(redactor, command.replace("{name}", repo.root.name), "canary") == WITHHELD
    assert shown(redactor, f"cat {repo.root}/.gitignore", "local.yml") == "local.yml"


def test_a_secret_from_an_ignored_file_is_masked_when_the_agent_repeats_it(repo):
    repo.commit({".gitignore": "local.yml\n"})
    redactor = Redactor(agent_in(repo.root))
    shown(redactor, "cat local.yml", "host: inventory\npassword: tangerine\n")
    assert redactor.clean("I tried tangerine on inventory.") == "I tried [masked secret] on inventory."


def test_what_is_written_to_a_barred_file_is_not_shown(repo):
    repo.commit({".gitignore": "local.yml\n", ".gitattributes": "vault.txt filter=git-crypt\n"})
    redactor = Redactor(agent_in(repo.root))
    for command in (
        "echo canary >> vault.txt",
        "cat > local.yml <<E\ncanary\nE",
        "sed -i s/a/canary/ .env",
        "echo canary | tee vault.txt",
    ):
        assert "canary" not in redactor.target(call(command))
    assert redactor.target(call("echo canary > a.txt")) == "echo canary > a.txt"
    edit = Edit("vault.txt", "", "canary")
    assert redactor.edit(ToolCall("1", ToolKind.EDIT, "Edit", edits=(edit,)), edit) is None


def test_env_files_anywhere_give_their_secrets_and_not_their_names(repo):
    repo.write("services/api/.env", "DB_PASSWORD=tangerine\nDATABASE_URL=postgres://app:marmalade@db/shop\n")
    repo.write(
        ".env",
        "APP_NAME=inventory_service\nSESSION_KEY=user_id\nNODE_ENV=production\nDB_USER=shopper\nDB_PASS=shopper\n",
    )
    code = "from inventory_service.models import user_id, shopper  # NODE_ENV=production"
    expected = f"[masked secret] [masked secret] {code}"
    assert Redactor(agent_in(repo.root)).clean(f"tangerine marmalade {code}") == expected
    assert at_rest.masked(f"tangerine marmalade {code}", known_secrets(agent_in(repo.root))) == expected


@pytest.mark.parametrize(
    "command",
    [
        "ssh -i key.pem host uptime",
        'ssh -p 2222 -o BatchMode=yes -i "$HOME/.ssh/id_ed25519" deploy@host "systemctl status app"',
        "rsync -e 'ssh -i ~/.ssh/id_rsa' -a dist/ host:/srv",
        "scp -o IdentityFile=key.pem app.tar host:",
        "curl --cacert ca.pem --cert client.pem --key client.pem https://api.test",
        "KUBECONFIG=~/.kube/config kubectl get pods",
        "ansible-playbook --private-key key.pem --vault-password-file .vault_pass site.yml",
        "docker run --env-file=.env app",
    ],
)
def test_a_file_that_only_logs_a_command_in_hides_no_output(repo, command):
    assert shown(Redactor(agent_in(repo.root)), command, "up 3 days") == "up 3 days"


@pytest.mark.parametrize(
    "command",
    [
        "ssh -i key.pem host cat .env",
        "ssh -i key.pem host base64 -i server.pem",
        "ssh -i key.pem host true; cat key.pem",
        "export KUBECONFIG=~/.kube/config; cat $KUBECONFIG",
        "kubectl --kubeconfig ~/.kube/config config view --raw",
    ],
)
def test_printing_one_beside_that_is_still_withheld(repo, command):
    assert shown(Redactor(agent_in(repo.root)), command, "tangerine") == WITHHELD
