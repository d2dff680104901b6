"""Screens written for the tests, for layouts that the lab cannot reach: (agent, state, screen).

Those of agents that need an account follow public descriptions of their interfaces. None is a capture.
"""

RULE = "─" * 70


def box(*lines, width=68):
    return "\n".join(["╭" + "─" * width + "╮", *(f"│ {line:<{width - 1}}│" for line in lines), "╰" + "─" * width + "╯"])


def claude(conversation, draft="", footer="? for shortcuts"):
    return f"{conversation}\n\n{RULE}\n❯\xa0{draft}\n{RULE}\n  {footer}\n"


def codex(conversation, draft="Summarize recent commits"):
    return f"{conversation}\n\n› {draft}\n\n  gpt-5.4 default · 98% left · ~/shop\n"


def opencode(conversation, footer="ctrl+p commands"):
    return f"{conversation}\n\n  ┃\n  ┃\n  ┃  Build · Mock 1\n  ╹{'▀' * 60}\n   {footer}\n"


def ruled(conversation, *inside, top=RULE):
    return "\n".join([conversation, "", top, *inside, RULE, "~/shop (main)"])


Q_ASKS = "● I will run: make clean\n\nAllow this action? Use 't' to trust this tool for the session. [y/n/t]:\n\n"
CRUSH_PROMPT = "\n\n  > {}\n:::\n:::\n\n {}ctrl+p commands • ctrl+c quit"

