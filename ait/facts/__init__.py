"""What an agent did, read from its events: commands, runs and their results, edits and git acts. It needs no English.

`conversation.Facts` holds it all, as plain data that can be masked, stored and carried on from. A tool call waits as a
`pending` call, without the content that it writes, and its result turns it into `acts`. `turns` are what is kept.
"""