SKETCHES = {
    "hooks to review": (
        "codex",
        "waiting",
        "  Hooks\n\n  ⚠ 1 hook needs review\n\n  Event  Review\n  Stop   1\n\n  Press t to trust all; esc to close",
    ),
    "sub-agents still run": ("claude", "working", claude("● Sent.\n\n✻ Waiting for 2 background agents to finish")),
    "spinner without motion": ("claude", "working", claude("❯ go\n\n● Perusing… (1m 38s · ↓ 187 tokens)")),
    "compacting": ("claude", "working", claude("❯ /compact\n\n✢ Compacting conversation…")),
    "spinner above a long to-do list": (
        "claude",
        "working",
        claude("✶ Writing tests… (2m 3s)\n  ⎿  ◼ One\n" + "     ◻ Another\n" * 12, "and then"),
    ),
    "thought that was interrupted": (
        "claude",
        "idle",
        claude("> go\n\n✻ Thinking…\n\n  First the cart.\n  ⎿  Interrupted by user"),
    ),
    "usage limit": ("claude", "error", claude("❯ go\n  ⎿  You've hit your limit · resets 3pm\n\n✻ Baked for 1s")),
    "no credit": ("claude", "error", claude("> go\n  ⎿  Credit balance is too low")),
    "logged out": ("claude", "error", claude("❯ go\n\n● Not logged in · Please run /login")),
    "logged in again": ("claude", "idle", claude("❯ /login\n  ⎿  Login successful")),
    "reply about limits": ("claude", "idle", claude("❯ why\n\n● The rate limit is 429 a day, so check the API key.")),
    "reply that starts like an error": ("claude", "idle", claude("❯ go\n\n● API Error handling is now in client.py.")),
    "command that failed": ("claude", "idle", claude("❯ go\n\n● Bash(curl x)\n  ⎿  Error: 401 Unauthorized")),
    "dialog pasted as a draft": ("claude", "idle", claude("● Done.", "1. Yes\n  2. No\n  Enter to select")),
    "hint typed as a draft": ("claude", "idle", claude("● Done.", "why does it say (esc to interrupt)")),
    "user's own status line": ("claude", "idle", claude("● Done.", footer="⣿⣿ Context 40% · ● Testing · dev@box:~$")),
    "agent list in the footer": (
        "claude",
        "idle",
        claude("● Done.", footer="↑/↓ to select · Enter to view\n\n❯ ● main\n  ◯ Explore  Find the cart"),
    ),
    "survey after a turn": (
        "claude",
        "idle",
        claude("● Done.\n\n✻ Baked for 1s · done 9:16 AM\n\n● How is Claude doing?\n  1: Bad   2: Fine", "next"),
    ),
    "pointer below a divider": (
        "claude",
        "waiting",
        f"{RULE}\nWhich one?\n\n  1. SQLite\n  2. Type something.\n{RULE}\n❯ 3. Chat about this\n\nEnter to select",
    ),
    "to-dos below a dialog": (
        "claude",
        "waiting",
        f"{RULE}\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n Esc to cancel\n\n" + "  ◻ A task\n" * 8,
    ),
    "killed, with its dialog left behind": (
        "claude",
        "unknown",
        f"{RULE}\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n Esc to cancel\nKilled\ndev@box:~/shop$ ",
    ),
    "numbered draft": ("codex", "idle", codex("• Done.", "1. fix the cart")),
    "draft of many paragraphs": ("codex", "idle", codex("• Done.", "fix these" + "\n\n  the cart" * 8)),
    "out of quota": ("codex", "error", codex("› go\n\n■ You've hit your usage limit. Try again in 2 hours.")),
    "early box with no mark": ("codex", "idle", "codex\nHello.\n" + box("try: explain this") + "\nctrl+c to exit"),
    "early buttons": ("codex", "waiting", "? Codex wants to run ls\n\n▌Allow command?\n▌ Yes   Always   No\n▌ Run it"),
    "signing in": ("gemini", "waiting", box("", "⠋ Waiting for auth... (Press ESC or CTRL+C to cancel)", "")),
    "columns of code": ("opencode", "idle", opencode("  ┃  $ diff -y a b\n  ┃  exit 1        exit 0\n\n     Done.")),
    "approval inside the conversation": (
        "opencode",
        "waiting",
        opencode(
            "  ┃  $ ls\n  ┃  Permission required to run this tool:\n  ┃  enter accept  a accept always  d deny",
            "⬝⬝⬝⬝⬝⬝⬝⬝  esc interrupt",
        ),
    ),
    "prompt with no foot": (
        "opencode",
        "working",
        "     Hi.\n\n  ┃\n  ┃  Build · Mock 1\n\n   ⬝⬝■■■■■■  esc interrupt",
    ),
    "empty box": ("amp", "idle", "Welcome to Amp\n\n" + box("", "")),
    "draft in a box with no mark": ("amp", "idle", "Hello.\n\n" + box("fix the cart", "and the tests")),
    "status below a box": ("amp", "working", box("") + "\n ≋ Running tools...  Esc to cancel"),
    "status in a box's edge": ("amp", "working", f"╭{RULE}╮\n│\n╰ ∼ Streaming {RULE}╯"),
    "options above a box": (
        "amp",
        "waiting",
        box("Run this command?", "$ make", "", "▸ Approve", "  Allow All for This Session", "  Deny") + "\n" + box(""),
    ),
    "narrow quoted box above a box": (
        "amp",
        "idle",
        "It looks like this:\n" + box("Proceed?", "❯ 1. Yes", "  2. No", width=20) + "\n" + box(""),
    ),
    "status that waits": ("amp", "waiting", "$ make\n\n" + box("") + "\n ≈ Waiting for approval..."),
    "options in a box of their own": (
        "droid",
        "waiting",
        "EXECUTE (make)\n"
        + box("> Yes, allow", "  No, cancel")
        + "\nUse ↑↓ to navigate, Enter to select, Esc to cancel",
    ),
    "plan between status and box": (
        "droid",
        "working",
        "⠋ Executing...  (Press ESC to stop)\n\nPlan\n" + "┃ ○ A step\n" * 7 + box("> ") + "\n? for help",
    ),
    "placeholder": ("crush", "idle", "  Hello." + CRUSH_PROMPT.format("Ready!", "")),
    "busy placeholder": ("crush", "working", "  Hello." + CRUSH_PROMPT.format("Brrrrr...", "esc cancel • ")),
    "buttons floating over the conversation": (
        "crush",
        "waiting",
        "  I will   │ Permission Required                      │\n"
        "  run it.  │      Allow     Allow for Session    Deny │" + CRUSH_PROMPT.format("Working...", "esc cancel • "),
    ),
    "prompt with no frame": ("cursor", "idle", "  Hello.\n\n  → Add a follow-up\n\n  Composer 1 · 4%\n  ~/shop · main"),
    "hint beside the placeholder": ("cursor", "working", "  Hi.\n\n  → Add a follow-up      ctrl+c to stop\n\n  Auto"),
    "finished call that was cut short": ("cursor", "idle", '  ⬢ Grepped "a long…"\n\n  Done.\n' + box("→ Add more")),
    "keyed options": ("cursor", "waiting", box("Workspace Trust", "", "▶ [a] Trust this workspace", "  [q] Quit")),
    "line prompt": ("goose", "idle", "Hello.\nContext: ●○○○○○○○○○ 3%\n( O)> Press Enter to send"),
    "status below its echo": ("goose", "working", "( O)> say hello\n◒  Gathering thoughts..."),
    "radio buttons": (
        "goose",
        "waiting",
        "( O)> go\n\n◆  Goose would like to call the above tool, do you allow?\n│  ● Allow\n│  ○ Deny\n└",
    ),
    "named prompt": ("kiro", "idle", "> Hello.\n\n[developer] 4% !> "),
    "named prompt with a draft": ("kiro", "idle", "> Hello.\n\n[developer] > fix the cart"),
    "spinner below a named prompt": ("kiro", "working", "[developer] > fix the cart\n\n⠹ Thinking..."),
    "question above a prompt": ("kiro", "waiting", Q_ASKS + "[developer] > "),
    "question that was answered": ("kiro", "idle", Q_ASKS + "> y\n\n● Completed in 0.1s\n\n> Done.\n\n> "),
    "placeholder with no mark": ("kiro", "idle", f"{RULE}\nauto · ◔ 1%\n\n ask a question or describe a task ↵"),
    "placeholder that says so": ("kiro", "working", f"{RULE}\nauto · ◔ 1%\n\n Kiro is working · Type to steer"),
    "unnumbered options": (
        "kiro",
        "waiting",
        f"{RULE}\n shell requires approval\n ❯ Yes, single permission\n   Trust, always allow\n{RULE}\n esc to close",
    ),
    "suggestion in the prompt under a question": ("kiro", "waiting", Q_ASKS + "[developer] 2% > Ask me anything"),
    "key to press, above a prompt": ("kiro", "waiting", "● make clean\n\nType y to allow it.\n\n> "),
    "output below a sent line": ("kiro", "working", Q_ASKS + "[developer] > y\n\nrm -f cart.o"),
    "reply with the prompt's mark": ("kiro", "working", "[developer] > explain\n\n> It adds.\nThen it rounds"),
    "draft that wraps": ("kiro", "idle", "> Hello.\n\n[developer] > fix the cart and then run all o\nf the tests"),
    "draft with no mark": ("kiro", "idle", f"  Hello.\n\n{RULE}\ndefault · auto · ◔ 1%\n\n fix the cart"),
    "error with a long trace": (
        "kiro",
        "error",
        "> go\n\nKiro is having trouble responding:\n   0: timed out\n\nLocation:\n   a.rs:1\n\nNo backtrace.\n> ",
    ),
    "error of an earlier turn": ("kiro", "idle", "Kiro is having trouble responding:\n\n> again\n\n> Done.\n\n> "),
    "reply right below a sent line": ("goose", "working", "( O)> explain\nThe cart adds"),
    "only the default answer": ("aider", "waiting", "> go\n\nCreate a repository? [y]: "),
    "dashed frame": ("kimi", "idle", ruled("• Hello.", top="╌╌ input · plan " + "╌" * 50)),
    "named prompt over a toolbar": ("kimi", "idle", "• Hello.\ndev@shop✨\n\n\n09:30  agent     context: 2%"),
    "reply below a boxed message": ("kimi", "working", box("explain", width=12) + "\n• The cart adds"),
    "verb and clock with no glyph": ("kimi", "working", ruled("Thinking ..  4s · 90 tokens")),
    "verb that does not follower off": ("cursor", "working", "  ⬢ Generating  90 tokens\n" + box("→ and the tests")),
    "two words in a box's edge": ("amp", "working", f"╭{RULE}╮\n│\n╰ ≈ Running Tools {RULE}╯"),
    "scroll bar below the status": ("grok", "working", "  ⠸ Reading… 2s\n" + f"{'█':>70}\n" * 8 + box("❯")),
    "radio buttons behind a bar": ("grok", "waiting", "┃ Edit it?\n┃ 1 (●) Go on\n┃ 2 (○) Leave it\n\nCtrl+c:cancel"),
    "answers with no pointer": ("grok", "waiting", "  Trust it?\n\n    Yes, go on    y\n    No, leave     n\n\nv1.0"),
    "answers in a finished reply": ("robo", "idle", ruled("Say one of:\nYes, to go on\nNo, to stop")),
    "buttons with no frame": ("crush", "waiting", " Set up this project?\n\n   Yep!    Nope\n\n ctrl+c quit"),
    "indented prompt with a gutter": ("crush", "idle", "   Hello.\n\n   > Ready!\n :::\n\n ctrl+c quit"),
    "buttons with keys in front": ("auggie", "waiting", box("Run make?", "", "[A] Allow  [D] Deny")),
    "buttons above a prompt": ("cline", "waiting", "⏺ Edit cart.py\n\n     Save (1)      Reject (2)\n" + box("")),
    "buttons after a turn": ("cline", "idle", "⏺ Done.\n\n     New Task (1)      Exit (2)\n" + box("")),
    "table above a prompt": ("robo", "idle", ruled("Feature    Done\nRounding   No")),
    "check boxes": ("cursor", "waiting", box("Which?", "", "› [ ] SQLite", "", "", "Space select · Esc skip")),
    "text field": ("pi", "waiting", ruled(" ⠏ Working...", " Its name?", "", ">", "", " enter submit  escape cancel")),
    "list under a search field": ("pi", "waiting", ruled(" Hello.", "", ">", "", "→ small", "  large", "")),
    "options with descriptions": ("qwen", "waiting", box("Sign in", "", "› Key", "  Paste one", "", "  Browser")),
    "any key": ("cursor", "waiting", "    Welcome\n\n    Press any key to begin"),
    "field with no prompt": ("claude", "waiting", " Open the link.\n\n Paste the code >"),
    "pointer at a button": ("antigravity", "waiting", "Terms\n\n  [x] I agree\n\n  [Back]    > Done"),
    "shell that wants input": ("gemini", "waiting", "⠏ Shell awaiting input (esc to cancel, 9s)\n" + box(">")),
    "warning that ends a turn": ("antigravity", "error", ruled("> go\n\n⚠ Daily quota reached.", ">")),
    "warning that does not": ("antigravity", "idle", ruled("> go\n\n⚠ Little of your quota is left.", ">")),
    "cross and a failure": ("copilot", "error", ruled("❯ go\n\n× Request failed: no answer", "❯")),
    "label and a status": ("kimi", "error", ruled("Provider error: 503 from upstream")),
    "label in a reply": ("kimi", "idle", ruled("One last error: the total is not rounded.")),
    "error below the prompt": ("cursor", "error", box("→ Add more") + "\n  Auto\n\n  Error: usage limit reached"),
    "any verb for Enter": ("droid", "waiting", box("Name it", "", "shop", "", "Enter keep · Esc back")),
    "keys of a busy prompt": ("amp", "working", box("and the tests") + "\n Enter to queue · Esc to cancel"),
    "keys in brackets": ("gemini", "waiting", box("Paste a key", "", "", "", "(Enter to submit, Esc to cancel)")),
    "keys under a title": (
        "kimi",
        "waiting",
        ruled("", " Sure?", " Enter pick · Esc exit", "", *["  It may run code."] * 5),
    ),
    "any key inside a frame": ("copilot", "waiting", box("Your code is AB-CD", "Press any key to open the page")),
    "offer to queue": ("kiro", "working", f"{RULE}\nauto · ◔ 1%\n\n Starting · type to queue a message"),
    "footer right below a draft": ("codex", "idle", "• Say:\n  Yes, or no.\n› Explain\n  98% context left"),
    "list and a way out": (
        "copilot",
        "waiting",
        f"{RULE}\n Agent\n\n ❯ Plain\n   Critic\n\n n new · esc cancel\n{RULE}",
    ),
    "wrapped message and a hint": (
        "robo",
        "working",
        "> fix the cart and\n  the tests\n\n⠋ Reading (2s, esc to cancel)",
    ),
    "list right below a question": ("kiro", "waiting", "? How to sign in\n❯ Browser\n  Device code"),
    "a key after each option": ("cursor", "waiting", box("Remove it?", " → Remove (y)", "   Keep (n)")),
    "keyed row with a refusal": ("antigravity", "waiting", " How was it?\n [1] Good  [2] Poor  [0] Skip\n\n? for help"),
    "search field right below a rule": ("pi", "waiting", ruled(" Hello.", ">", "", "→ Theme   dark", "  Images  on")),
    "question that is still open": ("goose", "waiting", "┌  setup\n│\n◆  Name the model:\n│  small\n└"),
    "hatched title": ("crush", "waiting", box("Models ╱╱╱╱╱╱", "small") + "\n" + CRUSH_PROMPT.format("Ready!", "")),
    "hatched banner": ("crush", "idle", " Charm™ CRUSH ╱╱╱╱╱╱ ~/shop" + CRUSH_PROMPT.format("Ready!", "")),
    "wait announced above a prompt": ("grok", "waiting", "  ◆ Waiting on plan approval\n" + box("❯")),
    "wait announced with no prompt": (
        "grok",
        "waiting",
        "   Open the link.\n\n   Waiting for approval...\n\n   q quit",
    ),
    "thought about waiting": ("gemini", "working", "⠏ Awaiting User Input (esc to cancel, 2s)\n" + box(">")),
    "to-do left under way": ("cursor", "idle", "  ◉ Rounding totals\n  ○ Test\n\n  I stopped.\n" + box("→ Add more")),
    "list in a reply under way": ("kiro", "working", "[developer] > how\n\n> Either:\nRun it\nSkip it"),
    "first line of a reply": ("kiro", "working", "[developer] > explain\n\n> It adds"),
    "clock and tokens with no dots": ("claude", "working", claude("❯ go\n\n✶ Running tests (9s · ↓ 80 tokens)")),
    "error behind a bullet": ("droid", "error", "> go\n\n●  Error: 402 no credit\n\n" + box(">")),
    "early error": ("opencode", "error", "  ┃  ProviderError: bad key\n\n  ┃\n  ┃ >\n  ┃\n   enter send"),
    "keys with colons": ("robo", "working", box("❯") + "\n\n  Shift+Tab:mode  │  Esc:cancel  │  Ctrl+x:shortcuts"),
    "plain question": ("robo", "waiting", "Apply 3 edits to cart.py? [Y/n] "),
    "question in a finished reply": ("robo", "idle", "Shall I go on? (y/n)\n\n> "),
    "plain output": ("robo", "unknown", "compiling module 1/60\ncompiling module 2/60"),
    "nothing": ("robo", "unknown", "\n\n"),
}
